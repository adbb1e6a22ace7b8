"""What must be said wherever a result is outdated, unverified, or rests on a refused input."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from cdabench.metrics.values import METRICS_VERSION
from cdabench.records.schema import Record
from cdabench.reports.labels import joined

UNVERIFIED = "unverified"
UNRANKED = "not ranked"
_RELEASES = {1: "release 0.1.0", 2: "release 0.2.0"}
"""The release that computed each earlier version of the metrics."""


def is_outdated(metrics_version: int) -> bool:
    """Whether figures of this version cannot be compared with those of a new run."""
    return metrics_version != METRICS_VERSION


def current_first(metrics_version: int) -> tuple[bool, int]:
    """A key that sorts the current version first, and then the others from the newest."""
    return is_outdated(metrics_version), -metrics_version


def version_marks(metrics_version: int) -> list[str]:
    """Return the mark that a title needs, if the version is outdated."""
    return [f"outdated: {_release(metrics_version)}"] if is_outdated(metrics_version) else []


def _release(metrics_version: int) -> str:
    return _RELEASES.get(metrics_version, f"metrics version {metrics_version}")


def marked(name: str, record: Record) -> str:
    """Return a run's name as tables, figures and sentences give it."""
    return f"{name} ({UNVERIFIED})" if record.model.unverified else name


def qualified(verdict: str, record: Record) -> str:
    """Return a run's verdict as it must be given."""
    return f"{verdict}, {UNVERIFIED}" if record.model.unverified else verdict


def provisos(records: Iterable[Record]) -> list[str]:
    """Return every sentence that these runs need."""
    runs = list(records)
    return [*outdated(runs), *unverified(runs), *refused(runs)]


def outdated(records: Iterable[Record]) -> list[str]:
    """Say that these runs, or some of them, are outdated."""
    versions = {record.metrics_version for record in records}
    earlier = sorted(filter(is_outdated, versions))
    if not earlier:
        return []
    subject = "These results are outdated: they"
    if len(earlier) < len(versions):
        subject = "The results that are marked outdated"
    return [
        f"{subject} come from {joined(list(map(_release, earlier)))}, under earlier metrics, and "
        "are not comparable with new runs."
    ]


def unverified(records: Sequence[Record]) -> list[str]:
    """Say what each unverified run rests on, and then once why that matters."""
    groups = defaultdict(list)
    for record in records:
        if record.model.unverified:
            groups[record.model.unverified].append(record)
    if not groups:
        return []
    sentences = [
        f"Unverified, resting on {joined(reasons)}: {_names(runs, records)}."
        for reasons, runs in groups.items()
    ]
    why = "No screen can catch a faint leak, so an unverified result is never said to show skill."
    return [*sentences, why]


def refused(records: Sequence[Record]) -> list[str]:
    """Say which runs have no rank, and why."""
    runs = [record for record in records if record.model.allowed_inputs]
    if not runs:
        return []
    return [
        "Not ranked, since the screen refused an input that may hold the test links: "
        f"{_names(runs, records)}."
    ]


def _names(runs: Sequence[Record], among: Sequence[Record]) -> str:
    """Name some runs. If they hold every variant of a model, that model is named only once."""
    labels = {run.label: run.model.name for run in runs}
    variants = Counter(labels.values())
    ids = {run.id for run in runs}
    partly = {record.model.name for record in among if record.id not in ids}
    names = (
        f"every run of {name}" if variants[name] > 1 and name not in partly else label
        for label, name in labels.items()
    )
    return joined(list(dict.fromkeys(names)))
