"""From records to ranked tables. Only runs with the same data, split and metrics share one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cdabench.metrics.values import METRICS_VERSION, RANKING_METRIC
from cdabench.records.schema import DatasetPart, Record, SplitPart
from cdabench.stats.inference import (
    ALPHA,
    CHANCE,
    Estimate,
    against_first,
    estimate,
    holm,
    paired,
    tiers,
)
from cdabench.stats.mean_ranks import MeanRanks, mean_ranks

ABOVE, BELOW, LIKE_CHANCE = "above chance", "below chance", "not shown"
"""The verdicts of the test against chance."""


@dataclass(frozen=True)
class Row:
    """A finished run, with the statistics of its ``matched_auc``.

    Attributes:
        rank: ``None`` for a control, and wherever the sorting metric is undefined.
        p_chance, p_leader: p-values against 0.5 and against the table's leader, corrected.
        official: whether the record shipped with the package.
        tier: models of one tier cannot be told from its best. ``None`` for a control.
        unbeaten: the controls that a model above chance is not shown to beat.
        skill: whether it beats chance and every control, of which there is at least one.
    """

    record: Record
    rank: int | None
    estimate: Estimate | None
    p_chance: float | None
    p_leader: float | None
    official: bool
    tier: int | None = None
    unbeaten: tuple[str, ...] = ()
    skill: bool = False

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
        """``ABOVE``, ``BELOW`` or ``LIKE_CHANCE``, if there is a test."""
        if self.estimate is None or self.p_chance is None:
            return None
        if self.p_chance >= ALPHA:
            return LIKE_CHANCE
        return ABOVE if self.estimate.value > CHANCE else BELOW


@dataclass(frozen=True)
class Table:
    """The runs of one split. ``left_out`` holds the failed and skipped ones.

    ``family`` counts the models that the p-values are corrected for. A table may show only some.
    """

    dataset: DatasetPart
    split: SplitPart
    sort: str
    models: tuple[Row, ...]
    controls: tuple[Row, ...]
    left_out: tuple[Record, ...]
    metrics_version: int
    family: int

    @property
    def ceiling(self) -> float | None:
        """The highest AUC to expect on these random folds of a model that reads only links."""
        return self.split.facts.get("ceiling")

    def only(self, ids: Collection[str]) -> "Table":
        """Return the table with just these runs, each with its rank and verdict unchanged."""
        return replace(
            self,
            models=tuple(row for row in self.models if row.record.id in ids),
            controls=tuple(row for row in self.controls if row.record.id in ids),
            left_out=tuple(record for record in self.left_out if record.id in ids),
        )

    @property
    def rows(self) -> tuple[Row, ...]:
        """The models, then the controls."""
        return self.models + self.controls

    @property
    def leader(self) -> Row | None:
        """The model with the highest ``matched_auc``, whatever the table is sorted by."""
        tested = [(row.estimate.value, row) for row in self.models if row.estimate]
        return max(tested, key=lambda each: each[0])[1] if tested else None

    @property
    def title(self) -> str:
        """The dataset, the protocol and the seed."""
        return _title(self.dataset, self.split, self.metrics_version)

    @property
    def marks(self) -> list[str]:
        """What else sets the table apart: options of the split, and metrics of an older version."""
        return _marks(self.split, self.metrics_version)


def table_title(record: Record) -> str:
    """Return the title of the table that a run belongs to."""
    return _title(record.dataset, record.split, record.metrics_version)


def _title(dataset: DatasetPart, split: SplitPart, version: int) -> str:
    name = dataset.name + (" (synthetic)" if dataset.synthetic else "")
    cutoff = f" from {split.options.cutoff}" if split.options.cutoff else ""
    repeats = [f"{split.repeats} repeats"] * (split.repeats > 1)
    usual = [name, f"{split.protocol}{cutoff}", f"seed {split.seed}", *repeats]
    return ", ".join([*usual, *_marks(split, version)])


def _marks(split: SplitPart, version: int) -> list[str]:
    return split.options.variations + [f"metrics version {version}"] * (version != METRICS_VERSION)


def above_ceiling(record: Record) -> float | None:
    """Return the AUC published for the model on this matrix, if it passes the folds' ceiling."""
    model, ceiling = record.model, record.split.facts.get("ceiling", 1)
    figure = model.published.get("auc", 0) * (model.published_on_this_data and not model.changed)
    return figure if figure > ceiling else None


def make_tables(
    records: Iterable[Record], sort: str = RANKING_METRIC, official: Collection[str] = ()
) -> list[Table]:
    """Rank records that are told apart. Of runs with one label, the official or last one stands."""
    groups: dict[object, list[Record]] = defaultdict(list)
    for record in records:
        if record.mistake is None:
            groups[record.table].append(record)
    tables = [_table(_standing(each, official), sort, official) for each in groups.values()]
    return sorted(tables, key=lambda t: (t.dataset.name, t.split.protocol, t.split.seed, t.marks))


def _standing(records: list[Record], official: Collection[str]) -> list[Record]:
    """A run that did not finish shows only if nothing like it has finished, then or since."""
    ordered = sorted(records, key=lambda record: record.id in official)
    finished = {record.label: record for record in ordered if record.status == "finished"}
    done = {record.key for record in records if record.status == "finished"}
    last = {record.model.plain_label: record for record in records}.values()
    return [*finished.values(), *(r for r in last if r.status != "finished" and r.key not in done)]


def _table(records: list[Record], sort: str, official: Collection[str]) -> Table:
    finished = sorted(
        (record for record in records if record.status == "finished"),
        key=lambda record: (record.mean(sort) is None, -(record.mean(sort) or 0), record.label),
    )
    models = [record for record in finished if not record.model.control]
    controls = [record for record in finished if record.model.control]
    newest = max(records, key=lambda record: (record.id in official, record.created))
    rows = _rows(models, sort, official)
    return Table(
        dataset=newest.dataset,
        split=newest.split,
        sort=sort,
        models=tuple(_against_controls(row, controls) for row in rows),
        metrics_version=newest.metrics_version,
        family=sum(row.estimate is not None for row in rows),
        controls=_rows(controls, None, official),
        left_out=tuple(
            sorted((r for r in records if r.status != "finished"), key=lambda r: r.label)
        ),
    )


def _rows(records: list[Record], sort: str | None, official: Collection[str]) -> tuple[Row, ...]:
    estimates = {r.id: found for r in records if (found := estimate(r))}
    p_chance = dict(zip(estimates, holm([each.p for each in estimates.values()]), strict=True))
    ranked = [r for r in records if sort and r.id in estimates]
    ranked.sort(key=lambda record: -estimates[record.id].value)
    p_leader, tier = against_first(ranked, len(ranked)), tiers(ranked)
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
    return tuple(rows)


def _against_controls(row: Row, controls: list[Record]) -> Row:
    """All of these tests must pass, so they need no correction for their number."""
    if row.verdict != ABOVE:
        return row
    gaps = {control.label: paired(row.record, control) for control in controls}
    unbeaten = tuple(k for k, gap in gaps.items() if not (gap and gap.value > 0 and gap.p < ALPHA))
    return replace(row, unbeaten=unbeaten, skill=bool(controls) and not unbeaten)


def ranks_by_protocol(tables: Sequence[Table]) -> dict[str, MeanRanks]:
    """Rank models across the real datasets of each protocol, using each one's fullest table."""
    fullest: dict[str, dict[str, Table]] = defaultdict(dict)
    for table in sorted(tables, key=lambda table: len(table.models)):
        if not table.dataset.synthetic and not table.marks:
            fullest[table.split.protocol][table.dataset.name] = table
    found = {}
    for protocol, by_dataset in sorted(fullest.items()):
        results = [
            (name, table.dataset.family, _values(table))
            for name, table in sorted(by_dataset.items())
        ]
        if ranks := mean_ranks(results):
            found[protocol] = ranks
    return found


def _values(table: Table) -> dict[str, float]:
    values = {row.record.label: row.record.mean(RANKING_METRIC) for row in table.models}
    return {label: value for label, value in values.items() if value is not None}
