"""Building a record from the results of a run's folds."""

import platform
import statistics
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np

from cdabench import __version__
from cdabench.arrays import fingerprint
from cdabench.metrics.evaluation import RANDOM_FOLDS, ceiling, pool
from cdabench.metrics.resamples import Clustering, clusterings
from cdabench.metrics.values import METRICS, METRICS_VERSION, RANKING_METRIC, RESAMPLED, Undefined
from cdabench.protocols.splits import Split
from cdabench.records.schema import Metric, ModelPart, Record, Resamples, Status
from cdabench.runs.observation import Observed
from cdabench.runs.task import FoldResult


def new_record(
    key: str,
    model: ModelPart,
    split: Split,
    status: Status,
    results: Sequence[FoldResult] = (),
    **more: Any,
) -> Record:
    """Make a record with a new id, from the results of all folds if the run finished."""
    now = datetime.now(UTC)
    dataset = split.dataset
    options = split.options
    observed = Observed.merge([result.observed for result in results])
    fields = {
        "id": f"{now:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}",
        "key": key,
        "created": now,
        "status": status,
        "model": dict(_as_observed(model, observed)),
        "dataset": {
            "name": dataset.name,
            "fingerprint": dataset.fingerprint,
            "counts": dataset.counts,
            "synthetic": dataset.synthetic,
            "family": dataset.origin.family,
            "snapshot": dataset.snapshot,
            "rewired_from": dataset.origin.rewired_from,
            "rna": dataset.rna,
            "caveat": dataset.origin.caveat,
        },
        "split": dict(options)
        | {"fingerprint": split.fingerprint, "facts": _facts(split), "options": options.given}
        | {"version": split.version},
        "metrics_version": METRICS_VERSION,
        "versions": {"python": platform.python_version(), "cdabench": __version__}
        | observed.libraries,
    }
    return Record(**_storable(fields | more), **(_summary(results, split) if results else {}))


def _as_observed(model: ModelPart, observed: Observed) -> ModelPart:
    """Add what the fits were seen to use. A program lists its own files."""
    if not model.unwatched:
        seen = {"own_files": observed.files, "unwatched": observed.ran_program}
        model = model.model_copy(update=seen)
    if observed.session:
        code = fingerprint(model.code, observed.session)
        model = model.model_copy(update={"code": code, "installed": False})
    return model


@lru_cache(maxsize=8)
def _facts(split: Split) -> dict[str, Any]:
    """Return the facts of a split. Those of random folds include their AUC ceiling."""
    if split.options.protocol not in RANDOM_FOLDS:
        return split.facts
    return split.facts | {"ceiling": round(ceiling(split.folds).auc, 4)}


def _storable(value: Any) -> Any:
    """Spell out what UTF-8 cannot hold, as in an error about a file with an undecodable name."""
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _summary(results: Sequence[FoldResult], split: Split) -> dict[str, Any]:
    results = sorted(results, key=lambda result: (result.cost.repeat, result.cost.number))
    if split.pooled:
        measured = [
            pool([result.evaluation for result in results if result.cost.repeat == repeat])
            for repeat in range(split.options.repeats)
        ]
    else:
        measured = [(result.evaluation.metrics, result.evaluation.curves) for result in results]
    resamples = {
        name: {
            by.unit: _resamples(defined, name, by, split.options.repeats)
            for by in clusterings(split)
        }
        for name in RESAMPLED
        if (defined := [result for result in results if name in result.resamples])
    }
    return {
        "folds": [result.cost for result in results],
        "metrics": {name: _metric([values[name] for values, _ in measured]) for name in METRICS},
        "curves": {
            name: np.mean([curves[name] for _, curves in measured], axis=0).round(3).tolist()
            for name in measured[0][1]
        },
        "resamples": resamples.pop(RANKING_METRIC, {}),
        "other_resamples": resamples,
    }


def _resamples(
    results: Sequence[FoldResult], metric: str, by: Clustering, repeats: int
) -> Resamples:
    """Average each resample over all folds.

    A cluster has one weight in all repeats. So the variance between splits averages out, while
    the sampling variance of the links remains.
    """
    values = np.mean([fold.resamples[metric][by.unit] for fold in results], axis=0).clip(0, 1)
    links = sum(fold.evaluation.covered.get(metric, 0) for fold in results) // repeats
    has_all = metric not in results[0].evaluation.covered
    return Resamples.pack(values, by.effective_count, None if has_all else links)


def _metric(values: Sequence[float | Undefined]) -> Metric:
    defined = [value for value in values if not isinstance(value, Undefined)]
    return Metric(
        mean=statistics.fmean(defined) if defined else None,
        sd=statistics.stdev(defined) if len(defined) > 1 else None,
        folds=[None if isinstance(value, Undefined) else value for value in values],
        reason=next((value.reason for value in values if isinstance(value, Undefined)), None),
    )
