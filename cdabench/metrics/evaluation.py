"""Evaluating folds: all metrics of one, their pooling, and the highest AUC to expect."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from cdabench.arrays import Floats, Pairs, distinct_rows, incidence
from cdabench.metrics.curves import (
    Confusion,
    auc,
    auc_and_aupr,
    auc_from_standing,
    best_threshold,
    curves,
    precisions,
    top_share_threshold,
)
from cdabench.metrics.matched import matched_metrics
from cdabench.metrics.retrieval import rank_metrics
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import METRICS, Undefined, Values
from cdabench.protocols.fold import Fold, Labelled


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The metrics of a fold, and what plots and pooling need besides.

    Attributes:
        curves: the ROC and PR curves of the test links against the sampled negatives.
        standing: for the first test link and the first test negative, the shares of the
            ``candidates`` that score above it and that tie with it.
        covered: the test links that ``matched_auc_warm`` and ``matched_auc_cold`` rest on.
    """

    metrics: Values
    curves: dict[str, list[float]]
    confusion: Confusion
    standing: list[list[float]]
    candidates: int
    tolerance: Tolerance
    covered: dict[str, int]


def evaluate_fold(scores: Floats, fold: Fold, threshold_on: Labelled | None = None) -> Evaluation:
    """Measure scores that are in the dataset's order. Only an audit gives ``threshold_on``."""

    def of(pairs: Pairs) -> Floats:
        return scores[pairs[:, 0], pairs[:, 1]].astype(np.float64)

    candidates = fold.candidates()
    links, negatives = of(fold.test.links), np.sort(of(fold.test.negatives))
    unknown = scores[candidates].astype(np.float64, copy=False)
    unknown.sort()
    # Test links join the unknown pairs here, so that no choice can depend on which is which.
    ordered_links = np.sort(links)
    unlabelled = np.insert(unknown, np.searchsorted(unknown, ordered_links), ordered_links)
    tolerance = Tolerance.suiting(unlabelled)
    chooser = threshold_on or (None if fold.refit else fold.validation)
    if chooser and len(chooser.links):
        threshold = best_threshold(of(chooser.links), of(chooser.negatives), tolerance)
    else:
        threshold = top_share_threshold(unlabelled, tolerance)
    confusion = Confusion.at(threshold, links, negatives)

    values, covered = matched_metrics(scores, fold, candidates, tolerance)
    values["auc"], values["aupr"] = auc_and_aupr(links, negatives, tolerance)
    values["auc_all"], values["aupr_all"] = auc_and_aupr(links, unknown, tolerance)
    values |= confusion.metrics() | rank_metrics(scores, candidates, fold.test.links, tolerance)
    standing = np.column_stack(tolerance.standing(np.array([links[0], negatives[0]]), unknown))
    return Evaluation(
        metrics={name: values[name] for name in METRICS},
        curves=curves(links, negatives, tolerance),
        confusion=confusion,
        standing=(standing / len(unknown)).tolist(),
        candidates=len(unknown),
        tolerance=tolerance,
        covered=covered,
    )


def pool(folds: Sequence[Evaluation]) -> tuple[Values, dict[str, list[float]]]:
    """Pool leave-one-out folds into one set of metrics and curves.

    Scores of different fits are never compared. Each is first replaced by its percentile among
    the unknown pairs of its own fit.
    """
    standing = np.array([fold.standing for fold in folds])
    above, tied = standing[:, 0].T
    links, negatives = (1 - standing[:, :, 0] - standing[:, :, 1] / 2).T
    negatives, tolerance = np.sort(negatives), Tolerance()
    candidates = np.array([fold.candidates for fold in folds])

    single = Undefined("each fit has a single test link")
    values: Values = {name: single for name in METRICS if name.startswith("matched")}
    values["auc"], values["aupr"] = auc_and_aupr(links, negatives, tolerance)
    values["auc_all"] = auc_from_standing(above, tied, 1)
    values["aupr_all"] = float(precisions(links, (above + tied) * candidates, tolerance).mean())
    values |= Confusion(*np.sum([fold.confusion for fold in folds], axis=0).tolist()).metrics()
    for name in set(METRICS) - set(values):
        values[name] = float(np.array([fold.metrics[name] for fold in folds]).mean())
    return {name: values[name] for name in METRICS}, curves(links, negatives, tolerance)


NO_CEILING = 0.9995
"""A ceiling from here on rounds to 1, as on dense data, and so bounds nothing."""
RANDOM_FOLDS = ("5fold", "10fold")
"""The protocols that have a ceiling."""


@dataclass(frozen=True)
class Ceiling:
    """``auc`` is the told scorer's expected AUC, and ``runs`` its measured AUC in each repeat."""

    auc: float
    runs: Floats


def ceiling(folds: Sequence[Fold], *, validation_visible: bool = False) -> Ceiling:
    """Return the highest AUC that a model can expect if it reads only the training links.

    Rows with the same training links look alike to such a model. The best that it can do is to
    score each disease, for each group of such rows, by the share of its pairs that are test links.
    We tell a scorer those shares. With ``validation_visible`` the model fits those links too.
    """
    by_repeat = [
        np.mean([_told(fold, validation_visible) for fold in repeat], axis=0)
        for _, repeat in groupby(folds, lambda fold: fold.repeat)
    ]
    expected, measured = np.transpose(by_repeat)
    return Ceiling(float(expected.mean()), measured)


def _told(fold: Fold, validation_visible: bool) -> tuple[float, float]:
    seen = fold.train.links
    if validation_visible:
        seen = np.concatenate([seen, fold.validation.links])
    _, group = distinct_rows(incidence(seen, fold.shape).astype(bool).toarray())
    members = incidence(
        np.column_stack([group, np.arange(len(group))]), (group.max() + 1, len(group))
    )
    links = (members @ incidence(fold.test.links, fold.shape)).toarray()
    unknown = members @ fold.candidates().astype(np.float32)
    scores = links / np.maximum(links + unknown, 1)
    _, level = np.unique(scores.ravel(), return_inverse=True)
    wins = np.bincount(level, links.ravel())
    rivals = np.bincount(level, unknown.ravel())
    expected = wins @ (rivals.cumsum() - rivals / 2) / (wins.sum() * rivals.sum())
    rows, columns = fold.test.pairs.T
    return float(expected), auc(fold.test.labels, scores[group[rows], columns])
