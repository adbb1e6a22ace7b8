"""From records to ranked tables. Only runs with the same data, split and metrics share one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.schema import DatasetPart, Record, SplitPart
from cdabench.stats.inference import ALPHA, CHANCE, Estimate, against_chance, holm, paired
from cdabench.stats.ranks import MeanRanks, mean_ranks


@dataclass(frozen=True)
class Row:
    """A finished run, with the statistics of its ``matched_auc``.

    Attributes:
        rank: ``None`` for a control, and wherever the sorting metric is undefined.
        p_chance, p_leader: p-values against 0.5 and against the table's leader, corrected.
        official: whether the record shipped with the package.
    """

    record: Record
    rank: int | None
    estimate: Estimate | None
    p_chance: float | None
    p_leader: float | None
    official: bool

    @property
    def verdict(self) -> str | None:
        """ "above chance", "below chance" or "not shown", if there is a test."""
        if self.estimate is None or self.p_chance is None:
            return None
        if self.p_chance >= ALPHA:
            return "not shown"
        return "above chance" if self.estimate.value > CHANCE else "below chance"


@dataclass(frozen=True)
class Table:
    """The runs of one split. ``left_out`` holds the failed and skipped ones."""

    dataset: DatasetPart
    split: SplitPart
    sort: str
    models: tuple[Row, ...]
    controls: tuple[Row, ...]
    left_out: tuple[Record, ...]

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
        name = self.dataset.name + (" (synthetic)" if self.dataset.synthetic else "")
        repeats = f", {self.split.repeats} repeats" if self.split.repeats > 1 else ""
        cutoff = f" from {self.split.options.cutoff}" if self.split.options.cutoff else ""
        return f"{name}, {self.split.protocol}{cutoff}, seed {self.split.seed}{repeats}"


def make_tables(
    records: Iterable[Record], sort: str = RANKING_METRIC, official: Collection[str] = ()
) -> list[Table]:
    """Rank records that are told apart. Of runs with one label, the official or last one stands."""
    groups: dict[object, list[Record]] = defaultdict(list)
    for record in records:
        if record.mistake is None:
            groups[record.table].append(record)
    tables = [_table(_standing(each, official), sort, official) for each in groups.values()]
    return sorted(tables, key=lambda t: (t.dataset.name, t.split.protocol, t.split.seed))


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
    return Table(
        dataset=newest.dataset,
        split=newest.split,
        sort=sort,
        models=_rows(models, sort, official),
        controls=_rows(controls, None, official),
        left_out=tuple(
            sorted((r for r in records if r.status != "finished"), key=lambda r: r.label)
        ),
    )


def _rows(records: list[Record], sort: str | None, official: Collection[str]) -> tuple[Row, ...]:
    estimates = {r.id: estimate for r in records if (estimate := against_chance(r))}
    p_chance = dict(zip(estimates, holm([each.p for each in estimates.values()]), strict=True))
    p_leader = _against_leader([r for r in records if r.id in estimates]) if sort else {}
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
            )
        )
    return tuple(rows)


def _against_leader(records: list[Record]) -> dict[str, float]:
    """The leader is picked by the same figures, so the correction counts every pair of models."""
    if len(records) < 2:
        return {}
    leader = max(records, key=lambda record: record.mean(RANKING_METRIC) or 0)
    tests = {r.id: test.p for r in records if r is not leader and (test := paired(leader, r))}
    pairs = len(records) * (len(records) - 1) // 2
    return dict(zip(tests, holm(list(tests.values()), pairs), strict=True))


def ranks_by_protocol(tables: Sequence[Table]) -> dict[str, MeanRanks]:
    """Rank models across the real datasets of each protocol, using each one's fullest table."""
    fullest: dict[str, dict[str, Table]] = defaultdict(dict)
    for table in sorted(tables, key=lambda table: len(table.models)):
        if not table.dataset.synthetic:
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
