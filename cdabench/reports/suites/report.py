"""Finding the record of each run that a suite asks for, without loading any dataset."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cdabench.files import PathLike
from cdabench.protocols.options import SplitOptions
from cdabench.records.naming import told_apart
from cdabench.records.schema import Record
from cdabench.records.store import read_records, records_folder, shipped_records
from cdabench.reports.board import Row, Table, make_tables
from cdabench.reports.published import Claim, claim
from cdabench.reports.suites.names import RunNames
from cdabench.suites.expansion import Planned, expand
from cdabench.suites.outline import Outline, outlines
from cdabench.suites.schema import Suite, read_suite
from cdabench.validation import public


@dataclass(frozen=True)
class Entry:
    """A run of a grid. Without a ``row``, ``status`` and ``reason`` say what became of it.

    ``label`` is its record's, and ``called`` what its section calls it instead.
    """

    label: str
    status: str
    reason: str | None
    row: Row | None
    published: Claim | None
    called: str = ""

    @property
    def name(self) -> str:
        """What tables and figures call it."""
        return self.called or self.label


@dataclass(frozen=True)
class Sweep:
    """The runs of one model over the values of the parameters ``axes``."""

    name: str
    axes: tuple[str, ...]
    points: list[tuple[tuple[Any, ...], Row]] = field(default_factory=list)


@dataclass(frozen=True)
class Panel:
    """A section's runs on one split, in the suite's order.

    Attributes:
        table: with the controls; ``None`` until there is a record.
        baseline: the label of the entry that the others are tested against.
    """

    dataset: str
    protocol: str
    table: Table | None
    entries: tuple[Entry, ...]
    baseline: str | None = None
    sweeps: tuple[Sweep, ...] = ()
    variations: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The dataset and the split."""
        if self.table:
            return self.table.title
        return ", ".join([self.dataset, self.protocol, *self.variations])

    @property
    def named(self) -> list[tuple[str, Row]]:
        """The finished runs, with their names."""
        return [(entry.name, entry.row) for entry in self.entries if entry.row]

    @property
    def rows(self) -> list[Row]:
        """The finished runs."""
        return [row for _, row in self.named]

    @property
    def controls(self) -> list[Row]:
        """The controls that the suite does not list itself."""
        listed = {entry.label for entry in self.entries}
        found = self.table.controls if self.table else ()
        return [row for row in found if row.record.label not in listed]

    @property
    def control_entries(self) -> list[Entry]:
        """The same as entries."""
        return [Entry(row.record.label, "finished", None, row, None) for row in self.controls]

    def best_controls(self, metrics: Collection[str]) -> list[Row]:
        """Return the controls that are the highest in any of these metrics."""
        if not (controls := self.controls):
            return []
        best = (max(controls, key=lambda row: row.record.mean(x) or 0) for x in metrics)
        return list({row.record.id: row for row in best}.values())


def in_common(panels: Sequence[Panel]) -> list[str]:
    """Return the parts of their titles that panels share, such as the dataset and the seed."""
    first, *others = (panel.title.split(", ") for panel in panels)
    return [part for part in first if all(part in each for each in others)]


@dataclass(frozen=True)
class Section:
    """The grids that share a title.

    Attributes:
        models: the names of the models that it runs.
        key: sentences that give the parameters behind the names of its runs.
        workspace: where the scores of its runs are, if they were kept.
    """

    title: str
    panels: tuple[Panel, ...]
    metrics: tuple[str, ...]
    figures: tuple[str, ...] | None
    models: tuple[str, ...]
    key: tuple[str, ...]
    workspace: PathLike | None

    @property
    def rows(self) -> list[Row]:
        """The finished runs of every split."""
        return [row for panel in self.panels for row in panel.rows]


@dataclass(frozen=True)
class SuiteReport:
    """What ``render_leaderboard``, ``write_leaderboard`` and ``write_paper`` show of a suite."""

    name: str
    description: str
    sections: tuple[Section, ...]


@public
def suite_report(
    suite: PathLike, *, official: bool = True, workspace: PathLike | None = None
) -> SuiteReport:
    """Gather the results of a suite file or a shipped suite. Nothing is loaded or trained.

    Each run comes from the workspace or else, if ``official``, from the suite's shipped records.
    Grids with one title make one section. Untitled grids show only if no grid has a title.
    """
    read = read_suite(suite)
    shipped = [*shipped_records(), *shipped_records(read.name)]
    ids = {record.id for record in shipped}
    named = told_apart([*shipped, *read_records(records_folder(workspace))], ids)
    records = named[len(shipped_records()) if official else len(shipped) :]
    return report_of(read, records, ids, workspace)


def report_of(
    suite: Suite, records: Sequence[Record], official: Collection[str], workspace: PathLike | None
) -> SuiteReport:
    """Report a suite from these records, which are told apart and have the newest last."""
    sections = []
    for outline in outlines(list(expand(suite))):
        names = RunNames(outline.runs)
        splits: dict[SplitOptions, list[Planned]] = {}
        for run in outline.runs:
            splits.setdefault(run.options, []).append(run)
        panels = [
            _panel(outline, runs, names, _table(runs, records, official))
            for runs in splits.values()
        ]
        about = outline.metrics, outline.figures, tuple(names.models), tuple(names.key())
        sections.append(Section(outline.title, _quoted_once(panels), *about, workspace))
    return SuiteReport(suite.name, suite.description, tuple(sections))


def _made_by(options: SplitOptions, record: Record) -> bool:
    """A file is recorded as it was typed, maybe from another folder."""
    wanted, found = dict(options), dict(record.split.options)
    for key in ("dataset", "test_dataset"):
        ours, theirs = (Path(each.pop(key) or "") for each in (wanted, found))
        if str(ours).casefold() != str(theirs).casefold() and not _same_file(ours, theirs):
            return False
    return wanted == found


def _same_file(ours: Path, theirs: Path) -> bool:
    if ours.is_file() and theirs.is_file():
        return ours.samefile(theirs)
    short, long = sorted((ours.parts, theirs.parts), key=len)
    return bool(theirs.suffix) and long[-len(short) :] == short


def _table(
    runs: list[Planned], records: Sequence[Record], official: Collection[str]
) -> Table | None:
    wanted = {run.label for run in runs}
    found = [
        record
        for record in records
        if (record.model.plain_label in wanted or record.model.control)
        and record.mistake is None
        and _made_by(runs[0].options, record)
    ]
    if not found:
        return None
    # Data or metrics may have changed between runs. The last run decides which ones are shown.
    last = ([each for each in found if each.model.plain_label in wanted] or found)[-1]
    found = [each for each in found if each.table == last.table]
    own = [each for each in found if each.status == "finished" and each.id not in official]
    # The runs of a model's earlier code would pass for variants.
    current = {(r.model.plain_label, r.model.kind, r.model.arguments): r.id for r in own}
    earlier = {each.id for each in own} - set(current.values())
    return make_tables([each for each in found if each.id not in earlier], official=official)[0]


def _panel(outline: Outline, runs: list[Planned], names: RunNames, table: Table | None) -> Panel:
    given = {label: each for run in runs for label, each in run.grid.published.items()}
    # A run that two grids share has one row, under the name of its variant if it is one.
    wanted = {run.label: run for run in reversed(runs)} | {r.label: r for r in runs if r.variant}
    entries, chosen = [], {}
    for label in dict.fromkeys(run.label for run in runs):
        run = wanted[label]
        found = _entries(run, names.of(run), table, given.get(label) or given.get(run.variant))
        entries += found
        chosen[label] = min(found, key=lambda each: (not each.row, each.row and each.row.official))
    entries += [
        Entry(label, "published only", None, None, claim(None, figures))
        for label, figures in given.items()
        if label not in wanted and label not in {run.variant for run in runs}
    ]
    options = runs[0].options
    return Panel(
        options.dataset,
        options.protocol,
        table,
        tuple(entries),
        chosen[outline.baseline].label if outline.baseline in chosen else None,
        _sweeps(runs, names, chosen),
        tuple(options.variations),
    )


def _entries(
    run: Planned, name: str, table: Table | None, figures: Mapping[str, float] | None
) -> list[Entry]:
    def paper(record: Record) -> Claim | None:
        # Among variants, what the model's paper reports would only be in the way.
        varied = run.variant or any(len(each) > 1 for each in run.grid.params.values())
        return claim(record, figures) if figures or not varied else None

    rows, others = (table.rows, table.left_out) if table else ((), ())
    found = [
        Entry(
            r.label, "finished", None, row, paper(r), ", ".join(filter(None, (name, r.model.mark)))
        )
        for row in rows
        if (r := row.record).model.plain_label == run.label
    ]
    found += [
        Entry(r.label, r.status, r.error, None, paper(r), name)
        for r in others
        if r.label == run.label
    ]
    status = "skipped" if run.left_out else "missing"
    return found or [Entry(run.label, status, run.left_out, None, claim(None, figures), name)]


def _sweeps(
    runs: list[Planned], names: RunNames, entries: Mapping[str, Entry]
) -> tuple[Sweep, ...]:
    """Two parameters of a grid make one sweep. Any further ones tell its sweeps apart."""
    sweeps: dict[tuple[str, tuple[str, ...]], Sweep] = {}
    for run in runs:
        axes = run.swept[:2]
        if axes and (row := entries[run.label].row):
            key = names.of(run, without=axes), axes
            point = tuple(run.settings[axis] for axis in axes)
            sweeps.setdefault(key, Sweep(*key)).points.append((point, row))
    return tuple(sweeps.values())


def _quoted_once(panels: list[Panel]) -> tuple[Panel, ...]:
    """Show a paper's figures under one split: on their own matrix, or else under the first."""

    def fit(entry: Entry) -> tuple[bool, bool]:
        own_matrix = bool(entry.row and entry.row.record.model.published_on_this_data)
        return bool(entry.published and not entry.published.obstacle), own_matrix

    quoting: dict[object, list[Entry]] = {}
    for entry in (each for panel in panels for each in panel.entries):
        if entry.published:
            quoting.setdefault((entry.label, *entry.published.metrics.items()), []).append(entry)
    kept = {id(max(each, key=fit)) for each in quoting.values()}
    return tuple(
        replace(
            panel,
            entries=tuple(
                each if id(each) in kept else replace(each, published=None)
                for each in panel.entries
                if id(each) in kept or each.status != "published only"
            ),
        )
        for panel in panels
    )
