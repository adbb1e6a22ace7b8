"""A suite's report as JSON values, flat rows and a DataFrame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cdabench.metrics.values import METRICS
from cdabench.reports.frames import run_object

if TYPE_CHECKING:
    import pandas as pd

    from cdabench.reports.suites.report import SuiteReport

_IDENTITY = ("section", "label", "dataset", "protocol", "status", "error")
_DETAILS = ("low", "high", "comparable", "not_comparable_because", "official", "command", "id")
SUITE_COLUMNS = (
    *_IDENTITY,
    *(f"{name}{part}" for name in METRICS for part in ("", "_sd", "_published")),
    *_DETAILS,
)


def suite_objects(report: SuiteReport) -> list[dict[str, Any]]:
    """Describe every run of every section, whether it finished or not."""
    objects = []
    for section in report.sections:
        for panel in section.panels:
            for entry in panel.entries:
                row, paper = entry.row, entry.published
                estimate = row.estimate if row else None
                run = {
                    "section": section.title,
                    "label": entry.label,
                    "dataset": panel.table.dataset.name if panel.table else panel.dataset,
                    "protocol": panel.protocol,
                    "status": entry.status,
                    "error": entry.reason,
                    "metrics": {},
                    "low": estimate.low if estimate else None,
                    "high": estimate.high if estimate else None,
                    "official": row.official if row else None,
                    "published": dict(paper.metrics) if paper else {},
                    "comparable": paper.obstacle is None if paper else None,
                    "not_comparable_because": paper.obstacle if paper else None,
                }
                objects.append(run | (run_object(row.record) if row else {}))
    return objects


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
    """Return a row for each run, with each metric's mean, sd and published value, or NaN."""
    import pandas as pd

    figures = [name for name in SUITE_COLUMNS if name.startswith((*METRICS, "low", "high"))]
    table = pd.DataFrame(suite_rows(report), columns=list(SUITE_COLUMNS))
    return table.astype(dict.fromkeys(figures, float))
