"""One model on one fold: the unit of work that is sent to a worker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from numpy.random import Generator
from numpy.typing import NDArray

from cdabench.arrays import Floats, Pairs
from cdabench.dataset.side import SideInputs
from cdabench.metrics.evaluation import Evaluation, evaluate_fold
from cdabench.metrics.resamples import Clustering, Resampled, resample
from cdabench.models.contract import Model
from cdabench.models.journal import Journal, Reason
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
from cdabench.workers.usage import PROGRAM, Usage, merged


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What a fold adds to a record."""

    cost: FoldPart
    evaluation: Evaluation
    resamples: Resampled
    usage: Usage = field(default_factory=dict)


class Scored(NamedTuple):
    """Scores and kept arrays in the dataset's order, their cost, and what was used for them."""

    scores: Floats
    kept: dict[str, NDArray[Any]]
    cost: FoldPart
    usage: Usage
    reasons: list[list[Reason]]


@dataclass(frozen=True, eq=False)
class Fit:
    """The one path by which a model is fitted. It holds all that a worker needs.

    A program that ``declares_files`` is known by them, though it cannot be watched. ``explained``
    picks from the scores the pairs for which the model is asked its reasons.
    """

    parcel: Parcel
    fold: Fold
    side: SideInputs
    device: str
    timeout: float | None
    mistakes: Mistakes | None
    trials: int
    space: Mapping[str, Any]
    declares_files: bool
    explained: Callable[[Floats], Pairs] | None = None

    def __call__(self) -> Scored:
        """Fit the model, with tuning if it is asked for."""
        fold = self.mistakes.reorder(self.fold) if self.mistakes else self.fold
        view = fold.view(self.side, self.side.available, self.device)
        if self.mistakes:
            view = self.mistakes.leak(view, fold)
        fits: list[Fitted[None]] = []
        journal, reasons = Journal(), list[list[Reason]]()

        def scores_with(view: TrainingView, params: dict[str, Any]) -> Floats:
            nonlocal journal, reasons
            spent = sum(each.seconds for each in fits)
            asked = self.explained and _Asked(self.explained, fold)
            call = partial(_scores, params, view, fold.rng(), asked)
            fitted = run_fresh(self.parcel, call, self.timeout, spent)
            fits.append(replace(fitted, value=None))  # type: ignore[arg-type]
            scores, journal, reasons = fitted.value
            return fold.restore(scores)

        trial = partial(scores_with, view.for_selection())
        tuned = best_params(trial, self.space, fold.for_tuning(), self.trials, fold.rng("tuning"))
        scores = scores_with(view, tuned)
        for point in fits[-1].sent:
            journal.log(*point)
        cost = FoldPart(
            repeat=fold.repeat,
            number=fold.number,
            seconds=round(sum(each.seconds for each in fits), 4),
            cpu_seconds=round(sum(each.cpu_seconds for each in fits), 4),
            peak_mb=max(each.peak_mb for each in fits),
            tuned=tuned,
            log=journal.thinned(),
        )
        usage = merged(each.usage for each in fits)
        if self.declares_files:
            usage.pop(PROGRAM, None)
        return Scored(scores, journal.restored(*fold.shuffle()), cost, usage, reasons)


@dataclass(frozen=True, eq=False)
class Task:
    """A fit, and the measuring of its scores outside the model's process."""

    fit: Fit
    clusters: tuple[Clustering, ...]
    keep_scores: bool

    def __call__(self) -> tuple[FoldResult, bytes | None]:
        """Return the result and the packed scores."""
        (scores, kept, cost, usage, _), fold, mistakes = (
            self.fit(),
            self.fit.fold,
            self.fit.mistakes,
        )
        if not self.keep_scores:  # Nor its curves: there are hundreds of such folds.
            cost = cost.model_copy(update={"log": {}})
        if mistakes:
            result = FoldResult(cost, evaluate_fold(scores, *mistakes.measured_on(fold)), {}, usage)
        else:
            result = FoldResult(cost, *measure(scores, fold, self.clusters), usage)
        return result, pack_scores(scores, kept) if self.keep_scores else None


def measure(
    scores: Floats, fold: Fold, clusters: tuple[Clustering, ...]
) -> tuple[Evaluation, Resampled]:
    """Return the metrics of a fold's scores, and the resamples of those that get intervals."""
    evaluation = evaluate_fold(scores, fold)
    return evaluation, resample(scores, fold, evaluation, clusters) if clusters else {}


class _Asked(NamedTuple):
    """Only ``predict`` sends this to a model's process, and its fold has no test links."""

    pairs: Callable[[Floats], Pairs]
    fold: Fold


def _scores(
    params: dict[str, Any], view: TrainingView, rng: Generator, asked: _Asked | None, model: Model
) -> tuple[Floats, Journal, list[list[Reason]]]:
    journal, reasons = Journal(), []
    scores = checked_scores(get_model(model, **params), replace(view, _journal=journal), rng)
    if asked and journal.explainer:
        reasons = journal.reasons(asked.pairs(asked.fold.restore(scores)), *asked.fold.shuffle())
    return scores, replace(journal, explainer=None), reasons
