"""How much of a model's scores, and of its plain AUC, the numbers of training links explain."""

from typing import NamedTuple

import numpy as np

from cdabench.arrays import Bools, Floats, Ints, Pairs
from cdabench.metrics.ties import Tolerance
from cdabench.protocols.fold import Fold

SAMPLE = 20_000
"""The number of a fold's unknown pairs from which the shares are estimated."""
TOGETHER = "all three"


def degrees(fold: Fold) -> tuple[Ints, Ints]:
    """Return the numbers of links that the model fitted, for each circRNA and each disease."""
    rows, columns = fold.fitted.links.T
    return np.bincount(rows, minlength=fold.shape[0]), np.bincount(columns, minlength=fold.shape[1])


class Explained(NamedTuple):
    """The share of the scores' variance that a trait explains, and the AUC with it held equal."""

    variance: float
    auc: float


def explained(scores: Floats, fold: Fold, tolerance: Tolerance) -> dict[str, Explained]:
    """Measure each trait. A figure that is undefined is NaN.

    Scores become ranks among the unknown pairs, since AUC depends only on their order.
    """
    cells = np.flatnonzero(fold.candidates())
    cells = fold.rng("diagnosis").choice(cells, min(SAMPLE, len(cells)), replace=False)
    unknown = np.column_stack(np.divmod(cells, fold.shape[1]))
    unknown = unknown[np.argsort(scores[tuple(unknown.T)])]
    pairs = np.concatenate([unknown, fold.test.links])
    values = scores[tuple(pairs.T)].astype(np.float64)
    is_link = np.arange(len(pairs)) >= len(unknown)
    above, tied = tolerance.standing(values, values[~is_link])
    ranks = 2 * (len(unknown) - above) - tied
    return {
        name: Explained(
            _variance(ranks[~is_link], trait[~is_link]), _auc_within(ranks, trait, is_link)
        )
        for name, trait in _traits(fold, pairs).items()
    }


def _variance(ranks: Ints, trait: Ints) -> float:
    """Return the adjusted R squared of the ranks on the trait's values, as categories."""
    sizes = np.bincount(trait)
    freedom = len(ranks) - np.count_nonzero(sizes)
    if not (freedom and np.ptp(ranks)):
        return np.nan
    residuals = ranks - (np.bincount(trait, ranks) / sizes.clip(min=1))[trait]
    return max(1 - float(residuals @ residuals / freedom / ranks.var(ddof=1)), 0.0)


def _auc_within(ranks: Ints, trait: Ints, is_link: Bools) -> float:
    """Compare each link only with the unknown pairs that have the same value of the trait."""
    step = ranks.max() + 1
    keys = trait * step + ranks
    rivals, own, first = np.sort(keys[~is_link]), keys[is_link], trait[is_link] * step
    start, below, up_to, end = np.searchsorted(rivals, [first, own, own + 1, first + step])
    shares = ((below + up_to) / 2 - start)[end > start] / (end - start)[end > start]
    return float(shares.mean()) if len(shares) else np.nan


def tied_with_negatives(scores: Floats, fold: Fold, tolerance: Tolerance) -> float:
    """Return the share of the comparisons of plain AUC that are ties."""
    links, negatives = (scores[tuple(x.T)] for x in (fold.test.links, fold.test.negatives))
    return float(tolerance.standing(links, np.sort(negatives))[1].mean() / len(negatives))


def _traits(fold: Fold, pairs: Pairs) -> dict[str, Ints]:
    rows, columns = (x[ends] for x, ends in zip(degrees(fold), pairs.T, strict=True))
    return {
        "disease popularity": columns,
        "empty rows": (rows == 0).astype(np.int64),
        "degree of the row": rows,
        TOGETHER: rows * (columns.max() + 1) + columns,
    }
