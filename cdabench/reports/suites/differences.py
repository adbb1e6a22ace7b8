"""Each run of a section against its baseline, on the same folds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.suites.report import Entry, Panel, Section
from cdabench.stats.inference import ALPHA, Estimate, holm, paired

TESTED = (RANKING_METRIC, "auc")


@dataclass(frozen=True)
class Difference:
    """An entry minus the baseline in one metric.

    ``test`` is ``None`` where there are too few test links for one. Its p-value is corrected for
    all the tests of the section.
    """

    panel: Panel
    baseline: Entry
    entry: Entry
    metric: str
    value: float
    test: Estimate | None

    @property
    def real(self) -> bool:
        """Whether the test tells the two apart."""
        return self.test is not None and self.test.p < ALPHA


def differences(section: Section) -> list[Difference]:
    """Return a difference for each finished run and each of ``TESTED`` that it has."""
    found = [each for panel in section.panels for each in _uncorrected(panel)]
    corrected = iter(holm([each.test.p for each in found if each.test]))
    return [
        replace(each, test=replace(each.test, p=next(corrected))) if each.test else each
        for each in found
    ]


def _uncorrected(panel: Panel) -> Iterator[Difference]:
    baseline = next((each for each in panel.entries if each.label == panel.baseline), None)
    if baseline is None or baseline.row is None:
        return
    base = baseline.row.record
    for entry in (each for each in panel.entries if each is not baseline):
        for metric in TESTED:
            mean, other = entry.row.record.mean(metric) if entry.row else None, base.mean(metric)
            if entry.row and mean is not None and other is not None:
                test = paired(entry.row.record, base, metric)
                yield Difference(panel, baseline, entry, metric, mean - other, test)
