"""A table as a journal prints it, which each format lays out in its own way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import Row
from cdabench.reports.headings import heading
from cdabench.text import cell

if TYPE_CHECKING:
    from cdabench.reports.suites.report import Entry

ACROSS = 4
"""The metrics that fit across a page or a terminal."""
HIGHEST, SIGNIFICANT = "The highest mean is in bold.", "A p-value below 0.05 is in bold."


@dataclass(frozen=True)
class Cell:
    """A figure, and its ``spread``: "± sd", or an interval in brackets."""

    value: str = ""
    spread: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Column:
    """``metric`` is set where the cells are values of one, so that the highest is the best."""

    title: str
    metric: str | None = None


@dataclass(frozen=True)
class Line:
    """A name, and a cell for each column."""

    kind: Literal["run", "baseline", "control", "fold", "paper", "absent"]
    name: str
    cells: tuple[Cell, ...]
    entry: Entry | None = None


@dataclass(frozen=True)
class LineGroup:
    """Lines between two rules."""

    heading: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class PaperTable:
    """``name`` tells it from the other tables of its section, and ``corner`` heads the names."""

    name: str
    caption: str
    corner: str
    columns: tuple[Column, ...]
    blocks: tuple[LineGroup, ...]
    notes: tuple[str, ...] = ()

    def narrow(self) -> list[PaperTable]:
        """Split a table of many metrics into several, to go one below the other."""
        if sum(bool(column.metric) for column in self.columns) <= ACROSS:
            return [self]
        return [self._cut(slice(at, at + ACROSS)) for at in range(0, len(self.columns), ACROSS)]

    def _cut(self, part: slice) -> PaperTable:
        blocks = (
            LineGroup(block.heading, tuple(replace(x, cells=x.cells[part]) for x in block.lines))
            for block in self.blocks
        )
        return replace(self, columns=self.columns[part], blocks=tuple(blocks))


def metric_columns(metrics: Iterable[str]) -> tuple[Column, ...]:
    """Return a column for each metric."""
    return tuple(Column(heading(name), name) for name in metrics)


def measured(row: Row, metric: str, rivals: Sequence[Row]) -> Cell:
    """Return a run's mean and spread, in bold if no other of ``rivals`` prints a higher one."""
    mean = row.record.mean(metric)
    if mean is None:
        return Cell(cell(None))
    means = [value for each in rivals if (value := each.record.mean(metric)) is not None]
    spread = ""
    if ends := spread_of(row, metric):
        interval, sd = "({:.3f}, {:.3f})".format(*ends), row.record.metrics[metric].sd
        spread = interval if metric == RANKING_METRIC else f"± {sd:.3f}"
    return Cell(cell(mean), spread, len(means) > 1 and cell(mean) == cell(max(means)))


def spread_of(row: Row, metric: str) -> tuple[float, float] | None:
    """Return the ends of the spread that ``measured`` prints."""
    if metric == RANKING_METRIC:
        return (row.estimate.low, row.estimate.high) if row.estimate else None
    mean = row.record.mean(metric)
    if mean is None or (sd := row.record.metrics[metric].sd) is None:
        return None
    return mean - sd, mean + sd


def legend(metrics: Sequence[str]) -> list[str]:
    """Explain the cells of ``measured``, and the controls."""
    matched = (
        " Matched AUC compares each test link with unknown pairs that are as well studied and "
        "named alike. It is 0.5 at chance, and has its 95% interval in brackets."
    )
    return [
        f"Mean ± standard deviation over the folds.{matched * (RANKING_METRIC in metrics)} "
        "Controls are rules that learn nothing.",
        HIGHEST,
    ]
