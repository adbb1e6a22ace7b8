"""Finding the record of each run that a suite asks for, without loading any dataset."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cdabench.files import PathLike
from cdabench.models.contract import Model
from cdabench.protocols.options import SplitOptions
from cdabench.records.naming import told_apart
from cdabench.records.schema import ModelPart, Record
from cdabench.records.shipped import shipped_records
from cdabench.records.store import read_records, records_folder
from cdabench.reports.board import Row, Table, make_tables
from cdabench.reports.published import Claim, claim
from cdabench.signatures import public
from cdabench.suites.expansion import Planned, expand
from cdabench.suites.schema import read_suite


@dataclass(frozen=True)
class Entry:
    """A run of a grid. Without a ``row``, ``status`` and ``reason`` say what became of it."""

    label: str
    status: str
    reason: str | None
    row: Row | None
    published: Claim | None


@dataclass(frozen=True)
class Panel:
    """A section's runs on one split, in the suite's order.

    Attributes:
        table: ``None`` until one of the runs has a record.
        defaults: for each model, a label with the defaults of the parameters that the grids set.
    """

    dataset: str
    protocol: str
    table: Table | None
    entries: tuple[Entry, ...]
    defaults: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The dataset and the split."""
        return self.table.title if self.table else f"{self.dataset}, {self.protocol}"

    @property
    def rows(self) -> list[Row]:
        """The finished runs."""
        return [entry.row for entry in self.entries if entry.row]


@dataclass(frozen=True)
class Section:
    """The grids that share a title."""

    title: str
    panels: tuple[Panel, ...]


@dataclass(frozen=True)
class SuiteReport:
    """What ``render_leaderboard`` and ``write_leaderboard`` need to show a suite."""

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
    titled = any(grid.title for grid in read.grids)
    by_title: dict[str, dict[SplitOptions, list[Planned]]] = {}
    for each in (each for each in expand(read) if each.grid.title or not titled):
        by_title.setdefault(each.grid.title or "Results", {}).setdefault(each.options, []).append(
            each
        )
    sections = (
        Section(title, tuple(_panel(*each, records, ids) for each in splits.items()))
        for title, splits in by_title.items()
    )
    return SuiteReport(read.name, read.description, tuple(sections))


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


def _defaults(models: Iterable[Model]) -> tuple[str, ...]:
    given: dict[str, dict[str, Any]] = {}
    for model in models:
        values = model.model_construct().model_dump(mode="json", include=model.model_fields_set)
        given.setdefault(model.name, {}).update(values)
    return tuple(ModelPart(name=k, code="", changed=v).label for k, v in given.items() if v)


def _panel(
    options: SplitOptions, runs: list[Planned], records: list[Record], official: set[str]
) -> Panel:
    wanted = {each.label: each.left_out for each in runs}
    found = [
        r
        for r in records
        if r.model.plain_label in wanted and r.mistake is None and _made_by(options, r)
    ]
    # Data or metrics may have changed between runs. The last run decides which ones are shown.
    comparable = [record for record in found if record.table == found[-1].table]
    table = make_tables(comparable, official=official)[0] if found else None
    published = {label: each for run in runs for label, each in run.grid.published.items()}
    entries = [
        e
        for label, why in wanted.items()
        for e in _entries(label, why, table, published.get(label))
    ]
    entries += [
        Entry(label, "published only", None, None, claim(None, figures))
        for label, figures in published.items()
        if label not in wanted
    ]
    defaults = _defaults(each.model for each in runs)
    return Panel(options.dataset, options.protocol, table, tuple(entries), defaults)


def _entries(
    label: str, left_out: str | None, table: Table | None, figures: Mapping[str, float] | None
) -> list[Entry]:
    rows, others = (table.rows, table.left_out) if table else ((), ())
    found = [
        Entry(row.record.label, "finished", None, row, claim(row.record, figures))
        for row in rows
        if row.record.model.plain_label == label
    ]
    found += [
        Entry(label, r.status, r.error, None, claim(r, figures)) for r in others if r.label == label
    ]
    status = "skipped" if left_out else "missing"
    return found or [Entry(label, status, left_out, None, claim(None, figures))]
