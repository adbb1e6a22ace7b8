"""The lines of a suite's tables, which every format lays out in its own way."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports import words
from cdabench.reports.render import interval
from cdabench.text import cell

if TYPE_CHECKING:
    from cdabench.records.schema import Record
    from cdabench.reports.suites.report import Entry, Panel

PAPER_METRICS = ("auc", "aupr", "f1", "precision", "recall", "accuracy", "mcc")
COLUMNS = (*PAPER_METRICS, RANKING_METRIC)
LEGEND = (
    f"Figures are the mean and standard deviation over the folds; {RANKING_METRIC}, which is 0.5 "
    "at chance, has its 95% interval instead."
)


@dataclass(frozen=True)
class Line:
    """A value for each of ``COLUMNS``. A line of means also has their ``spreads``."""

    kind: Literal["fold", "mean", "paper"]
    name: str
    values: tuple[str, ...]
    spreads: tuple[str, ...] = ("",) * len(COLUMNS)

    @property
    def joined(self) -> list[str]:
        """Each value with its spread in one cell."""
        forms = ["{} ± {}"] * len(PAPER_METRICS) + ["{} ({})"]
        cells = zip(forms, self.values, self.spreads, strict=True)
        return [form.format(value, spread) if spread else value for form, value, spread in cells]


def lines(panel: Panel, entry: Entry) -> list[Line]:
    """Return a run's folds if it is the panel's only one, its means, and the paper's figures."""
    found = []
    if entry.row:
        record = entry.row.record
        if sum(each.status != "published only" for each in panel.entries) == 1:
            found += _folds(record)
        sds = (record.metrics[name].sd for name in PAPER_METRICS)
        spreads = (*("" if sd is None else cell(sd) for sd in sds), interval(entry.row) or "")
        found.append(Line("mean", "mean", tuple(cell(record.mean(x)) for x in COLUMNS), spreads))
    if (paper := entry.published) and paper.metrics.keys() & set(COLUMNS):
        values = tuple(cell(paper.metrics[x]) if x in paper.metrics else "" for x in COLUMNS)
        found.append(Line("paper", "paper*" if paper.obstacle else "paper", values))
    return found


def _folds(record: Record) -> list[Line]:
    folds = list(zip(*(record.metrics[name].folds for name in COLUMNS), strict=True))
    # A pooled protocol has one value for each repeat, and a single value is the mean.
    if len(folds) != len(record.folds) or len(folds) == 1:
        return []
    return [
        Line("fold", f"fold {number}", tuple(map(cell, values)))
        for number, values in enumerate(folds, start=1)
    ]


def heading(entry: Entry) -> str:
    """Return a run's label, with its status unless it finished."""
    return entry.label if entry.row else f"{entry.label} ({entry.status})"


def stacked(panel: Panel, entry: Entry) -> list[list[str]]:
    """Return a run's lines as narrow rows, in which the spreads go below their means."""
    rows = []
    for line in lines(panel, entry):
        rows.append([line.name, *line.values])
        if any(line.spreads):
            rows.append(["sd, CI", *line.spreads])
    return rows


def facts(panel: Panel) -> str:
    """Describe the data and the test links, if any run has recorded them."""
    return words.facts(panel.table) if panel.table else "No run has been recorded."


def notes(panel: Panel) -> list[str]:
    """Explain each star and absent run, and give the published figures that have no column."""
    starred: dict[str, list[str]] = defaultdict(list)
    absent: dict[tuple[str, str], list[str]] = defaultdict(list)
    others = []
    for entry in panel.entries:
        if entry.status == "missing":
            absent["Missing", "Run the suite to fill the gaps."].append(entry.label)
        elif entry.reason:
            absent[entry.status.capitalize(), entry.reason].append(entry.label)
        if paper := entry.published:
            if paper.obstacle and paper.metrics.keys() & set(COLUMNS):
                starred[paper.obstacle].append(entry.label)
            if figures := paper.beside(entry.row.record if entry.row else None, skip=COLUMNS):
                others.append(f"Published for {entry.label}: {figures}; {paper.standing}.")
    return [
        *(f"* Not comparable ({why}): {'; '.join(labels)}." for why, labels in starred.items()),
        *others,
        *(f"Equal in every fold, so one model: {'; '.join(each)}." for each in _twins(panel)),
        *(f"{status}: {'; '.join(labels)}. {why}" for (status, why), labels in absent.items()),
    ]


def _twins(panel: Panel) -> list[list[str]]:
    """Gather the variants of a model that gave the very same figures."""
    labels: dict[object, list[str]] = defaultdict(list)
    for record in (row.record for row in panel.rows):
        figures = (tuple(metric.folds) for metric in record.metrics.values())
        labels[record.model.name, *figures].append(record.label)
    return [each for each in labels.values() if len(each) > 1]
