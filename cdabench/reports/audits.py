"""Stored audits: how far each of the field's mistakes moves a model towards its published AUC."""

from collections.abc import Sequence
from dataclasses import dataclass

from cdabench.protocols.mistakes import CONDITIONS, Mistake
from cdabench.records.schema import Record

NOTABLE = 0.02
"""The smallest change of AUC that is worth a mention, about the noise of five folds."""
_LEAKS = (Mistake.SIMILARITIES, Mistake.GRAPH, Mistake.PICKED_ON_TEST, Mistake.LEAKING_INPUT)


def target_metric(record: Record) -> str | None:
    """Name the published figure that an audit tries to reach."""
    return next(
        (each for each in ("auc", "auc_all", "mcc") if each in record.model.published), None
    )


def reaches(record: Record) -> bool:
    """Whether a run comes within ``NOTABLE`` of its model's published figure, or passes it."""
    metric = target_metric(record)
    return bool(metric and (record.mean(metric) or 0) >= record.model.published[metric] - NOTABLE)


def mistakes_in(condition: str) -> list[str]:
    """Return the single mistakes that a record's ``mistake`` stands for."""
    made = next((made for made, name in CONDITIONS.items() if name == condition), None)
    return list(map(str, made)) if made else condition.split(" + ")


@dataclass(frozen=True)
class StoredAudit:
    """The finished runs of one audit. ``leaky`` holds them by condition, fewest mistakes first."""

    safe: Record
    leaky: dict[str, Record]
    rewired: Record | None

    @property
    def smallest(self) -> list[Record]:
        """The leaky runs that reach the published figure with the fewest mistakes."""
        sizes = {name: len(mistakes_in(name)) for name, run in self.leaky.items() if reaches(run)}
        return [self.leaky[name] for name, size in sizes.items() if size == min(sizes.values())]

    @property
    def conditions(self) -> list[str]:
        """The conditions that are worth showing: the usual ones, and the smallest sets."""
        usual = [name for name in self.leaky if " + " not in name]
        return in_order([*usual, *(str(run.mistake) for run in self.smallest)])

    def gain(self, record: Record) -> float:
        """What a condition adds to the AUC."""
        return (record.mean("auc") or 0) - (self.safe.mean("auc") or 0)

    def is_notable(self, record: Record) -> bool:
        """Whether a condition adds more than noise."""
        return self.gain(record) > NOTABLE

    @property
    def explanation(self) -> str:
        """Say which mistake adds most, and which ones close the gap to the paper."""
        safe = self.safe
        parts = [
            f"With no mistake made, {safe.label} has an AUC of {safe.mean('auc'):.3f} on "
            f"{safe.dataset.name}."
        ]
        if safe.model.own_files:
            parts.append("It opens data files of its own, which may leak in every run.")
        single = [run for name, run in self.leaky.items() if len(mistakes_in(name)) == 1]
        if single and self.is_notable(worst := max(single, key=self.gain)):
            kind = "leak" if worst.mistake in _LEAKS else "mistake"
            parts.append(f"A single {kind}, {worst.mistake}, lifts it to {worst.mean('auc'):.3f}.")
        return " ".join([*parts, *self._against_the_paper()])

    def _against_the_paper(self) -> list[str]:
        if (metric := target_metric(self.safe)) is None:
            return []
        model = self.safe.model
        figure = f"The published {metric} of {model.published[metric]:.3f}"
        figure += "" if model.published_on_this_data else ", which is for other data,"
        if reaches(self.safe):
            return [f"{figure} is reached, to within {NOTABLE}, with no mistake."]
        if not self.smallest:
            return [f"{figure} is not reached under any of the audit's conditions."]
        sets = "; or with ".join(
            f"{' and '.join(mistakes_in(str(run.mistake)))} ({run.mean(metric):.3f})"
            for run in self.smallest
        )
        return [
            f"{figure} is reached, to within {NOTABLE}, with {sets}.",
            "That describes this implementation, not how the paper got its figure.",
        ]


def stored_audits(records: Sequence[Record]) -> list[StoredAudit]:
    """Put together the audits that a folder's records belong to. Of like runs, the last stands."""
    groups: dict[tuple[object, object], dict[str | None, Record]] = {}
    rewired: dict[object, Record] = {}
    for record in records:
        if record.mean("auc") is None:
            continue
        name = record.dataset.name.removesuffix(" (rewired)")
        key = (record.label, record.model.code, name, record.split.seed, record.metrics_version)
        if name != record.dataset.name:
            rewired[key] = record
        else:
            groups.setdefault((key, record.table), {})[record.mistake] = record
    audits = []
    for (audit, _), runs in groups.items():
        if None in runs and len(runs) > 1:
            leaky = {name: runs[name] for name in in_order([each for each in runs if each])}
            audits.append(StoredAudit(runs[None], leaky, rewired.get(audit)))
    return audits


def in_order(conditions: Sequence[str]) -> list[str]:
    """Sort conditions by their number of mistakes, then as an audit lists them."""
    usual = [each for each in CONDITIONS.values() if each in conditions]
    ordered = dict.fromkeys([*usual, *sorted(conditions)])
    return sorted(ordered, key=lambda name: len(mistakes_in(name)))
