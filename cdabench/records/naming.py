"""The shipped records and a workspace's own, named so that different data or code never clash."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

from cdabench.arrays import fingerprint
from cdabench.files import PathLike
from cdabench.metrics.values import METRICS_VERSION
from cdabench.records.record_files import read_records
from cdabench.records.schema import ModelPart, Record
from cdabench.records.store import official_records, records_folder, shipped_records

SAME_FIGURE = 5e-4
"""Figures this close look the same on a board."""


@dataclass(frozen=True)
class KnownRecords:
    """The records that a report can show, oldest first. ``official`` holds the shipped ids."""

    shipped: list[Record]
    own: list[Record]
    official: set[str]


def known_records(workspace: PathLike | None, suite: str | None = None) -> KnownRecords:
    """Read a workspace's records and the official ones, or those of ``suite``, and tell them apart.

    The official records always take part in the naming, so that their names stay reserved.
    """
    boards = official_records()
    shipped = shipped_records(suite) if suite else boards
    shown = {record.id for record in shipped}
    reserved = [record for record in boards if record.id not in shown]
    official = shown | {record.id for record in reserved}
    own = read_records(records_folder(workspace))
    named = told_apart([*reserved, *shipped, *own], official)[len(reserved) :]
    return KnownRecords(named[: len(shipped)], named[len(shipped) :], official)


def as_on_the_board(records: Sequence[Record], workspace: PathLike | None) -> list[Record]:
    """Name some of a workspace's records as its leaderboard does."""
    named = {record.id: record for record in known_records(workspace).own}
    return [named.get(record.id, record) for record in records]


def told_apart(records: Sequence[Record], official: Collection[str] = ()) -> list[Record]:
    """Rename datasets and mark models where names clash. Official records keep theirs.

    Current runs are named as if there were no outdated ones, which never share a board with them.
    """
    current = [record for record in records if record.metrics_version == METRICS_VERSION]
    classes = {(r.model.name, r.model.kind) for r in records if r.id in official}
    named = {record.id: record for record in _named(current, official, classes)}
    return [named.get(record.id, record) for record in _named(records, official, classes)]


def _named(
    records: Sequence[Record], official: Collection[str], classes: Collection[tuple[str, str]]
) -> list[Record]:
    records = _renamed(records, official, _by_source)
    records = _renamed(records, official, _by_fingerprint)
    marks = _marks([record for record in records if record.status == "finished"], official, classes)
    return [_changed(r, "model", **marks[r.id]) if r.id in marks else r for r in records]


def model_identity(model: ModelPart) -> Hashable:
    """Runs are of one model if they declare one class and version, or have the same code."""
    return model.code if model.version is None else (model.kind, model.version)


def _by_source(record: Record) -> str:
    typed = record.split.options.dataset
    return f"{typed} (release 0.1.0)" if record.format == 1 else typed


def _by_fingerprint(record: Record) -> str:
    return f"{record.dataset.name} ({record.dataset.fingerprint[:6]})"


def _changed(record: Record, part: str, **fields: object) -> Record:
    return record.model_copy(update={part: getattr(record, part).model_copy(update=fields)})


def _grouped(records: Iterable[Record], key: Callable[[Record], Hashable]) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return list(groups.values())


def _renamed(
    records: Sequence[Record], official: Collection[str], rename: Callable[[Record], str]
) -> list[Record]:
    """Rename datasets that share a name but differ in content. Mean ranks count them as one."""
    changed = {}
    for group in _grouped(records, lambda record: record.dataset.name.casefold()):
        if len({record.dataset.fingerprint for record in group}) == 1:
            continue
        kept = {record.dataset.fingerprint for record in group if record.id in official}
        for record in group:
            if record.dataset.fingerprint not in kept:
                family = record.dataset.family or record.dataset.name
                changed[record.id] = _changed(record, "dataset", name=rename(record), family=family)
    return [changed.get(record.id, record) for record in records]


def _marks(
    records: list[Record], official: Collection[str], classes: Collection[tuple[str, str]]
) -> dict[str, dict[str, object]]:
    """Return the fields that mark each run that needs a mark, by id.

    ``classes`` holds the name and class of each official model. If its official runs are not among
    the records, its name goes to the last run of that class.
    """
    versioned = [record.model for record in records if record.model.version is not None]
    declared = {(model.name, model.code): model_identity(model) for model in versioned}

    def model_of(record: Record) -> Hashable:
        model = record.model
        return None if model.elsewhere else declared.get((model.name, model.code), model.code)

    shipped = {(r.model.name, model_of(r)) for r in records if r.id in official}
    present = {name for name, _ in shipped}
    heirs = {r.model.name: model_of(r) for r in records if (r.model.name, r.model.kind) in classes}
    shipped |= {(name, model) for name, model in heirs.items() if name not in present}
    reserved = {name for name, _ in classes}
    marks: dict[str, dict[str, object]] = {}
    for group in _grouped(records, lambda record: record.model.plain_label):
        models = _grouped(group, model_of)
        for runs in models:
            first = runs[0].model
            clash = len(models) > 1 or (first.name in reserved and not first.elsewhere)
            if clash and (first.name, model_of(runs[0])) not in shipped:
                mark = {"mark": f"code {first.code[:6]}", "other_code": True}
                marks |= dict.fromkeys((run.id for run in runs), mark)
            for comparable in _grouped(runs, lambda record: record.table):
                marks |= {k: {"mark": v} for k, v in _by_figures(comparable, official).items()}
    return marks


def _by_figures(runs: list[Record], official: Collection[str]) -> dict[str, str]:
    """Mark runs of one model and board whose figures differ, as they may on another device."""

    def identity(record: Record) -> str:
        return fingerprint(record.key, record.model.code, record.versions)

    def agree(one: Record, other: Record) -> bool:
        gaps = (
            abs((one.mean(name) or 0) - (other.mean(name) or 0)) for name in ("auc", "matched_auc")
        )
        return max(gaps) < SAME_FIGURE or identity(one) == identity(other)

    ordered = sorted(runs, key=lambda record: record.id not in official)
    firsts = {run.id: next(other for other in ordered if agree(run, other)) for run in runs}
    if len({first.id for first in firsts.values()}) == 1:
        return {}
    return {k: f"run {identity(v)[:6]}" for k, v in firsts.items() if v.id not in official}
