"""The tables of a section: its results beside the controls, and its paired differences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from cdabench.records.schema import Record
from cdabench.reports import words
from cdabench.reports.board import Row
from cdabench.reports.headings import heading, unnumbered
from cdabench.reports.paper_table import (
    SIGNIFICANT,
    Cell,
    Column,
    Line,
    LineGroup,
    PaperTable,
    legend,
    measured,
    metric_columns,
)
from cdabench.reports.render import p_value
from cdabench.reports.suites.differences import TESTED, Difference, differences
from cdabench.reports.suites.report import Entry, Panel, Section, in_common
from cdabench.text import cell


def section_tables(section: Section) -> list[PaperTable]:
    """Return the table of results, and that of the differences if there is a baseline."""
    found = differences(section)
    return [_results(section), *([_differences(section, found)] if found else [])]


def _caption(section: Section) -> str:
    """The title, the model if there is only one, and what all splits share."""
    about = [*section.models * (len(section.models) == 1), *in_common(section.panels)]
    return ": ".join(filter(None, [unnumbered(section.title), ", ".join(about)])) + "."


def _split(section: Section, panel: Panel) -> str:
    """What sets a split apart from the others of its section."""
    shared = in_common(section.panels)
    return ", ".join(x for x in panel.title.split(", ") if x not in shared) or "The usual split"


def _results(section: Section) -> PaperTable:
    metrics, single = section.metrics, len(section.panels) == 1
    blocks = []
    for panel in section.panels:
        controls = panel.controls if single else panel.best_controls(metrics)
        rivals = [*panel.rows, *controls]
        lines = [line for each in panel.entries for line in _lines(panel, each, metrics, rivals)]
        if single and [each.status == "published only" for each in panel.entries].count(False) == 1:
            lines[:0] = (x for name, row in panel.named for x in _folds(name, row.record, metrics))
        suffix = "" if single else " (control)"
        controlled = [
            Line("control", each.name + suffix, _cells(each.row, metrics, rivals), each)
            for each in panel.control_entries
            if each.row and any(each.row is row for row in controls)
        ]
        if single:
            blocks += [LineGroup("", tuple(lines)), LineGroup("Controls", tuple(controlled))]
        else:
            blocks.append(LineGroup(_split(section, panel), (*lines, *controlled)))
    table = section.panels[0].table
    notes = [
        *legend(metrics),
        *["Each split shows its highest controls."] * (not single),
        *([words.facts(table)] if single and table else []),
        *section.key,
        *(note for panel in section.panels for note in _notes(panel, metrics)),
        *words.caveats(section.rows),
        *(x for panel in section.panels if panel.table for x in words.cautions(panel.table)),
    ]
    return PaperTable(
        "results",
        _caption(section),
        "Model",
        metric_columns(metrics),
        tuple(block for block in blocks if block.lines),
        tuple(dict.fromkeys(notes)),
    )


def _cells(row: Row, metrics: Sequence[str], rivals: Sequence[Row]) -> tuple[Cell, ...]:
    return tuple(measured(row, metric, rivals) for metric in metrics)


def _lines(
    panel: Panel, entry: Entry, metrics: Sequence[str], rivals: Sequence[Row]
) -> Iterator[Line]:
    quoted = entry.published.metrics if entry.published else {}
    paper = tuple(Cell(cell(quoted[name]) if name in quoted else "") for name in metrics)
    has_figures = any(each.value for each in paper)
    if entry.row and entry.label == panel.baseline and panel.entries[1:]:
        yield Line(
            "baseline", f"{entry.name} (baseline)", _cells(entry.row, metrics, rivals), entry
        )
    elif entry.row:
        yield Line("run", entry.name, _cells(entry.row, metrics, rivals), entry)
    elif entry.status != "published only":
        yield Line("absent", f"{entry.name} ({entry.status})", (Cell(),) * len(metrics), entry)
    if entry.published and has_figures:
        yield Line("paper", f"{entry.name}, published{'*' * bool(entry.published.obstacle)}", paper)


def _folds(name: str, record: Record, metrics: Sequence[str]) -> list[Line]:
    columns = [record.metrics[x].folds if x in record.metrics else [] for x in metrics]
    # A pooled protocol has one value for each repeat, and a single value is the mean.
    if {len(each) for each in columns} != {len(record.folds)} or len(record.folds) == 1:
        return []
    return [
        Line("fold", f"{name}, fold {number}", tuple(Cell(cell(value)) for value in values))
        for number, values in enumerate(zip(*columns, strict=True), start=1)
    ]


def _notes(panel: Panel, metrics: tuple[str, ...]) -> list[str]:
    """Explain each star, dash and absent run, and give published figures that have no column."""
    starred: dict[str, list[str]] = defaultdict(list)
    absent: dict[tuple[str, str], list[str]] = defaultdict(list)
    others = []
    for entry in panel.entries:
        if entry.status == "missing":
            absent["Missing", "Run the suite to fill the gaps."].append(entry.name)
        elif entry.reason:
            absent[entry.status.capitalize(), entry.reason].append(entry.name)
        if paper := entry.published:
            if paper.obstacle and paper.metrics.keys() & set(metrics):
                starred[paper.obstacle].append(entry.name)
            if figures := paper.beside(entry.row.record if entry.row else None, skip=metrics):
                others.append(f"Published for {entry.name}: {figures}; {paper.standing}.")
    undefined = (
        f"{heading(name)} is undefined: {metric.reason.rstrip('.')}."
        for row in panel.rows
        for name, metric in row.record.metrics.items()
        if name in metrics and metric.mean is None and metric.reason
    )
    return [
        *(f"* Not comparable ({why}): {'; '.join(names)}." for why, names in starred.items()),
        *others,
        *undefined,
        *(f"Equal in every fold, so one model: {'; '.join(each)}." for each in _twins(panel)),
        *(f"{status}: {'; '.join(names)}. {why}" for (status, why), names in absent.items()),
    ]


def _twins(panel: Panel) -> list[list[str]]:
    """Gather the variants of a model that gave the very same figures."""
    names: dict[object, list[str]] = defaultdict(list)
    for name, row in panel.named:
        figures = (tuple(metric.folds) for metric in row.record.metrics.values())
        names[row.record.model.name, *figures].append(name)
    return [each for each in names.values() if len(each) > 1]


def _differences(section: Section, found: list[Difference]) -> PaperTable:
    blocks = []
    for title, in_panel in groupby(found, lambda each: _split(section, each.panel)):
        lines = []
        for entry, of_entry in groupby(in_panel, lambda each: each.entry):
            by_metric = {each.metric: each for each in of_entry}
            cells = (each for metric in TESTED for each in _tested(by_metric.get(metric)))
            lines.append(Line("run", entry.name, tuple(cells), entry))
        blocks.append(LineGroup(title if section.panels[1:] else "", tuple(lines)))
    note = (
        "Each run minus the baseline on the same folds, with the 95% interval of a paired "
        "bootstrap. That covers the choice of test links, not the luck of a model's random start. "
        "The p-values, but not the intervals, are corrected by Holm's method for the "
        f"{sum(bool(each.test) for each in found)} tests in this table."
    )
    return PaperTable(
        "differences",
        f"{unnumbered(section.title)}: differences from {found[0].baseline.name}.",
        "Model",
        tuple(Column(title) for metric in TESTED for title in (f"Δ {heading(metric)}", "p")),
        tuple(blocks),
        (note, SIGNIFICANT),
    )


def _tested(found: Difference | None) -> tuple[Cell, Cell]:
    if found is None:
        return Cell(cell(None)), Cell(cell(None))
    test = found.test
    spread = f"({_signed(test.low)}, {_signed(test.high)})" if test else ""
    return (
        Cell(_signed(found.value), spread),
        Cell(cell(p_value(test.p if test else None)), bold=found.real),
    )


def _signed(value: float) -> str:
    return f"{value:+.3f}" if round(value, 3) else "0.000"
