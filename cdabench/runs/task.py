"""One model on one fold: the unit of work that is sent to a worker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from numpy.random import Generator
from numpy.typing import NDArray

from cdabench.arrays import Floats, Pairs, fingerprint
from cdabench.dataset.side import SideInputs
from cdabench.metrics.evaluation import Evaluation, evaluate_fold
from cdabench.metrics.resamples import Clustering, Resampled, resample
from cdabench.models.contract import Model, checked_scores
from cdabench.models.journal import Journal, Reason
from cdabench.models.registry import build_model
from cdabench.models.view import TrainingView
from cdabench.protocols.fold import Fold
from cdabench.protocols.mistakes import Mistakes
from cdabench.records.schema import FoldPart
from cdabench.records.scores import fold_name, pack_scores
from cdabench.runs.isolation import Fitted, run_isolated
from cdabench.runs.model_bundle import ModelBundle
from cdabench.runs.observation import Observed
from cdabench.runs.tuning import best_params


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What a fold adds to a record. A refit of the fold is compared with ``scores_hash``."""

    cost: FoldPart
    evaluation: Evaluation
    resamples: Resampled
    observed: Observed = field(default_factory=Observed)
    scores_hash: str = ""

    @property
    def name(self) -> str:
        """The name of the fold's files."""
        return fold_name(self.cost.repeat, self.cost.number)


class Scored(NamedTuple):
    """Scores and kept arrays in the dataset's order, their cost, and what was used for them."""

    scores: Floats
    kept: dict[str, NDArray[Any]]
    cost: FoldPart
    observed: Observed
    reasons: list[list[Reason]]


@dataclass(frozen=True, eq=False)
class Fit:
    """All that a worker needs to fit a model on a fold. Every run and prediction takes this path.

    ``explained`` picks from the scores the pairs for which the model is asked its reasons.
    """

    bundle: ModelBundle
    fold: Fold
    side: SideInputs
    device: str
    timeout: float | None
    mistakes: Mistakes | None
    trials: int
    space: Mapping[str, Any]
    explained: Callable[[Floats], Pairs] | None = None

    def __call__(self) -> Scored:
        """Fit the model, with tuning if it is asked for."""
        fold = self.mistakes.reorder(self.fold) if self.mistakes else self.fold
        view = fold.view(self.side, self.side.available, self.device)
        if self.mistakes:
            view = self.mistakes.leak(view, fold)
        question = _Question(self.explained, fold) if self.explained else None
        fits: list[Fitted[Any]] = []

        def fit(view: TrainingView, params: dict[str, Any]) -> _Answer:
            call = partial(_answer, params, view, fold.rng(), question)
            spent = sum(earlier.seconds for earlier in fits)
            fitted = run_isolated(self.bundle, call, self.timeout, spent)
            fits.append(replace(fitted, value=None))  # type: ignore[arg-type]
            return fitted.value._replace(scores=fold.restore(fitted.value.scores))

        tuned = {}
        if self.trials:
            selection = view.for_selection()
            tuned = best_params(
                lambda params: fit(selection, params).scores,
                self.space,
                fold.for_tuning(),
                self.trials,
                fold.rng("tuning"),
            )
        scores, journal, reasons = fit(view, tuned)
        for point in fits[-1].mlflow_metrics:
            journal.log(*point)
        cost = FoldPart(
            repeat=fold.repeat,
            number=fold.number,
            seconds=round(sum(fitted.seconds for fitted in fits), 4),
            cpu_seconds=round(sum(fitted.cpu_seconds for fitted in fits), 4),
            peak_mb=max(fitted.peak_mb for fitted in fits),
            tuned=tuned,
            log=journal.thinned(),
        )
        observed = Observed.merge([fitted.observed for fitted in fits])
        return Scored(scores, journal.restored(*fold.shuffle()), cost, observed, reasons)


@dataclass(frozen=True, eq=False)
class Task:
    """A fit, and the computation of its metrics outside the model's process."""

    fit: Fit
    clusters: tuple[Clustering, ...]
    keep_scores: bool

    def __call__(self) -> tuple[FoldResult, bytes | None]:
        """Return the result and the packed scores."""
        scores, kept, cost, observed, _ = self.fit()
        fold = self.fit.fold
        resamples: Resampled = {}
        if self.fit.mistakes:
            evaluation = evaluate_fold(scores, *self.fit.mistakes.measured_on(fold))
        else:
            evaluation, resamples = measure(scores, fold, self.clusters)
        if not self.keep_scores:  # There are hundreds of such folds, so their curves go too.
            cost = cost.model_copy(update={"log": {}})
        result = FoldResult(cost, evaluation, resamples, observed, fingerprint(scores))
        return result, pack_scores(scores, kept) if self.keep_scores else None


def measure(
    scores: Floats, fold: Fold, clusters: tuple[Clustering, ...]
) -> tuple[Evaluation, Resampled]:
    """Return the metrics of a fold's scores, and the resamples of those that get intervals."""
    evaluation = evaluate_fold(scores, fold)
    return evaluation, resample(scores, fold, evaluation, clusters) if clusters else {}


class _Question(NamedTuple):
    """Which pairs to explain. Only ``predict`` asks this, and its fold has no test links."""

    pairs: Callable[[Floats], Pairs]
    fold: Fold


class _Answer(NamedTuple):
    """What the process of a fit sends back."""

    scores: Floats
    journal: Journal
    reasons: list[list[Reason]]


def _answer(
    params: dict[str, Any],
    view: TrainingView,
    rng: Generator,
    question: _Question | None,
    model: Model,
) -> _Answer:
    journal = Journal()
    scores = checked_scores(build_model(model, params), replace(view, _journal=journal), rng)
    reasons = []
    if question and journal.explainer:
        pairs = question.pairs(question.fold.restore(scores))
        reasons = journal.reasons(pairs, *question.fold.shuffle())
    return _Answer(scores, replace(journal, explainer=None), reasons)
