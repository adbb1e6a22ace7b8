"""Runs, boards and the reports of suites as JSON values, flat rows and DataFrames."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

from cdabench.metrics.values import METRICS
from cdabench.protocols.options import AXES
from cdabench.records.schema import Record
from cdabench.reports import provisos
from cdabench.reports.board import SUBMITTED, Board, Row
from cdabench.reports.power import Power
from cdabench.reports.sections import TESTED, Entry, Panel, Section, SuiteReport
from cdabench.stats import Estimate

if TYPE_CHECKING:
    import pandas as pd

_IDENTITY = ("model", "label", "dataset", "protocol", "seed", "repeats", "status", "control")
_STATISTICS = (
    *("rank", "low", "high", "p_chance", "p_leader", "verdict", "official", "tier", "skill"),
    *("warm_low", "warm_high", "cold_low", "cold_high"),
)
_PROVISOS = ("unverified", "refused_inputs", "outdated", "provisos")
_POWER = tuple(field.name for field in fields(Power))
_DETAILS = (
    *("inputs", "fidelity", "synthetic", "seconds", "peak_mb", "error", "command", "id"),
    *("cutoff", *AXES, "metrics_version", "cpu_seconds", *_PROVISOS, "rna"),
)
RUN_COLUMNS = (*_IDENTITY, *METRICS, *_DETAILS)
BOARD_COLUMNS: Sequence[str] = (
    *(*_IDENTITY, *_STATISTICS, *METRICS, "warm_links"),
    *(*_DETAILS, *_POWER, "submitted"),
)
SUITE_COLUMNS: Sequence[str] = (
    *("section", "label", "dataset", "protocol", "status", "error"),
    *(f"{name}{part}" for name in METRICS for part in ("", "_sd", "_published")),
    *("low", "high", "comparable", "not_comparable_because", "official", "command", "id"),
    *("name", "split_title", "control", "baseline"),
    *(f"{name}_difference{part}" for name in TESTED for part in ("", "_low", "_high", "_p")),
    *("seed", *_PROVISOS),
)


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
        "rna": record.dataset.rna,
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
        "unverified": bool(record.model.unverified),
        "refused_inputs": " ".join(record.model.allowed_inputs) or None,
        "outdated": provisos.is_outdated(record.metrics_version),
        "provisos": " ".join(provisos.provisos([record])) or None,
    }


def board_objects(boards: Iterable[Board]) -> list[dict[str, Any]]:
    """Describe every run of the boards, with its rank and statistics."""
    objects = []
    for board in boards:
        whole = asdict(board.power) if board.power else dict.fromkeys(_POWER)
        whole["warm_links"] = board.split.facts["test_links"]["both_ends"]
        whole["submitted"] = False
        objects += [
            run_object(row.record)
            | _statistics(row)
            | whole
            | {"submitted": row.source == SUBMITTED}
            for row in board.rows
        ]
        objects += [run_object(run) | dict.fromkeys(_STATISTICS) | whole for run in board.left_out]
    return objects


def _statistics(row: Row) -> dict[str, Any]:
    given: dict[str, Any] = {"verdict": row.verdict and provisos.qualified(row.verdict, row.record)}
    given |= _ends(row.estimate) | _ends(row.warm, "warm_") | _ends(row.cold, "cold_")
    return {name: given[name] if name in given else getattr(row, name) for name in _STATISTICS}


def _ends(estimate: Estimate | None, prefix: str = "") -> dict[str, float | None]:
    return {prefix + end: getattr(estimate, end) if estimate else None for end in ("low", "high")}


def suite_objects(report: SuiteReport) -> list[dict[str, Any]]:
    """Describe every run of every section, whether it finished or not, and then its controls."""
    objects = []
    for section in report.sections:
        for panel in section.panels:
            controls = [Entry(row.label, row.label, "finished", row=row) for row in panel.controls]
            objects += [_entry(section, panel, entry) for entry in (*panel.entries, *controls)]
    return objects


def _entry(section: Section, panel: Panel, entry: Entry) -> dict[str, Any]:
    row = entry.row
    paper = entry.published
    found = {
        "section": section.title,
        "label": entry.label,
        "name": entry.name,
        "dataset": panel.board.dataset.name if panel.board else panel.dataset,
        "protocol": panel.protocol,
        "split_title": panel.title,
        "status": entry.status,
        "error": entry.reason,
        "control": False,
        "baseline": panel.baseline,
        "metrics": {},
        **_ends(row.estimate if row else None),
        "official": row.official if row else None,
        "published": dict(paper.metrics) if paper else {},
        "comparable": paper.obstacle is None if paper else None,
        "not_comparable_because": paper.obstacle if paper else None,
        **(run_object(row.record) if row else {}),
    }
    for gap in section.differences:
        if gap.entry is entry:
            name = f"{gap.metric}_difference"
            found[name] = gap.value
            found |= _ends(gap.test, f"{name}_")
            found[f"{name}_p"] = gap.test.p if gap.test else None
    return found


def flat_rows(objects: Iterable[dict[str, Any]], columns: Sequence[str]) -> list[list[Any]]:
    """Turn objects into rows. A metric gives ``NAME``, ``NAME_sd`` and ``NAME_published``."""
    rows = []
    for run in objects:
        flat = run | {"inputs": " ".join(run.get("inputs", ()))}
        flat |= {f"{name}_published": value for name, value in run.get("published", {}).items()}
        for name, metric in run["metrics"].items():
            flat |= {name: metric["mean"], f"{name}_sd": metric["sd"]}
        rows.append([flat.get(column) for column in columns])
    return rows


def frame(objects: Iterable[dict[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """Turn objects into a DataFrame. An undefined figure is NaN."""
    import pandas as pd

    figures = [name for name in columns if name.startswith((*METRICS, "low", "high"))]
    table = pd.DataFrame(flat_rows(objects, columns), columns=list(columns))
    return table.astype(dict.fromkeys(figures, float))


def runs_frame(records: Iterable[Record]) -> pd.DataFrame:
    """Return a row for each run."""
    return frame(map(run_object, records), RUN_COLUMNS)


def suite_frame(report: SuiteReport) -> pd.DataFrame:
    """Return a row for each run and control, with its figures and its differences, or NaN."""
    return frame(suite_objects(report), SUITE_COLUMNS)
