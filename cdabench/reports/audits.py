"""Stored audits: how far each of the field's mistakes moves a model towards its published AUC."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cdabench.protocols.mistakes import CONDITIONS, Condition, Mistake, describe
from cdabench.records.schema import Record
from cdabench.reports.provisos import outdated

NOTABLE = 0.02
"""The smallest change of AUC that is worth a mention, about the noise of five folds."""
_LEAKS = (Mistake.SIMILARITIES, Mistake.GRAPH, Mistake.PICKED_ON_TEST, Mistake.LEAKING_INPUT)


def target_metric(record: Record) -> str | None:
    """Name the published figure that an audit tries to reach."""
    published = record.model.published
    return next((name for name in ("auc", "auc_all", "mcc") if name in published), None)


def reaches(record: Record) -> bool:
    """Whether a run comes within ``NOTABLE`` of its model's published figure, or passes it."""
    metric = target_metric(record)
    return bool(metric and (record.mean(metric) or 0) >= record.model.published[metric] - NOTABLE)


def against_the_paper(safe: Record, smallest: Sequence[Record]) -> list[str]:
    """Say whether the published figure is reached, and with which ``smallest`` sets of mistakes."""
    if (metric := target_metric(safe)) is None:
        return []
    figure = f"The published {metric} of {safe.model.published[metric]:.3f}"
    if not safe.model.published_on_this_data:
        figure += ", which is for other data,"
    if reaches(safe):
        return [f"{figure} is reached, to within {NOTABLE}, with no mistake."]
    if not smallest:
        return [f"{figure} is not reached under any of the audit's conditions."]
    sets = "; or with ".join(
        f"{' and '.join(describe((made,)) for made in run.mistakes)} ({run.mean(metric):.3f})"
        for run in smallest
    )
    return [
        f"{figure} is reached, to within {NOTABLE}, with {sets}.",
        "That describes this implementation, not how the paper got its figure.",
    ]


@dataclass(frozen=True)
class StoredAudit:
    """The finished runs of one audit. ``leaky`` holds them by condition, fewest mistakes first."""

    safe: Record
    leaky: dict[Condition, Record]
    rewired: Record | None

    @property
    def smallest(self) -> list[Record]:
        """The leaky runs that reach the published figure with the fewest mistakes."""
        reaching = list(filter(reaches, self.leaky.values()))
        return [run for run in reaching if len(run.mistakes) == len(reaching[0].mistakes)]

    @property
    def conditions(self) -> list[Condition]:
        """The conditions that are worth showing: the usual ones, and the smallest sets."""
        smallest = [run.mistakes for run in self.smallest]
        return [made for made in self.leaky if len(made) == 1 or made in (*CONDITIONS, *smallest)]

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
        single = [run for run in self.leaky.values() if len(run.mistakes) == 1]
        if single and self.is_notable(worst := max(single, key=self.gain)):
            kind = "leak" if worst.mistakes[0] in _LEAKS else "mistake"
            parts.append(f"A single {kind}, {worst.mistake}, lifts it to {worst.mean('auc'):.3f}.")
        return " ".join([*parts, *against_the_paper(safe, self.smallest), *outdated([safe])])


def stored_audits(records: Sequence[Record]) -> list[StoredAudit]:
    """Put together the audits that a folder's records belong to. Of like runs, the last stands."""
    groups: dict[tuple[object, object], dict[Condition, Record]] = defaultdict(dict)
    rewired: dict[object, Record] = {}
    for record in records:
        if record.mean("auc") is None:
            continue
        data = record.dataset.rewired_from or record.dataset.name
        key = (record.label, record.model.code, data, record.split.seed, record.metrics_version)
        if record.dataset.rewired_from:
            rewired[key] = record
        else:
            groups[key, record.table][record.mistakes] = record
    audits = []
    for (audit, _), runs in groups.items():
        if (safe := runs.pop((), None)) and runs:
            leaky = {made: runs[made] for made in _in_order(runs)}
            audits.append(StoredAudit(safe, leaky, rewired.get(audit)))
    return audits


def _in_order(conditions: Collection[Condition]) -> list[Condition]:
    """Sort conditions by their number of mistakes, then as an audit lists them."""
    usual = [made for made in CONDITIONS if made in conditions]
    return sorted(dict.fromkeys([*usual, *sorted(conditions, key=describe)]), key=len)
