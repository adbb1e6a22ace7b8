"""The tables of a section: its results beside the controls, and its paired differences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.schema import Record
from cdabench.reports import findings, provisos
from cdabench.reports.board import Row
from cdabench.reports.board_tables import measured
from cdabench.reports.labels import heading, p_value, unnumbered
from cdabench.reports.section_findings import section_verdict
from cdabench.reports.sections import (
    TESTED,
    Difference,
    Panel,
    Section,
    SuiteReport,
    in_common,
)
from cdabench.reports.table import Block, Cell, Column, Group, Heading, Line, Note, Table
from cdabench.reports.table_notes import cell_notes
from cdabench.stats import covers_seeds
from cdabench.text import cell, duration

_NAMES = Column("model", "Model")


def suite_blocks(report: SuiteReport, form: str) -> list[Block]:
    """Return each section's verdict and tables.

    In LaTeX the verdict ends a section's last float. In the other formats it comes first, and only
    the note on a star is ever repeated.
    """
    floats: list[Block] = []
    blocks: list[Block] = [Heading(f"Suite {report.name}", 1), report.description]
    noted: set[Note] = set()
    for section in report.sections:
        said = section_verdict(section)
        tables = section_tables(section)
        unsaid = [note for note in tables[-1].notes if note.text not in said]
        floats += [*tables[:-1], replace(tables[-1], notes=[*unsaid, *map(Note, said)])]
        blocks += [Heading(section.title, 2), " ".join(said)]
        for table in tables:
            new = [note for note in table.notes if note not in noted and note.text not in said]
            blocks.append(replace(table, notes=new))
            noted.update(note for note in table.notes if note.explains != "star")
    return floats if form == "latex" else blocks


def section_tables(section: Section) -> list[Table]:
    """Return a section's tables. Its results come with any gains by tuning, and differences."""
    tables = []
    if "results" in section.tables:
        if section.tuning_gains:
            tables.append(_tuning(section))
        tables.append(_results(section))
        if section.differences:
            tables.append(_differences(section))
    if "time" in section.tables:
        tables.append(_costs(section))
    return [*tables, *(study.table for study in section.studies)]


def _provisos(section: Section) -> list[Note]:
    return list(map(Note, provisos.provisos(row.record for row in section.rows)))


def _split_heading(section: Section, panel: Panel) -> str:
    """Say what sets a split apart from the others of its section, if there are others."""
    if len(section.panels) == 1:
        return ""
    shared = in_common(section.panels)
    return ", ".join(part for part in panel.title_parts if part not in shared) or "The usual split"


def _results(section: Section) -> Table:
    metrics = section.metrics
    notes = []
    if len(section.panels) == 1:
        (panel,) = section.panels
        runs, controls = _lines(panel, panel.controls, metrics, "")
        if sum(entry.is_run for entry in panel.entries) == 1:
            runs[:0] = (x for name, row in panel.named for x in _folds(name, row.record, metrics))
        groups = [Group("", runs), Group("Controls", controls)]
        if panel.board:
            notes.append(Note(findings.facts(panel.board)))
    else:
        groups = []
        for panel in section.panels:
            best = {row.label for row in panel.best_controls(metrics)}
            shown = [row for row in panel.controls if row.label in best]
            runs, controls = _lines(panel, shown, metrics, " (control)")
            groups.append(Group(_split_heading(section, panel), runs + controls))
        if any(panel.controls for panel in section.panels):
            notes.append(Note("Each split shows its highest controls."))
    notes[:0] = cell_notes(groups)
    notes += map(Note, section.key)
    notes += (note for panel in section.panels for note in _notes(panel, metrics))
    notes += _provisos(section)
    notes += map(Note, findings.caveats(section.rows))
    notes += (Note(x) for p in section.panels if p.board for x in findings.cautions(p.board))
    title = unnumbered(section.title)
    model = section.models if len(section.models) == 1 else ()
    about = ", ".join([*model, *in_common(section.panels)])
    return Table(
        title,
        "results",
        [_NAMES, *(Column(name, heading(name)) for name in metrics)],
        [group for group in groups if group.lines],
        caption=": ".join(filter(None, [title, about])) + ".",
        notes=list(dict.fromkeys(notes)),
    )


def _lines(
    panel: Panel, controls: Sequence[Row], metrics: Sequence[str], control_suffix: str
) -> tuple[list[Line], list[Line]]:
    """Return the lines of a panel's entries, and those of the ``controls``."""
    rivals = [*panel.rows, *controls]

    def cells(name: str, row: Row) -> tuple[Cell, ...]:
        return Cell(name), *(measured(row, metric, rivals) for metric in metrics)

    lines = []
    for entry in panel.entries:
        row = entry.row
        if row and entry.label == panel.baseline and len(panel.entries) > 1:
            lines.append(Line(cells(f"{entry.name} (baseline)", row), "baseline", row.record))
        elif row:
            lines.append(Line(cells(entry.name, row), "run", row.record))
        elif entry.is_run:
            name = Cell(f"{entry.name} ({entry.status})")
            lines.append(Line((name, *(Cell() for _ in metrics)), "absent"))
        if (paper := entry.published) and paper.metrics.keys() & set(metrics):
            name = Cell(f"{entry.name}, published{'*' if paper.obstacle else ''}")
            quoted = (Cell(cell(paper.metrics.get(metric, ""))) for metric in metrics)
            lines.append(Line((name, *quoted), "paper"))
    return lines, [Line(cells(x.label + control_suffix, x), "control", x.record) for x in controls]


def _folds(name: str, record: Record, metrics: Sequence[str]) -> list[Line]:
    columns = [record.metrics[x].folds if x in record.metrics else [] for x in metrics]
    # A pooled protocol has one value for each repeat, and a single value is the mean.
    if set(map(len, columns)) != {len(record.folds)} or len(record.folds) == 1:
        return []
    return [
        Line((Cell(f"{name}, fold {number}"), *(Cell(cell(value)) for value in values)), "fold")
        for number, values in enumerate(zip(*columns, strict=True), start=1)
    ]


def _notes(panel: Panel, metrics: tuple[str, ...]) -> Iterator[Note]:
    """Explain each star, dash and absent run, and give published figures that have no column."""
    starred = defaultdict(list)
    absent = defaultdict(list)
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
                others.append(Note(f"Published for {entry.name}: {figures}; {paper.standing}."))
    for why, names in starred.items():
        yield Note(f"* Not comparable ({why}): {'; '.join(names)}.", "star")
    yield from others
    yield from (
        Note(f"{heading(name)} is undefined: {metric.reason.rstrip('.')}.")
        for row in panel.rows
        for name, metric in row.record.metrics.items()
        if name in metrics and metric.mean is None and metric.reason
    )
    for names in _equal_variants(panel):
        yield Note(f"Equal in every fold, so one model: {'; '.join(names)}.")
    for (status, why), names in absent.items():
        yield Note(f"{status}: {'; '.join(names)}. {why}")


def _equal_variants(panel: Panel) -> list[list[str]]:
    """Gather the variants of a model that gave the very same figures."""
    groups = defaultdict(list)
    for name, row in panel.named:
        figures = (tuple(metric.folds) for metric in row.record.metrics.values())
        groups[row.record.model.name, *figures].append(name)
    return [names for names in groups.values() if len(names) > 1]


def _differences(section: Section) -> Table:
    found = section.differences
    groups = []
    for panel, in_panel in groupby(found, lambda gap: gap.panel):
        lines = []
        for entry, of_entry in groupby(in_panel, lambda gap: gap.entry):
            gaps = {gap.metric: gap for gap in of_entry}
            cells = (x for metric in TESTED for x in _tested(gaps.get(metric)))
            lines.append(Line((Cell(entry.name), *cells), "run", entry.row and entry.row.record))
        groups.append(Group(_split_heading(section, panel), lines))
    columns = [_NAMES]
    for metric in TESTED:
        columns += [Column("difference", f"Δ {heading(metric)}"), Column("difference_p", "p")]
    luck = ", not the luck of a model's random start"
    if all(covers_seeds(row.record) for row in section.rows):
        luck = " and the luck of a model's random start"
    note = (
        "Each run minus the baseline on the same folds, with the 95% interval of a paired "
        f"bootstrap. That covers the choice of test links{luck}. The p-values, but not the "
        "intervals, are corrected by Holm's method for the "
        f"{sum(bool(gap.test) for gap in found)} tests in this table."
    )
    title = unnumbered(section.title)
    caption = f"{title}: differences from {found[0].baseline.name}."
    notes = [Note(note), *_bold_p(found), *_provisos(section)]
    return Table(title, "differences", columns, groups, caption=caption, notes=notes)


def _tuning(section: Section) -> Table:
    groups = []
    for panel, gaps in groupby(section.tuning_gains, lambda gap: gap.panel):
        lines = []
        for gap in gaps:
            default, tuned = gap.baseline.row, gap.entry.row
            if default and tuned:
                record = tuned.record
                seconds = sum(fold.cpu_seconds or 0 for fold in record.folds)
                spent = duration(seconds) + (" on a GPU" if record.device == "cuda" else "")
                budget = Cell(str(record.model.trials)), Cell(spent)
                figures = (measured(row, RANKING_METRIC, ()) for row in (default, tuned))
                cells = Cell(gap.baseline.name), *budget, *figures, *_tested(gap)
                lines.append(Line(cells, "run", record))
        groups.append(Group(_split_heading(section, panel), lines))
    headings = {"trials": "Trials", "time": "Time", "default": "Default", "tuned": "Tuned"}
    headings |= {"difference": "Gain", "difference_p": "p"}
    note = (
        "Each fold is tuned on its own validation links. Time is the CPU time of all trials and "
        "folds. The p-values are corrected by Holm's method."
    )
    title = unnumbered(section.title)
    return Table(
        title,
        "tuning",
        [_NAMES, *(Column(*item) for item in headings.items())],
        groups,
        caption=f"{title}: matched AUC with default and with tuned parameters.",
        notes=[Note(note), *_bold_p(section.tuning_gains), *_provisos(section)],
    )


def _costs(section: Section) -> Table:
    official = any(row.official for row in section.rows)
    headings = {"time": "CPU time", "elapsed": "Elapsed time", "memory": "Peak memory (MB)"}
    headings["device"] = "Device"
    note = "The median over the folds. A fit includes scoring every pair, and any tuning."
    if official:
        headings["source"] = "Source"
        note += " Official records were timed on another machine, so compare them only roughly."
    groups = []
    for panel in section.panels:
        lines = []
        for name, row in panel.named:
            record = row.record
            memory = record.cost("peak_mb")
            texts = [name, duration(record.cost("cpu_seconds")), duration(record.cost("seconds"))]
            texts += [cell(memory and round(memory)), "GPU" if record.device == "cuda" else "CPU"]
            if official:
                texts.append("official record" if row.official else "own run")
            lines.append(Line(tuple(map(Cell, texts)), "run", record))
        groups.append(Group(_split_heading(section, panel), lines))
    title = unnumbered(section.title)
    return Table(
        title,
        "time",
        [_NAMES, *(Column(*item) for item in headings.items())],
        [group for group in groups if group.lines],
        caption=f"{title}: time and memory of one fit.",
        notes=[Note(note)],
    )


def _bold_p(gaps: Sequence[Difference]) -> list[Note]:
    if any(gap.significant for gap in gaps):
        return [Note("A p-value below 0.05 is in bold.", "bold")]
    return []


def _tested(gap: Difference | None) -> tuple[Cell, Cell]:
    if gap is None or gap.test is None:
        return Cell(_signed(gap.value) if gap else cell(None)), Cell(cell(None))
    ends = (_signed(gap.test.low), _signed(gap.test.high))
    return Cell(_signed(gap.value), interval=ends), Cell(p_value(gap.test.p), bold=gap.significant)


def _signed(value: float) -> str:
    return f"{value:+.3f}" if round(value, 3) else "0.000"
