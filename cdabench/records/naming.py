"""Names for output: different data, or different code, never share one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence

from cdabench.arrays import fingerprint
from cdabench.files import PathLike
from cdabench.records.schema import Record
from cdabench.records.store import first_codes, read_records, records_folder, shipped_records

SAME_FIGURE = 5e-4
"""Figures this close look the same on a board."""


def as_on_the_board(records: Sequence[Record], workspace: PathLike | None) -> list[Record]:
    """Name some of a workspace's records as its leaderboard does."""
    shipped = shipped_records()
    everything = [*shipped, *read_records(records_folder(workspace))]
    named = {each.id: each for each in told_apart(everything, {each.id for each in shipped})}
    return [named.get(each.id, each) for each in records]


def told_apart(records: Sequence[Record], official: Collection[str] = ()) -> list[Record]:
    """Rename datasets and mark models where names clash. Official records keep theirs."""
    records = _renamed(
        records, official, lambda r: r.split.options.dataset + "@1" * (r.format == 1)
    )
    records = _renamed(
        records, official, lambda r: f"{r.dataset.name} ({r.dataset.fingerprint[:6]})"
    )
    marks = _marks([each for each in records if each.status == "finished"], official)
    return [
        each.model_copy(update={"model": each.model.model_copy(update={"mark": marks[each.id]})})
        if each.id in marks
        else each
        for each in records
    ]


def _grouped(records: Iterable[Record], key: Callable[[Record], Hashable]) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return list(groups.values())


def _renamed(
    records: Sequence[Record], official: Collection[str], rename: Callable[[Record], str]
) -> list[Record]:
    """Data of one name may be versions of one file, so the renamed ones are a family."""
    changed = {}
    for group in _grouped(records, lambda record: record.dataset.name.casefold()):
        kept = {each.dataset.fingerprint for each in group if each.id in official}
        if len({each.dataset.fingerprint for each in group}) > 1:
            for each in (each for each in group if each.dataset.fingerprint not in kept):
                parts = {"name": rename(each), "family": each.dataset.family or each.dataset.name}
                changed[each.id] = each.model_copy(
                    update={"dataset": each.dataset.model_copy(update=parts)}
                )
    return [changed.get(each.id, each) for each in records]


def _marks(records: list[Record], official: Collection[str]) -> dict[str, str]:
    versioned = (record.model for record in records if record.model.version is not None)
    declared = {(each.name, each.code): (each.kind, each.version) for each in versioned}
    kinds = {each.model.name: each.model.kind for each in records if each.id in official}
    declared |= {(k, code): (kinds[k], 1) for k, code in first_codes().items() if k in kinds}

    def model_of(record: Record) -> Hashable:
        part = record.model
        return None if part.elsewhere else declared.get((part.name, part.code), part.code)

    ours = {(r.model.name, model_of(r)) for r in records if r.id in official}
    marks, taken = dict[str, str](), {name for name, _ in ours}
    for group in _grouped(records, lambda record: record.model.plain_label):
        models, part = _grouped(group, model_of), group[0].model
        clash = len(models) > 1 or (part.name in taken and not part.elsewhere)
        for runs in models:
            first = runs[0].model
            if clash and (first.name, model_of(runs[0])) not in ours:
                marks |= dict.fromkeys((each.id for each in runs), f"code {first.code[:6]}")
            for table in _grouped(runs, lambda record: record.table):
                marks |= _by_figures(table, official)
    return marks


def _by_figures(runs: list[Record], official: Collection[str]) -> dict[str, str]:
    """Mark runs of one model and table whose figures differ with the libraries, say, or device."""

    def identity(record: Record) -> str:
        return fingerprint(record.key, record.model.code, record.versions)

    def agree(one: Record, other: Record) -> bool:
        gaps = (
            abs((one.mean(name) or 0) - (other.mean(name) or 0)) for name in ("auc", "matched_auc")
        )
        return max(gaps) < SAME_FIGURE or identity(one) == identity(other)

    ordered = sorted(runs, key=lambda record: record.id not in official)
    firsts = {each.id: next(other for other in ordered if agree(each, other)) for each in runs}
    if len({first.id for first in firsts.values()}) == 1:
        return {}
    return {k: f"run {identity(v)[:6]}" for k, v in firsts.items() if v.id not in official}
