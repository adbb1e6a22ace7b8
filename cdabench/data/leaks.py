"""Catching a similarity that was computed from the links, test links included."""

import numpy as np

from cdabench.arrays import Floats, Pairs, incidence
from cdabench.errors import DataError
from cdabench.similarity.profiles import cosine, gip, jaccard

_MIN_VALUES = 5
_MIN_SHARE = 0.05
_MIN_CELLS_TO_CORRELATE = 100
_MAX_CORRELATION = 0.9


def refuse_leak(similarity: Floats, links: Pairs, circrnas: int, name: str) -> None:
    """Raise if a disease similarity repeats GIP, cosine or Jaccard of the links, even in part."""
    profiles = incidence(links[:, ::-1], (len(similarity), circrnas))
    upper = np.triu_indices(len(similarity), 1)
    given = similarity[upper]
    for kind, measure in (("GIP", gip), ("cosine", cosine), ("Jaccard", jaccard)):
        if evidence := _evidence(given, measure(profiles)[upper]):
            raise DataError(
                f"{name} is refused because it was computed from the links themselves: {evidence} "
                f"the {kind} similarity of the whole matrix, so it would leak test links. Give a "
                "similarity that does not use the links, or leave it out to use MeSH."
            )


def _evidence(given: Floats, reference: Floats) -> str:
    exact = (d for d in range(2, 5) if np.allclose(given, given.round(d), rtol=0, atol=1e-9))
    tolerance = 0.6 * 10.0 ** -next(exact, 4)
    telling = (reference > 4 * tolerance) & (reference < 1 - tolerance)
    both = telling & (given > 0)
    if both.any():
        ours, theirs = reference[both], given[both]
        # Papers also average the kernel with another matrix, or change its bandwidth.
        weight, power = np.median(theirs / ours), np.median(np.log(theirs) / np.log(ours))
        for form in (ours, weight * ours, ours**power):
            equal = (np.abs(theirs - form) <= tolerance) & (theirs > 4 * tolerance)
            share = equal.sum() / telling.sum()
            # The coarser the rounding, the more cells agree by chance.
            enough = share >= _MIN_SHARE + 30 * tolerance
            if enough and len(np.unique(theirs[equal].round(4))) >= _MIN_VALUES:
                return f"{share:.0%} of the comparable cells follow"
    if len(given) >= _MIN_CELLS_TO_CORRELATE and np.ptp(given) > 0 and np.ptp(reference) > 0:
        correlation = np.corrcoef(given, reference)[0, 1]
        if correlation > _MAX_CORRELATION:
            return f"it has a correlation of {correlation:.2f} with"
    return ""
