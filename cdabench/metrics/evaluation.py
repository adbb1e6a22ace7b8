"""All metrics of one score matrix, and their pooling over folds of a single test link."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cdabench.arrays import Floats, Pairs
from cdabench.metrics.curves import (
    Confusion,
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
