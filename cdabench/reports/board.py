"""From records to ranked boards. Only runs with the same data, split and metrics share one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

from cdabench.metrics.evaluation import NO_CEILING
from cdabench.metrics.values import RANKING_METRIC
from cdabench.protocols.options import DEFAULT_SEED
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.schema import DatasetPart, Record, SplitPart
from cdabench.reports.power import Power, board_power
from cdabench.reports.provisos import current_first, is_outdated, marked, qualified, version_marks
from cdabench.stats import ALPHA, CHANCE, Estimate, estimate, holm, paired, tiers

ABOVE = "above chance"
BELOW = "below chance"
LIKE_CHANCE = "not shown"
SUBMITTED = "submitted"


@dataclass(frozen=True)
class Row:
    """A finished run, with the statistics of its ``matched_auc``.

    Attributes:
        rank: ``None`` for a control, with a refused input, and if the sorting metric is undefined.
        p_chance, p_leader: p-values against 0.5 and against the board's leader, corrected.
        official: whether the record shipped with the package.
        tier: a tier's models are not significantly worse than its best. ``None`` for a control.
        unbeaten: the controls that a model above chance is not shown to beat.
        beats_controls: whether it beats chance and every control, of which there is at least one.
    """

    record: Record
    rank: int | None
    estimate: Estimate | None
    p_chance: float | None
    p_leader: float | None
    official: bool
    tier: int | None = None
    unbeaten: tuple[str, ...] = ()
    beats_controls: bool = False

    @property
    def label(self) -> str:
        """The model's label."""
        return self.record.label

    @property
    def marked_label(self) -> str:
        """The label, and whether the result is submitted or unverified."""
        if self.source == SUBMITTED:
            return f"{self.label} ({qualified(SUBMITTED, self.record)})"
        return marked(self.label, self.record)

    @property
    def source(self) -> str:
        """Where its record is from: ``official``, ``submitted`` or ``own``."""
        if not self.official:
            return "own"
        return SUBMITTED if self.record.model.submitted else "official"

    @property
    def skill(self) -> bool:
        """Whether it shows skill. An unverified result never does."""
        return self.beats_controls and not self.record.model.unverified

    @cached_property
    def warm(self) -> Estimate | None:
        """The estimate on test links with both ends in training."""
        return estimate(self.record, "matched_auc_warm")

    @cached_property
    def cold(self) -> Estimate | None:
        """The estimate on the other test links."""
        return estimate(self.record, "matched_auc_cold")

    @property
    def verdict(self) -> str | None:
        """``ABOVE``, ``BELOW`` or ``LIKE_CHANCE``, if there is a test against chance."""
        if self.estimate is None or self.p_chance is None:
            return None
        if self.p_chance >= ALPHA:
            return LIKE_CHANCE
        return ABOVE if self.estimate.value > CHANCE else BELOW

    @property
    def tone(self) -> Literal["skill", "unverified", "above", "level", "below", "unranked"]:
        """The look that its verdict has in figures and on the site."""
        if self.record.model.allowed_inputs:
            return "unranked"
        if self.beats_controls:
            return "skill" if self.skill else "unverified"
        if self.verdict == ABOVE:
            return "above"
        return "below" if self.verdict == BELOW else "level"

    def spread(self, metric: str) -> tuple[float, float] | None:
        """Return the interval of ``matched_auc``, or another metric's mean -/+ one sd."""
        if metric == RANKING_METRIC:
            return (self.estimate.low, self.estimate.high) if self.estimate else None
        mean = self.record.mean(metric)
        if mean is None or (sd := self.record.metrics[metric].sd) is None:
            return None
        return mean - sd, mean + sd


def by_metric(rows: Iterable[Row], metric: str = RANKING_METRIC) -> list[tuple[float, Row]]:
    """Return the mean and the row of each run that has a metric, from the highest down."""
    found = [(mean, row) for row in rows if (mean := row.record.mean(metric)) is not None]
    return sorted(found, key=lambda pair: -pair[0])


@dataclass(frozen=True)
class Board:
    """The runs of one split. A board may show only some; its statistics are those of all.

    Attributes:
        unranked: the runs with a refused input, which take part in no test.
        left_out: the failed and skipped runs.
        tested: the number of models that the p-values are corrected for.
    """

    dataset: DatasetPart
    split: SplitPart
    metrics_version: int
    sort: str = RANKING_METRIC
    models: tuple[Row, ...] = ()
    controls: tuple[Row, ...] = ()
    left_out: tuple[Record, ...] = ()
    tested: int = 0
    unranked: tuple[Row, ...] = ()
    power: Power | None = None

    @classmethod
    def of(cls, record: Record) -> Self:
        """Return the board that a run belongs to, still without rows."""
        return cls(record.dataset, record.split, record.metrics_version)

    def only(self, ids: Collection[str]) -> Self:
        """Return the board with just these runs, each with its rank and verdict unchanged."""
        return replace(
            self,
            models=tuple(row for row in self.models if row.record.id in ids),
            controls=tuple(row for row in self.controls if row.record.id in ids),
            unranked=tuple(row for row in self.unranked if row.record.id in ids),
            left_out=tuple(record for record in self.left_out if record.id in ids),
        )

    @property
    def ceiling(self) -> float | None:
        """The highest AUC to expect on these random folds of a model that reads only links."""
        found: float | None = self.split.facts.get("ceiling")
        return found if found and found < NO_CEILING else None

    @property
    def rows(self) -> tuple[Row, ...]:
        """The models, the runs without a rank, and then the controls."""
        return self.models + self.unranked + self.controls

    @property
    def records(self) -> list[Record]:
        """Its runs, finished or not."""
        return [*(row.record for row in self.rows), *self.left_out]

    @property
    def leader(self) -> Row | None:
        """The model with the highest ``matched_auc``, whatever the board is sorted by."""
        return next((row for _, row in by_metric(self.models) if row.estimate), None)

    @property
    def is_outdated(self) -> bool:
        """Whether its metrics are not those of a new run."""
        return is_outdated(self.metrics_version)

    @property
    def variations(self) -> list[str]:
        """What sets its split apart from the protocol's usual one."""
        return self.split.options.variations if self.is_outdated else self.split.variations

    @property
    def marks(self) -> list[str]:
        """What makes the board unusual: its split, and outdated metrics."""
        return self.variations + version_marks(self.metrics_version)

    @property
    def is_usual(self) -> bool:
        """Whether it has real data and the protocol's usual folds."""
        return not (self.dataset.synthetic or self.variations)

    @property
    def _period(self) -> str:
        word = "before" if self.split.protocol == "development" else "from"
        return f"{word} {cutoff}" if (cutoff := self.split.options.cutoff) else ""

    @property
    def title_parts(self) -> list[str]:
        """The dataset, the protocol, the seed, and whatever else sets the board apart."""
        data = self.dataset
        split = self.split
        parts = [
            f"{data.name} (synthetic)" if data.synthetic else data.name,
            f"{split.protocol} {self._period}".strip(),
            f"seed {split.seed}",
        ]
        if split.repeats > 1:
            parts.append(f"{split.repeats} repeats")
        return parts + self.marks

    @property
    def title(self) -> str:
        """The same as one line."""
        return ", ".join(self.title_parts)

    @property
    def short_title(self) -> str:
        """The dataset, with only what sets the board apart from its protocol's usual one."""
        split = self.split
        usual = PROTOCOLS[split.protocol].repeats if split.protocol in PROTOCOLS else 1
        details = [
            ("synthetic", self.dataset.synthetic),
            (f"seed {split.seed}", split.seed != DEFAULT_SEED),
            (f"{split.repeats} repeat{'s' if split.repeats > 1 else ''}", split.repeats != usual),
            (self._period, self._period),
            (f"tested on {split.options.test_dataset}", split.options.test_dataset),
        ]
        marks = [text for text, applies in details if applies] + self.marks
        return f"{self.dataset.name} ({', '.join(marks)})" if marks else self.dataset.name


def standing_runs(records: Iterable[Record], official: Collection[str]) -> list[Record]:
    """Choose the runs that reports show, from records that are told apart and come oldest first.

    Of the finished runs with one label, the official one stands, or else the last. A run that did
    not finish shows only if it is its model's last, and if the same work has never finished.
    """
    honest = [record for record in records if not record.mistakes]
    finished = [record for record in honest if record.status == "finished"]
    finished.sort(key=lambda record: record.id in official)
    standing = {(record.table, record.label): record for record in finished}
    done = {(record.table, record.key) for record in finished}
    last = {(record.table, record.model.plain_label): record for record in honest}
    return [*standing.values(), *(r for r in last.values() if (r.table, r.key) not in done)]


def without_earlier_code(records: Sequence[Record], official: Collection[str]) -> list[Record]:
    """Drop a user's runs of a model's earlier code, which would pass for variants in a suite."""
    own = [r for r in records if r.status == "finished" and r.id not in official]
    current = {(r.model.plain_label, r.model.kind, r.model.arguments): r.id for r in own}
    earlier = {record.id for record in own} - set(current.values())
    return [record for record in records if record.id not in earlier]


def make_boards(
    records: Iterable[Record], sort: str = RANKING_METRIC, official: Collection[str] = ()
) -> list[Board]:
    """Rank the runs that stand. The boards of circRNAs come first, and then the current ones."""
    groups = defaultdict(list)
    for record in standing_runs(records, official):
        groups[record.table].append(record)
    boards = [_board(group, sort, official) for group in groups.values()]
    boards.sort(key=lambda b: (b.dataset.name, b.split.protocol, b.split.seed, b.marks))
    return sorted(boards, key=lambda b: (b.dataset.is_reference, current_first(b.metrics_version)))


def _board(records: list[Record], sort: str, official: Collection[str]) -> Board:
    newest = max(records, key=lambda record: (record.id in official, record.created))
    records = sorted(records, key=lambda r: (r.mean(sort) is None, -(r.mean(sort) or 0), r.label))
    finished = [record for record in records if record.status == "finished"]
    refused = [record for record in finished if record.model.allowed_inputs]
    admitted = [record for record in finished if not record.model.allowed_inputs]
    controls = [record for record in admitted if record.model.control]
    control_rows = _rows(controls, None, official)
    models = _rows([record for record in admitted if not record.model.control], sort, official)
    tested = sum(row.estimate is not None for row in models)
    estimates = [row.estimate for row in models + control_rows if row.estimate]
    return replace(
        Board.of(newest),
        sort=sort,
        models=tuple(_against_controls(row, controls) for row in models),
        controls=tuple(control_rows),
        unranked=tuple(Row(r, None, estimate(r), None, None, r.id in official) for r in refused),
        left_out=tuple(record for record in records if record.status != "finished"),
        tested=tested,
        power=board_power(finished[0], estimates, tested) if finished else None,
    )


def _rows(records: list[Record], sort: str | None, official: Collection[str]) -> list[Row]:
    """Test each run against chance. With a ``sort`` metric, also give it a rank and a tier."""
    estimates = {record.id: found for record in records if (found := estimate(record))}
    p_chance = dict(zip(estimates, holm([found.p for found in estimates.values()]), strict=True))
    ranked = [record for record in records if sort and record.id in estimates]
    tier, p_leader = tiers(sorted(ranked, key=lambda record: -estimates[record.id].value))
    first_with: dict[float, int] = {}
    rows = []
    for place, record in enumerate(records, start=1):
        value = record.mean(sort) if sort and record.mean(RANKING_METRIC) is not None else None
        rows.append(
            Row(
                record=record,
                rank=None if value is None else first_with.setdefault(value, place),
                estimate=estimates.get(record.id),
                p_chance=p_chance.get(record.id),
                p_leader=p_leader.get(record.id),
                official=record.id in official,
                tier=tier.get(record.id),
            )
        )
    return rows


def _against_controls(row: Row, controls: list[Record]) -> Row:
    """All of these tests must pass, so they need no correction for their number."""
    if row.verdict != ABOVE:
        return row
    gaps = {control.label: paired(row.record, control) for control in controls}
    unbeaten = tuple(k for k, gap in gaps.items() if not (gap and gap.value > 0 and gap.p < ALPHA))
    return replace(row, unbeaten=unbeaten, beats_controls=bool(controls) and not unbeaten)
