"""A suite's report as JSON values, flat rows and a DataFrame."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from cdabench.metrics.values import METRICS
from cdabench.reports.frames import run_object
from cdabench.reports.suites.differences import TESTED, differences

if TYPE_CHECKING:
    import pandas as pd

    from cdabench.reports.suites.report import Entry, Panel, SuiteReport

_IDENTITY = ("section", "label", "dataset", "protocol", "status", "error")
_DETAILS = ("low", "high", "comparable", "not_comparable_because", "official", "command", "id")
_PARTS = ("difference", "difference_low", "difference_high", "difference_p")
SUITE_COLUMNS = (
    *_IDENTITY,
    *(f"{name}{part}" for name in METRICS for part in ("", "_sd", "_published")),
    *_DETAILS,
    *("name", "split_title", "control", "baseline"),
    *(f"{name}_{part}" for name in TESTED for part in _PARTS),
)


def suite_objects(report: SuiteReport) -> list[dict[str, Any]]:
    """Describe every run of every section, whether it finished or not, and then its controls."""
    objects: list[dict[str, Any]] = []
    for section in report.sections:
        tested: dict[int, dict[str, Any]] = defaultdict(dict)
        for each in differences(section):
            ends = (each.test.low, each.test.high, each.test.p) if each.test else (None,) * 3
            values = zip(_PARTS, (each.value, *ends), strict=True)
            tested[id(each.entry)] |= {f"{each.metric}_{part}": value for part, value in values}
        objects += (
            {"section": section.title} | _object(panel, entry) | tested[id(entry)]
            for panel in section.panels
            for entry in (*panel.entries, *panel.control_entries)
        )
    return objects


def _object(panel: Panel, entry: Entry) -> dict[str, Any]:
    row, paper = entry.row, entry.published
    estimate = row.estimate if row else None
    run = {
        "label": entry.label,
        "name": entry.name,
        "dataset": panel.table.dataset.name if panel.table else panel.dataset,
        "protocol": panel.protocol,
        "split_title": panel.title,
        "status": entry.status,
        "error": entry.reason,
        "control": False,
        "baseline": panel.baseline,
        "metrics": {},
        "low": estimate.low if estimate else None,
        "high": estimate.high if estimate else None,
        "official": row.official if row else None,
        "published": dict(paper.metrics) if paper else {},
        "comparable": paper.obstacle is None if paper else None,
        "not_comparable_because": paper.obstacle if paper else None,
    }
    return run | (run_object(row.record) if row else {})


def suite_rows(report: SuiteReport) -> list[list[Any]]:
    """Return a row of ``SUITE_COLUMNS`` for each run."""
    rows = []
    for each in suite_objects(report):
        flat = each | {f"{name}_published": value for name, value in each["published"].items()}
        for name, metric in each["metrics"].items():
            flat |= {name: metric["mean"], f"{name}_sd": metric["sd"]}
        rows.append([flat.get(column) for column in SUITE_COLUMNS])
    return rows


def suite_frame(report: SuiteReport) -> pd.DataFrame:
    """Return a row for each run and control, with its figures and its differences, or NaN."""
    import pandas as pd

    figures = [name for name in SUITE_COLUMNS if name.startswith((*METRICS, "low", "high"))]
    table = pd.DataFrame(suite_rows(report), columns=list(SUITE_COLUMNS))
    return table.astype(dict.fromkeys(figures, float))
