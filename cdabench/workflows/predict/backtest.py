"""What to expect of a list: how the model does on links of the dataset that it is not shown."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from cdabench.arrays import Bools
from cdabench.dataset.dataset import Dataset
from cdabench.errors import ModelError, UnsupportedProtocolError
from cdabench.metrics.matched import TOP, matches
from cdabench.metrics.ties import Tolerance
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splits import Split, make_split
from cdabench.workflows.predict.fitting import Fitter

FEWEST_LINKS = 30
_HIDDEN = {
    "temporal": "its later links",
    "by-study": "the links of a fifth of its papers",
    "5fold": "a random fifth of its links",
}


class Expectation(NamedTuple):
    """``matched_top_tenth`` on the hidden ``links`` of the circRNAs that had a link, or had none.

    ``top_tenth`` is ``None`` where the links are too few to tell.
    """

    had_links: bool
    links: int
    top_tenth: float | None
    chance: float = TOP


def expect(
    fitter: Fitter, dataset: Dataset, seed: int, had_links: Bools, *, new_disease: bool
) -> tuple[list[Expectation], str]:
    """Fit once more without some links, and return the expectations and a note that says them.

    ``had_links`` tells of each ranked circRNA whether it has a link, and ``new_disease`` that the
    disease has none. Hidden links that are unlike them are not counted.
    """
    if (split := _split(dataset, seed)) is None:
        return [], f"{dataset.name} has too few links to test what to expect of this list."
    try:
        scores = fitter.fit(split).scores
    except ModelError as error:
        return [], f"What to expect of this list is unknown, as the test of it failed. {error}"
    fold, tolerance = split.folds[0], Tolerance.suiting(np.sort(scores, axis=None))
    row_seen, column_seen = map(np.isin, fold.test.links.T, fold.fitted.links.T, strict=True)
    found, candidates = [], fold.candidates()
    for kind in np.unique(had_links).tolist():
        chosen = (row_seen == kind) & ~(column_seen & new_disease)
        blocks = matches(scores, fold, candidates, tolerance)
        shares = np.concatenate([[], *(block.among(chosen).in_top() for block in blocks)])
        links = int(np.count_nonzero(shares >= 0))
        told = None if links < FEWEST_LINKS else float(np.nanmean(shares))
        found.append(Expectation(kind, links, told))
    which = " whose disease had no link" if new_disease else ""
    note = (
        f"What to expect: {fitter.model.name} was also trained on {dataset.name} without "
        f"{_HIDDEN[split.options.protocol]}. Each of those"
        f"{which} was ranked for its disease among equally "
        f"well-studied circRNAs, where chance puts {TOP:.0%} in the top tenth."
    )
    return found, " ".join([note, *map(_sentence, found), fitter.model.caveat]).strip()


def _split(dataset: Dataset, seed: int) -> Split | None:
    for protocol in _HIDDEN:
        with suppress(UnsupportedProtocolError):
            options = SplitOptions.parse(dataset=dataset, protocol=protocol, seed=seed, repeats=1)
            return make_split(options, dataset)
    return None


def _sentence(found: Expectation) -> str:
    whose = f"For circRNAs {'with a' if found.had_links else 'without a'} known link"
    if found.top_tenth is None:
        return f"{whose} there were only {found.links}, too few to tell."
    return f"{whose}, {found.top_tenth:.0%} of {found.links} were there."
