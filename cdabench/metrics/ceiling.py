"""The highest AUC that a model can expect if it reads only the training links.

Rows with the same training links look alike to such a model. The best that it can do is to score
each disease, for each group of such rows, by the share of its pairs that are test links. This
scorer is told those shares.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from cdabench.arrays import Floats, distinct_rows, incidence
from cdabench.metrics.curves import auc
from cdabench.protocols.fold import Fold

RANDOM_FOLDS = ("5fold", "10fold")
"""The protocols that have a ceiling."""


@dataclass(frozen=True)
class Ceiling:
    """``auc`` is the told scorer's expected AUC, and ``runs`` its measured AUC in each repeat."""

    auc: float
    runs: Floats


def ceiling(folds: Sequence[Fold], *, validation_visible: bool = False) -> Ceiling:
    """Average over random folds. With ``validation_visible`` the model fits those links too."""
    by_repeat = [
        np.mean([_told(fold, validation_visible) for fold in each], axis=0)
        for _, each in groupby(folds, lambda fold: fold.repeat)
    ]
    expected, measured = np.transpose(by_repeat)
    return Ceiling(float(expected.mean()), measured)


def _told(fold: Fold, validation_visible: bool) -> tuple[float, float]:
    seen = np.concatenate([fold.train.links, *[fold.validation.links] * validation_visible])
    _, group = distinct_rows(incidence(seen, fold.shape).astype(bool).toarray())
    members = incidence(
        np.column_stack([group, np.arange(len(group))]), (group.max() + 1, len(group))
    )
    links = (members @ incidence(fold.test.links, fold.shape)).toarray()
    unknown = members @ fold.candidates().astype(np.float32)
    scores = links / np.maximum(links + unknown, 1)
    _, level = np.unique(scores.ravel(), return_inverse=True)
    wins, rivals = np.bincount(level, links.ravel()), np.bincount(level, unknown.ravel())
    expected = wins @ (rivals.cumsum() - rivals / 2) / (wins.sum() * rivals.sum())
    rows, columns = fold.test.pairs.T
    return float(expected), auc(fold.test.labels, scores[group[rows], columns])
