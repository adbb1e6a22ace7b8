"""One model on one fold: the unit of work that is sent to a worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from numpy.random import Generator

from cdabench.arrays import Floats
from cdabench.data.side import SideInputs
from cdabench.metrics.evaluation import Evaluation, evaluate_fold
from cdabench.metrics.resamples import Clustering, resample
from cdabench.metrics.values import RANKING_METRIC, Undefined
from cdabench.models.contract import Model
from cdabench.models.registry import get_model
from cdabench.models.scoring import checked_scores
from cdabench.models.view import TrainingView
from cdabench.protocols.fold import Fold
from cdabench.protocols.mistakes import Mistakes
from cdabench.records.schema import FoldPart
from cdabench.records.scores import pack_scores
from cdabench.runs.tuning import best_params
from cdabench.workers.fresh import Fitted, run_fresh
from cdabench.workers.parcel import Parcel
from cdabench.workers.usage import Usage, merged


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What a fold adds to a record."""

    cost: FoldPart
    evaluation: Evaluation
    resamples: dict[str, list[float]]
    usage: Usage = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Fit:
    """The one path by which a model is fitted. It holds all that a worker needs."""

    parcel: Parcel
    fold: Fold
    side: SideInputs
    device: str
    timeout: float | None
    mistakes: Mistakes | None
    trials: int
    space: Mapping[str, Any]

    def __call__(self) -> tuple[Floats, FoldPart, Usage]:
        """Return the scores in the dataset's order, their cost, and what was used for them."""
        fold = self.mistakes.reorder(self.fold) if self.mistakes else self.fold
        view = fold.view(self.side, self.side.available, self.device)
        if self.mistakes:
            view = self.mistakes.leak(view, fold)
        fits: list[Fitted[None]] = []

        def scores_with(params: dict[str, Any]) -> Floats:
            spent = sum(each.seconds for each in fits)
            call = partial(_scores, params, view, fold.rng())
            fitted = run_fresh(self.parcel, call, self.timeout, spent)
            fits.append(replace(fitted, value=None))  # type: ignore[arg-type]
            return fitted.value

        tuned = best_params(scores_with, self.space, view, self.trials, fold.rng("tuning"))
        scores = fold.restore(scores_with(tuned))
        cost = FoldPart(
            repeat=fold.repeat,
            number=fold.number,
            seconds=round(sum(each.seconds for each in fits), 4),
            cpu_seconds=round(sum(each.cpu_seconds for each in fits), 4),
            peak_mb=max(each.peak_mb for each in fits),
            tuned=tuned,
        )
        return scores, cost, merged(each.usage for each in fits)


@dataclass(frozen=True, eq=False)
class Task:
    """A fit, and the measuring of its scores outside the model's process."""

    fit: Fit
    clusters: tuple[Clustering, ...]
    keep_scores: bool

    def __call__(self) -> tuple[FoldResult, bytes | None]:
        """Return the result and the packed scores."""
        (scores, cost, usage), fold, mistakes = self.fit(), self.fit.fold, self.fit.mistakes
        if mistakes:
            result = FoldResult(cost, evaluate_fold(scores, *mistakes.measured_on(fold)), {}, usage)
        else:
            result = FoldResult(cost, *measure(scores, fold, self.clusters), usage)
        return result, pack_scores(scores) if self.keep_scores else None


def measure(
    scores: Floats, fold: Fold, clusters: tuple[Clustering, ...]
) -> tuple[Evaluation, dict[str, list[float]]]:
    """Return the metrics of a fold's scores, and the resamples of the ranking metric."""
    evaluation = evaluate_fold(scores, fold)
    value = evaluation.metrics[RANKING_METRIC]
    if isinstance(value, Undefined) or not clusters:
        return evaluation, {}
    return evaluation, resample(scores, fold, evaluation.tolerance, clusters, value)


def _scores(params: dict[str, Any], view: TrainingView, rng: Generator, model: Model) -> Floats:
    return checked_scores(get_model(model, **params), view, rng)
