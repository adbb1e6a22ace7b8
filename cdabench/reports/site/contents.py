"""The pages of a site, and the ways from one to another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cdabench.files import PathLike
from cdabench.importing.registry import dataset_sources, source_with
from cdabench.importing.sources import DatasetSource
from cdabench.model_files.catalogue import describe_model
from cdabench.models.contract import Model
from cdabench.models.registry import registered_models
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.naming import model_identity
from cdabench.records.schema import DatasetPart, ModelPart, Record
from cdabench.records.store import accepted_submissions
from cdabench.records.submissions import SubmissionManifest
from cdabench.reports.audits import StoredAudit, stored_audits
from cdabench.reports.board import Board, Row
from cdabench.reports.labels import UniqueNames
from cdabench.reports.provisos import current_first
from cdabench.reports.published import claim
from cdabench.reports.sections import SuiteReport

INDEX = "index"
SKILL_PROTOCOLS = ("by-study", "temporal")
_ORDER = {name: at for at, name in enumerate(dict.fromkeys((*SKILL_PROTOCOLS, *PROTOCOLS)))}


@dataclass(frozen=True, kw_only=True)
class BoardPage(Board):
    """A board with its page. ``name`` tells it from the other boards of its protocol."""

    name: str
    slug: str

    @property
    def protocol(self) -> str:
        """How its links were split."""
        return self.split.protocol


@dataclass(frozen=True, eq=False)
class SuitePage:
    """The report of a suite, with its page."""

    report: SuiteReport
    slug: str

    @cached_property
    def records(self) -> list[Record]:
        """All of its runs."""
        panels = (panel for section in self.report.sections for panel in section.panels)
        return [record for panel in panels if panel.board for record in panel.board.records]


@dataclass(frozen=True)
class ModelPage:
    """A model, with ``part`` from one of its runs, and its manifest if it was submitted."""

    name: str
    slug: str
    part: ModelPart
    submission: SubmissionManifest | None = None

    @cached_property
    def _installed(self) -> type[Model] | None:
        """Its class, if any version of that is installed. A record never makes a file run."""
        kind = registered_models().get(self.part.name)
        same = kind and self.part.kind in ("", f"{kind.__module__}.{kind.__qualname__}")
        return kind if same else None

    @cached_property
    def about(self) -> dict[str, Any] | None:
        """What the installed class says of itself, unless other code ran or may have."""
        if self.submission or self.name != self.part.name or not self._installed:
            return None
        return describe_model(self._installed)

    @property
    def summary(self) -> str:
        """Its method in one line, if that is known."""
        if self.submission:
            return self.submission.summary
        return self.about["summary"] if self.about else ""

    @property
    def caveat(self) -> str:
        """What to say beside every claim for it. Older records do not hold that."""
        return self.part.caveat or (self._installed.caveat if self._installed else "")


@dataclass(frozen=True)
class DatasetPage:
    """A dataset, with its ``source`` if it is a registered one and not a file of that name."""

    slug: str
    part: DatasetPart
    source: DatasetSource | None


class Result(NamedTuple):
    """What became of a model on a board: no run, a run that did not finish, or a row."""

    board: BoardPage
    record: Record | None = None
    row: Row | None = None


class Contents:
    """Every page but the fixed ones. A lone suite, without boards, is the first page."""

    def __init__(
        self,
        boards: Sequence[Board],
        reports: Sequence[SuiteReport] = (),
        audited: Sequence[Record] = (),
        workspace: PathLike | None = None,
    ) -> None:
        self.slugs = UniqueNames([INDEX, "glossary", "boards", "models", "results", "content"])
        self.boards = sorted(self._pages(boards), key=_place)
        self.suites = [
            SuitePage(report, self.slugs.new(f"suite {report.name}") if boards else INDEX)
            for report in reports
        ]
        self.models: dict[str, ModelPage] = {}
        self.datasets: dict[str, DatasetPage] = {}
        sources = dataset_sources(workspace)
        manifests = {name: found.manifest for name, found in accepted_submissions().items()}
        pages: list[BoardPage | SuitePage] = [*self.boards, *self.suites]
        self.records = [run for page in pages for run in page.records]
        for record in sorted(self.records, key=_typical_first):
            if (name := _model_name(record.model)) not in self.models:
                slug = self.slugs.new(f"model {name}")
                manifest = manifests.get(name) if record.model.submitted else None
                self.models[name] = ModelPage(name, slug, record.model, manifest)
            if (data := record.dataset).name not in self.datasets:
                slug = self.slugs.new(f"dataset {data.name}")
                source = source_with(data.name, data.counts, sources)
                self.datasets[data.name] = DatasetPage(slug, data, source)
        self.audits = [audit for audit in stored_audits(audited) if self._shows(audit.safe.model)]
        self.records += [audit.safe for audit in self.audits]

    def _shows(self, part: ModelPart) -> bool:
        """Whether this very model has a page, and not just one of its name."""
        page = self.models.get(_model_name(part))
        return page is not None and model_identity(page.part) == model_identity(part)

    def _pages(self, boards: Sequence[Board]) -> Iterable[BoardPage]:
        seen = Counter[tuple[str, str]]()
        for board in boards:
            key = (board.split.protocol, board.short_title)
            seen[key] += 1
            name = (
                board.short_title if seen[key] == 1 else f"{board.short_title}, table {seen[key]}"
            )
            slug = self.slugs.new(f"{board.split.protocol} {name}")
            yield BoardPage(**vars(board), name=name, slug=slug)

    @property
    def ranked(self) -> list[BoardPage]:
        """The boards of circRNAs."""
        return [board for board in self.boards if not board.dataset.is_reference]

    @property
    def reference(self) -> list[BoardPage]:
        """The boards of other kinds of RNA, which stand apart."""
        return [board for board in self.boards if board.dataset.is_reference]

    @property
    def by_protocol(self) -> dict[str, list[BoardPage]]:
        """The circRNA boards of each protocol, those that claims of skill rest on first."""
        found = defaultdict(list)
        for board in self.ranked:
            found[board.protocol].append(board)
        return found

    def model(self, record: Record) -> ModelPage:
        """The page of a run's model."""
        return self.models[_model_name(record.model)]

    def caveats(self, records: Iterable[Record]) -> list[str]:
        """What must be said wherever these runs are shown."""
        return list(dict.fromkeys(filter(None, (self.model(run).caveat for run in records))))

    def with_caveats(self, sentences: Sequence[str], board: Board) -> list[str]:
        """Add the caveats of all of a board's models to sentences about it, each only once."""
        return list(dict.fromkeys([*sentences, *self.caveats(row.record for row in board.models)]))

    def runs(self, model: ModelPage, records: Iterable[Record]) -> list[Record]:
        """Those of ``records`` that are of this model."""
        return [record for record in records if self.model(record) is model]

    def results(self, model: ModelPage) -> list[Result]:
        """A model's runs on every board, with a gap for each board that has none."""
        found = []
        for board in self.boards:
            rows = {row.record.id: row for row in board.rows}
            runs = self.runs(model, board.records)
            found += [Result(board, run, rows.get(run.id)) for run in runs] or [Result(board)]
        return found if any(result.record for result in found) else []

    def suites_of(self, model: ModelPage) -> list[SuitePage]:
        """The suites that ran a model."""
        return [suite for suite in self.suites if self.runs(model, suite.records)]

    def suites_on(self, dataset: DatasetPage) -> list[SuitePage]:
        """The suites that used a dataset."""
        name = dataset.part.name
        return [
            suite for suite in self.suites if any(r.dataset.name == name for r in suite.records)
        ]

    def not_run(self, board: Board) -> list[ModelPage]:
        """The models that other boards have, and this one lacks."""
        names = {_model_name(r.model) for page in self.boards for r in page.records}
        names -= {_model_name(record.model) for record in board.records}
        return [self.models[name] for name in sorted(names) if not self.models[name].part.control]

    def audits_of(self, model: ModelPage) -> list[StoredAudit]:
        """The audits of a model."""
        return [audit for audit in self.audits if self.model(audit.safe) is model]

    @cached_property
    def papers_first(self) -> list[BoardPage]:
        """The boards, from the most like the papers' own experiments to the least."""

        def likeness(board: BoardPage) -> tuple[int, ...]:
            claims = [paper for row in board.rows if (paper := claim(row.record))]
            same = sum(not paper.obstacle for paper in claims)
            is_current = bool(claims) and not board.is_outdated
            return board.protocol == "5fold", board.is_usual, is_current, same, len(claims)

        return sorted(self.ranked, key=likeness, reverse=True)

    def nearest_to_paper(self, model: ModelPage) -> tuple[BoardPage, Record] | None:
        """The run that is most like the one in the model's paper, if that reports figures."""
        found = [
            (board, record)
            for board in self.papers_first
            for record in self.runs(model, (row.record for row in board.models + board.controls))
            if claim(record)
        ]

        def likeness(pair: tuple[BoardPage, Record]) -> tuple[bool, bool]:
            return pair[0].protocol == "5fold", pair[1].model.published_on_this_data

        return max(found, key=likeness, default=None)


def _model_name(part: ModelPart) -> str:
    """Name the model of a run. Variants share the name; other code under one name does not."""
    if part.elsewhere:
        return f"{part.name} [elsewhere]"
    return f"{part.name} [{part.mark}]" if part.other_code else part.name


def _typical_first(record: Record) -> tuple[bool, bool, int, bool]:
    model = record.model
    unfinished = record.status != "finished"
    return not model.submitted, bool(model.changed), -record.metrics_version, unfinished


def _place(board: BoardPage) -> tuple[bool, tuple[bool, int], int]:
    protocol = _ORDER.get(board.protocol, len(_ORDER))
    return board.dataset.is_reference, current_first(board.metrics_version), protocol
