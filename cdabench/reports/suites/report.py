"""Finding the record of each run that a suite asks for, without loading any dataset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from cdabench.files import PathLike
from cdabench.lookup import resolve_name
from cdabench.models.contract import Model
from cdabench.protocols.registry import PROTOCOLS
from cdabench.reports.board import Row, Table, make_tables
from cdabench.reports.published import Claim, claim
from cdabench.runs.api import configure
from cdabench.runs.job import changed_params
from cdabench.runs.record import ModelPart, Record
from cdabench.runs.shipped import shipped_records
from cdabench.runs.store import read_records, records_folder
from cdabench.runs.suite_file import Grid, read_suite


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


@dataclass(frozen=True)
class _Split:
    """A split as a suite names it."""

    dataset: str
    protocol: str
    seed: int
    repeats: int
    test_dataset: str | None
    cutoff: int | None

    def made(self, record: Record) -> bool:
        split, given = record.split, record.split.options
        return (
            (split.protocol, split.seed, split.repeats) == (self.protocol, self.seed, self.repeats)
            and _same_source(given["dataset"], self.dataset)
            and _same_source(given.get("test_dataset", ""), self.test_dataset or "")
            and given.get("cutoff") == self.cutoff
            and "read_options" not in given
        )


def suite_report(
    suite: PathLike, *, official: bool = True, workspace: PathLike | None = None
) -> SuiteReport:
    """Gather the results of a suite file or a shipped suite. Nothing is loaded or trained.

    Each run comes from the workspace or else, if ``official``, from the suite's shipped records.
    Grids with one title make one section. Untitled grids show only if no grid has a title.
    """
    read = read_suite(suite)
    shipped = shipped_records(read.name) if official else []
    records = [*shipped, *read_records(records_folder(workspace))]
    ids = {record.id for record in shipped}
    titled = [grid for grid in read.grids if grid.title]
    by_title: dict[str, dict[_Split, list[Grid]]] = {}
    for grid in titled or read.grids:
        for split in _splits(grid):
            by_title.setdefault(grid.title or "Results", {}).setdefault(split, []).append(grid)
    sections = (
        Section(title, tuple(_panel(*each, records, ids) for each in splits.items()))
        for title, splits in by_title.items()
    )
    return SuiteReport(read.name, read.description, tuple(sections))


def _splits(grid: Grid) -> Iterator[_Split]:
    for dataset, name in product(grid.datasets, grid.protocols):
        protocol = resolve_name(name, PROTOCOLS, "protocol")
        second = grid.test_dataset if protocol == "external" else None
        cutoff = grid.cutoff if protocol == "temporal" else None
        yield _Split(dataset, protocol, grid.seed, grid.repeats, second, cutoff)


def _same_source(recorded: str, named: str) -> bool:
    """A file is recorded with the folder of the suite in front, as it was typed at the time."""
    wanted = Path(named.casefold()).parts
    return Path(recorded.casefold()).parts[-len(wanted) :] == wanted


def _label(model: Model, trials: int) -> str:
    trials = 0 if model.control else trials
    changed = changed_params(model, trials)
    return ModelPart(name=model.name, code="", changed=changed, trials=trials).label


def _models(grids: Sequence[Grid]) -> Iterator[tuple[Model, str, str | None]]:
    """Yield each run's model and label, and the suite's reason for leaving it out, if any."""
    for grid in grids:
        reasons = {name.casefold(): reason for name, reason in grid.left_out.items()}
        for params in grid.settings():
            for model in configure(grid.model_names(), params):
                yield model, _label(model, grid.trials), reasons.get(model.name)


def _defaults(models: Iterable[Model]) -> tuple[str, ...]:
    given: dict[str, dict[str, Any]] = {}
    for model in models:
        values = model.model_construct().model_dump(mode="json", include=model.model_fields_set)
        given.setdefault(model.name, {}).update(values)
    return tuple(ModelPart(name=k, code="", changed=v).label for k, v in given.items() if v)


def _panel(split: _Split, grids: list[Grid], records: list[Record], official: set[str]) -> Panel:
    models = list(_models(grids))
    wanted = {label: reason for _, label, reason in models}
    found = [r for r in records if split.made(r) and r.label in wanted and r.mistake is None]
    # Data or metrics may have changed between runs. The last run decides which ones are shown.
    comparable = [record for record in found if record.table == found[-1].table]
    table = make_tables(comparable, official=official)[0] if found else None
    published = {label: each for grid in grids for label, each in grid.published.items()}
    entries = [_entry(label, why, table, published.get(label)) for label, why in wanted.items()]
    entries += [
        Entry(label, "published only", None, None, claim(None, figures))
        for label, figures in published.items()
        if label not in wanted
    ]
    defaults = _defaults(model for model, _, _ in models)
    return Panel(split.dataset, split.protocol, table, tuple(entries), defaults)


def _entry(
    label: str, left_out: str | None, table: Table | None, figures: Mapping[str, float] | None
) -> Entry:
    for row in table.rows if table else ():
        if row.record.label == label:
            return Entry(label, "finished", None, row, claim(row.record, figures))
    for record in table.left_out if table else ():
        if record.label == label:
            return Entry(label, record.status, record.error, None, claim(record, figures))
    status, reason = ("skipped", left_out) if left_out else ("missing", None)
    return Entry(label, status, reason, None, claim(None, figures))
