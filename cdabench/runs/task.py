"""One model on one fold: the unit of work that is sent to a worker."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psutil

from cdabench.arrays import Floats
from cdabench.audits.mistakes import Mistakes
from cdabench.data.side import SideInputs
from cdabench.metrics.evaluation import Evaluation, evaluate_fold
from cdabench.metrics.values import RANKING_METRIC, Undefined
from cdabench.models.contract import Model
from cdabench.models.registry import get_model
from cdabench.models.scoring import checked_scores
from cdabench.protocols.fold import Fold
from cdabench.runs.record import FoldPart
from cdabench.runs.scores import pack_scores
from cdabench.runs.tuning import best_params
from cdabench.stats.resampling import Clustering, resample


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What a fold adds to a record."""

    cost: FoldPart
    evaluation: Evaluation
    resamples: dict[str, list[float]]


@dataclass(frozen=True, eq=False)
class Task:
    """Everything that a worker needs, so that it opens no file and no connection."""

    model: Model
    fold: Fold
    side: SideInputs
    clusters: tuple[Clustering, ...]
    device: str = "cpu"
    trials: int = 0
    mistakes: Mistakes | None = None
    keep_scores: bool = True

    def __call__(self) -> tuple[FoldResult, bytes | None]:
        """Fit and measure the model, and return the result and the packed scores."""
        with _memory_samples() as memory:
            start, cpu_start = time.perf_counter(), time.process_time()
            scores, tuned = self._fit()
            seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
            evaluation, resamples = (
                (self.mistakes.evaluate(scores, self.fold), {})
                if self.mistakes
                else measure(scores, self.fold, self.clusters)
            )
            packed = pack_scores(scores) if self.keep_scores else None
        cost = FoldPart(
            repeat=self.fold.repeat,
            number=self.fold.number,
            seconds=round(seconds, 4),
            cpu_seconds=round(cpu_seconds, 4),
            peak_mb=round(max(memory) / 1e6),
            tuned=tuned,
        )
        return FoldResult(cost, evaluation, resamples), packed

    def _fit(self) -> tuple[Floats, dict[str, Any]]:
        fold = self.mistakes.reorder(self.fold) if self.mistakes else self.fold
        view = fold.view(self.side, self.side.available, self.device)
        if self.mistakes:
            view = self.mistakes.leak(view, fold)
        tuned = best_params(self.model, view, self.trials, fold.rng) if self.trials else {}
        scores = checked_scores(get_model(self.model, **tuned), view, fold.rng())
        del view  # Its similarities can be larger than the scores.
        return fold.restore(scores), tuned


def measure(
    scores: Floats, fold: Fold, clusters: tuple[Clustering, ...]
) -> tuple[Evaluation, dict[str, list[float]]]:
    """Return the metrics of a fold's scores, and the resamples of the ranking metric."""
    evaluation = evaluate_fold(scores, fold)
    value = evaluation.metrics[RANKING_METRIC]
    if isinstance(value, Undefined) or not clusters:
        return evaluation, {}
    return evaluation, resample(scores, fold, evaluation.tolerance, clusters, value)


@contextmanager
def _memory_samples() -> Iterator[list[int]]:
    """Sample resident memory. The system's own peak would include the worker's earlier tasks."""
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.05):
            samples[0] = max(samples[0], process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()
        samples.append(process.memory_info().rss)
