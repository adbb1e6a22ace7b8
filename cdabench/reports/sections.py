"""The report of a suite as data: sections of panels of entries, and their paired differences."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import Any, Literal

from cdabench.files import PathLike
from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.schema import ModelPart, Status
from cdabench.reports.board import Board, Row
from cdabench.reports.published import Claim
from cdabench.reports.table import Table
from cdabench.stats import ALPHA, Estimate, holm, paired

TESTED = (RANKING_METRIC, "auc")
"""The metrics in which runs are tested against a baseline."""


@dataclass(frozen=True)
class Entry:
    """A run of a grid. Without a ``row``, ``status`` and ``reason`` say what became of it.

    ``label`` is its record's, and ``name`` is what the section's tables and figures call it.
    """

    label: str
    name: str
    status: Status | Literal["missing", "published only"]
    reason: str | None = None
    row: Row | None = None
    published: Claim | None = None

    @property
    def is_run(self) -> bool:
        """Whether the suite runs it, and does not only quote a paper's figures."""
        return self.status != "published only"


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
        board: with the controls; ``None`` until there is a record.
        baseline: the label of the entry that the others are tested against.
    """

    dataset: str
    protocol: str
    board: Board | None
    entries: tuple[Entry, ...]
    baseline: str | None = None
    sweeps: tuple[Sweep, ...] = ()
    variations: tuple[str, ...] = ()

    @property
    def title_parts(self) -> list[str]:
        """The dataset, and what describes the split."""
        if self.board:
            return self.board.title_parts
        return [self.dataset, self.protocol, *self.variations]

    @property
    def title(self) -> str:
        """The same as one line."""
        return ", ".join(self.title_parts)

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
        return [row for row in self.board.controls if row.label not in listed] if self.board else []

    def best_controls(self, metrics: Collection[str]) -> list[Row]:
        """Return the controls that are the highest in any of these metrics."""
        if not (controls := self.controls):
            return []
        best = (max(controls, key=lambda row: row.record.mean(name) or 0) for name in metrics)
        return list({row.record.id: row for row in best}.values())


def in_common(panels: Sequence[Panel]) -> list[str]:
    """Return the parts of their titles that panels share, such as the dataset and the seed."""
    return [part for part in panels[0].title_parts if all(part in x.title_parts for x in panels)]


@dataclass(frozen=True)
class Difference:
    """An entry minus the baseline in one metric. ``test`` is ``None`` if test links are too few."""

    panel: Panel
    baseline: Entry
    entry: Entry
    metric: str
    value: float
    test: Estimate | None

    @property
    def significant(self) -> bool:
        """Whether the test tells the two apart."""
        return self.test is not None and self.test.p < ALPHA


@dataclass(frozen=True)
class Study:
    """An audit or a case study: its table, what it shows, and the ``databases`` that it read."""

    table: Table
    finding: str
    databases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Section:
    """The grids that share a title.

    Attributes:
        models: the names of the models that it runs.
        key: sentences that give the parameters behind the names of its runs.
        workspace: where the scores of its runs are, if they were kept.
        tables: the kinds of table that the suite asks for.
        studies: its audits and case studies, which only a suite that writes a paper makes.
    """

    title: str
    panels: tuple[Panel, ...]
    metrics: tuple[str, ...]
    figures: tuple[str, ...] | None
    models: tuple[str, ...]
    key: tuple[str, ...]
    workspace: PathLike | None
    tables: tuple[str, ...] = ("results",)
    studies: tuple[Study, ...] = ()

    @property
    def rows(self) -> list[Row]:
        """The finished runs of every split."""
        return [row for panel in self.panels for row in panel.rows]

    @cached_property
    def differences(self) -> list[Difference]:
        """Each ranked run against the baseline, with p-values corrected for all these tests."""
        return _corrected(
            gap
            for panel, baseline, entry in self._pairs()
            if baseline.label == panel.baseline
            for gap in _differences(panel, baseline, entry, TESTED)
        )

    @cached_property
    def tuning_gains(self) -> list[Difference]:
        """Each tuned run against the same model without tuning, corrected in the same way."""
        return _corrected(
            gap
            for panel, default, entry in self._pairs()
            if default.row and entry.row
            if _is_tuned(entry.row.record.model, default.row.record.model)
            for gap in _differences(panel, default, entry, [RANKING_METRIC])
        )

    def _pairs(self) -> Iterator[tuple[Panel, Entry, Entry]]:
        for panel in self.panels:
            for first, second in permutations(panel.entries, 2):
                yield panel, first, second


def _is_tuned(model: ModelPart, default: ModelPart) -> bool:
    untuned = model.model_copy(update={"trials": 0})
    return bool(model.trials) and untuned.label == default.label


def _corrected(gaps: Iterable[Difference]) -> list[Difference]:
    found = list(gaps)
    corrected = iter(holm([gap.test.p for gap in found if gap.test]))
    return [
        replace(gap, test=replace(gap.test, p=next(corrected))) if gap.test else gap
        for gap in found
    ]


def _differences(
    panel: Panel, baseline: Entry, entry: Entry, metrics: Sequence[str]
) -> Iterator[Difference]:
    if baseline.row is None or entry.row is None:
        return
    base, record = baseline.row.record, entry.row.record
    if base.model.allowed_inputs or record.model.allowed_inputs:
        return
    for metric in metrics:
        mean, other = record.mean(metric), base.mean(metric)
        if mean is not None and other is not None:
            test = paired(record, base, metric)
            yield Difference(panel, baseline, entry, metric, mean - other, test)


@dataclass(frozen=True)
class SuiteReport:
    """What ``render_leaderboard``, ``write_leaderboard`` and ``write_paper`` show of a suite.

    ``citations`` holds what each of its models declares, by the model's name.
    """

    name: str
    description: str
    sections: tuple[Section, ...]
    citations: Mapping[str, str] = field(default_factory=dict)
