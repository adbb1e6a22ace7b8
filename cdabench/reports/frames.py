"""Records and tables as JSON values and DataFrames."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from cdabench.metrics.values import METRICS
from cdabench.protocols.options import AXES
from cdabench.records.schema import Record

if TYPE_CHECKING:
    import pandas as pd

    from cdabench.reports.board import Table
    from cdabench.stats.inference import Estimate

_STATISTICS = (
    "rank",
    "low",
    "high",
    "p_chance",
    "p_leader",
    "verdict",
    "official",
    "tier",
    "skill",
    "warm_low",
    "warm_high",
    "cold_low",
    "cold_high",
)
_IDENTITY = ("model", "label", "dataset", "protocol", "seed", "repeats", "status", "control")
_DETAILS = (
    "inputs",
    "fidelity",
    "synthetic",
    "seconds",
    "peak_mb",
    "error",
    "command",
    "id",
    "cutoff",
    *AXES,
    "metrics_version",
    "cpu_seconds",
)
RUN_COLUMNS = (*_IDENTITY, *METRICS, *_DETAILS)
BOARD_COLUMNS = (*_IDENTITY, *_STATISTICS, *METRICS, "warm_links", *_DETAILS)


def run_object(record: Record) -> dict[str, Any]:
    """Describe a run as ``--json`` does."""
    return {
        "model": record.model.name,
        "label": record.label,
        "dataset": record.dataset.name,
        "protocol": record.split.protocol,
        "seed": record.split.seed,
        "repeats": record.split.repeats,
        "status": record.status,
        "error": record.error,
        "control": record.model.control,
        "synthetic": record.dataset.synthetic,
        "counts": record.dataset.counts,
        "split": record.split.facts,
        "params": record.model.params,
        "tuned": [fold.tuned for fold in record.folds] if record.model.trials else None,
        "inputs": record.model.shown_inputs,
        "own_files": record.model.own_files,
        "fidelity": record.model.fidelity,
        "metrics": {name: metric.model_dump() for name, metric in record.metrics.items()},
        "seconds": record.cost("seconds"),
        "cpu_seconds": record.cost("cpu_seconds"),
        "peak_mb": record.cost("peak_mb"),
        "command": record.command,
        "id": record.id,
        "class": record.model.kind or None,
        "device": record.device,
        "cutoff": record.split.options.cutoff,
        **{name: getattr(record.split.options, name) for name in AXES},
        "metrics_version": record.metrics_version,
    }


def board_objects(tables: Iterable[Table]) -> list[dict[str, Any]]:
    """Describe every run of the tables, with its rank and statistics."""
    objects = []
    for table in tables:
        warm = {"warm_links": table.split.facts["test_links"]["both_ends"]}
        for row in table.rows:
            values = (
                *(row.rank, *_ends(row.estimate), row.p_chance, row.p_leader, row.verdict),
                *(row.official, row.tier, row.skill, *_ends(row.warm), *_ends(row.cold)),
            )
            objects.append(
                run_object(row.record) | dict(zip(_STATISTICS, values, strict=True)) | warm
            )
        objects += [run_object(each) | dict.fromkeys(_STATISTICS) | warm for each in table.left_out]
    return objects


def _ends(estimate: Estimate | None) -> tuple[float | None, float | None]:
    return (estimate.low, estimate.high) if estimate else (None, None)


def flat_rows(objects: Iterable[dict[str, Any]], columns: Iterable[str]) -> list[list[Any]]:
    """Turn objects into rows, with each metric's mean in a column of its name."""
    rows = []
    for each in objects:
        means = {name: each["metrics"].get(name, {}).get("mean") for name in METRICS}
        flat = each | means | {"inputs": " ".join(each["inputs"])}
        rows.append([flat[column] for column in columns])
    return rows


def frame(objects: Iterable[dict[str, Any]], columns: tuple[str, ...]) -> pd.DataFrame:
    """Turn objects into a DataFrame. An undefined metric is NaN."""
    import pandas as pd

    table = pd.DataFrame(flat_rows(objects, columns), columns=list(columns))
    return table.astype(dict.fromkeys(METRICS, float))


def runs_frame(records: Iterable[Record]) -> pd.DataFrame:
    """Return a row for each run."""
    return frame(map(run_object, records), RUN_COLUMNS)
