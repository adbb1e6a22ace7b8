"""The pages of a site, and the ways from one to another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from cdabench.files import PathLike
from cdabench.importing.registry import dataset_sources, source_with
from cdabench.protocols.options import DEFAULT_SEED
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.schema import ModelPart, Record
from cdabench.reports.audits import StoredAudit, stored_audits
from cdabench.reports.board import Row, Table
from cdabench.reports.headings import slug
from cdabench.reports.published import claim
from cdabench.reports.site.glossary import PAGE
from cdabench.reports.site.subjects import DatasetPage, ModelPage, identity, model_name

if TYPE_CHECKING:
    from cdabench.reports.suites.report import SuiteReport

INDEX = "index"
SKILL_PROTOCOLS = ("by-study", "temporal")
_ORDER = tuple(dict.fromkeys((*SKILL_PROTOCOLS, *PROTOCOLS)))


@dataclass(frozen=True, eq=False)
class Board:
    """A table and its page. ``name`` tells it from the other tables of its protocol."""

    table: Table
    name: str
    slug: str

    @property
    def protocol(self) -> str:
        """How its links were split."""
        return self.table.split.protocol

    @property
    def title(self) -> str:
        """Its name on other pages."""
        return f"{self.name} under {self.protocol}"

    @property
    def is_usual(self) -> bool:
        """Whether it has real data, the protocol's usual folds and today's metrics."""
        return not (self.table.dataset.synthetic or self.table.marks)

    @cached_property
    def records(self) -> list[Record]:
        """Its runs, finished or not."""
        return records_of(self.table)

    def row(self, label: str) -> Row | None:
        """The finished run with this label."""
        return next((row for row in self.table.rows if row.record.label == label), None)

    def left_out(self, label: str) -> Record | None:
        """The failed or skipped run with this label."""
        return next((record for record in self.table.left_out if record.label == label), None)


@dataclass(frozen=True, eq=False)
class SuitePage:
    """The report of a suite, with all of its runs."""

    report: SuiteReport
    slug: str
    records: list[Record]


class Result(NamedTuple):
    """What became of a model on a board: no run, a run that did not finish, or a row."""

    board: Board
    record: Record | None = None
    row: Row | None = None


def records_of(table: Table) -> list[Record]:
    """Return a table's runs, finished or not."""
    return [*(row.record for row in table.rows), *table.left_out]


class Contents:
    """Every page but the fixed ones. A lone suite, without boards, is the first page."""

    def __init__(
        self,
        tables: Sequence[Table],
        reports: Sequence[SuiteReport] = (),
        audited: Sequence[Record] = (),
        workspace: PathLike | None = None,
    ) -> None:
        self._slugs = {INDEX, PAGE, "boards", "models", "results", "content"}
        self.boards = sorted(self._boards(tables), key=_place)
        self.suites = [
            SuitePage(each, self.slug(f"suite {each.name}") if tables else INDEX, _runs(each))
            for each in reports
        ]
        self.models: dict[str, ModelPage] = {}
        self.datasets: dict[str, DatasetPage] = {}
        sources = dataset_sources(workspace)
        pages: list[Board | SuitePage] = [*self.boards, *self.suites]
        runs = (record for each in pages for record in each.records)
        for record in sorted(runs, key=_typical_first):
            if (name := model_name(record.model)) not in self.models:
                self.models[name] = ModelPage(name, self.slug(f"model {name}"), record.model)
            if (data := record.dataset).name not in self.datasets:
                page = self.slug(f"dataset {data.name}")
                self.datasets[data.name] = DatasetPage(
                    page, data, source_with(data.name, data.counts, sources)
                )
        self.audits = [each for each in stored_audits(audited) if self._shows(each.safe.model)]

    def _shows(self, part: ModelPart) -> bool:
        """Whether this very model has a page, and not just one of its name."""
        page = self.models.get(model_name(part))
        return page is not None and identity(page.part) == identity(part)

    def slug(self, text: str) -> str:
        """Turn any text into a name, new to this site, that is safe in paths and addresses."""
        base = slug(text) or "page"
        numbered = (f"{base}-{number}" if number > 1 else base for number in count(1))
        new = next(name for name in numbered if name not in self._slugs)
        self._slugs.add(new)
        return new

    def _boards(self, tables: Sequence[Table]) -> Iterable[Board]:
        seen = Counter[tuple[str, str]]()
        for table in tables:
            name, protocol = _name(table), table.split.protocol
            seen[name, protocol] += 1
            name += f", table {seen[name, protocol]}" * (seen[name, protocol] > 1)
            yield Board(table, name, self.slug(f"{protocol} {name}"))

    @property
    def by_protocol(self) -> dict[str, list[Board]]:
        """The boards of each protocol, those that claims of skill rest on first."""
        found: dict[str, list[Board]] = {}
        for board in self.boards:
            found.setdefault(board.protocol, []).append(board)
        return found

    def model(self, record: Record) -> ModelPage:
        """The page of a run's model."""
        return self.models[model_name(record.model)]

    def caveats(self, records: Iterable[Record]) -> list[str]:
        """What must be said wherever these runs are shown."""
        return list(dict.fromkeys(filter(None, (self.model(each).caveat for each in records))))

    def with_caveats(self, sentences: Sequence[str], table: Table) -> list[str]:
        """Add the caveats of the models that a table's sentences name, unless they are there."""
        text = " ".join(sentences)
        named = (row.record for row in table.models if row.record.label in text)
        return list(dict.fromkeys([*sentences, *self.caveats(named)]))

    def runs(self, model: ModelPage, records: Iterable[Record]) -> list[Record]:
        """Those of ``records`` that are of this model."""
        return [each for each in records if self.model(each) is model]

    def results(self, model: ModelPage) -> list[Result]:
        """A model's runs on every board, with a gap for each board that has none."""
        found = []
        for board in self.boards:
            rows = {row.record.id: row for row in board.table.rows}
            runs = self.runs(model, board.records)
            found += [Result(board, each, rows.get(each.id)) for each in runs] or [Result(board)]
        return found if any(each.record for each in found) else []

    def suites_of(self, model: ModelPage) -> list[SuitePage]:
        """The suites that ran a model."""
        return [each for each in self.suites if self.runs(model, each.records)]

    def suites_on(self, dataset: DatasetPage) -> list[SuitePage]:
        """The suites that used a dataset."""
        name = dataset.part.name
        return [each for each in self.suites if any(r.dataset.name == name for r in each.records)]

    def not_run(self, board: Board) -> list[ModelPage]:
        """The models that other boards have, and this one lacks."""
        names = {model_name(r.model) for each in self.boards for r in each.records}
        names -= {model_name(record.model) for record in board.records}
        return [self.models[name] for name in sorted(names) if not self.models[name].part.control]

    def audits_of(self, model: ModelPage) -> list[StoredAudit]:
        """The audits of a model."""
        return [each for each in self.audits if self.model(each.safe) is model]

    @cached_property
    def papers_first(self) -> list[Board]:
        """The boards, from the most like the papers' own experiments to the least."""

        def likeness(board: Board) -> tuple[int, ...]:
            claims = [paper for row in board.table.rows if (paper := claim(row.record))]
            same = sum(not paper.obstacle for paper in claims)
            return board.protocol == "5fold", board.is_usual, same, len(claims)

        return sorted(self.boards, key=likeness, reverse=True)

    def nearest_to_paper(self, model: ModelPage) -> tuple[Board, Record] | None:
        """The run that is most like the one in the model's paper, if that reports figures."""
        found = [
            (board, record)
            for board in self.papers_first
            for record in self.runs(model, (row.record for row in board.table.rows))
            if claim(record)
        ]

        def likeness(each: tuple[Board, Record]) -> tuple[bool, bool]:
            return each[0].protocol == "5fold", each[1].model.published_on_this_data

        return max(found, key=likeness, default=None)


def _runs(report: SuiteReport) -> list[Record]:
    panels = (panel for section in report.sections for panel in section.panels)
    return [record for panel in panels if panel.table for record in records_of(panel.table)]


def _typical_first(record: Record) -> tuple[bool, int, bool]:
    return bool(record.model.changed), -record.metrics_version, record.status != "finished"


def _place(board: Board) -> tuple[int, int]:
    known = board.protocol in _ORDER
    return _ORDER.index(board.protocol) if known else len(_ORDER), -board.table.metrics_version


def _name(table: Table) -> str:
    """The dataset, with whatever sets the table apart from its usual one."""
    split = table.split
    usual = PROTOCOLS[split.protocol].repeats if split.protocol in PROTOCOLS else 1
    marks = ["synthetic"] * table.dataset.synthetic
    marks += [f"seed {split.seed}"] * (split.seed != DEFAULT_SEED)
    marks += [f"{split.repeats} repeat{'s' * (split.repeats > 1)}"] * (split.repeats != usual)
    marks += [f"from {split.options.cutoff}"] * bool(split.options.cutoff)
    marks += [f"tested on {split.options.test_dataset}"] * bool(split.options.test_dataset)
    marks += table.marks
    return table.dataset.name + (f" ({', '.join(marks)})" if marks else "")
