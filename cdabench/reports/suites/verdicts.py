"""What a section of a suite's report shows, in a sentence."""

from collections import Counter
from collections.abc import Sequence

from cdabench.reports.board import Row
from cdabench.reports.headings import heading
from cdabench.reports.suites.differences import TESTED, Difference, differences
from cdabench.reports.suites.report import Section
from cdabench.reports.words import caveats, listed


def verdict(section: Section) -> str:
    """Say which runs differ from the baseline, which show skill, and what to beware of."""
    sentences = [*_against_baseline(section, differences(section)), *_skill(section)]
    return " ".join([*sentences, *_controls(section), *caveats(section.rows)])


def _against_baseline(section: Section, found: list[Difference]) -> list[str]:
    if not found:
        return []
    baseline, tested = _quoted(found[0].baseline.name), [each for each in found if each.test]
    if not tested:
        return [f"There are too few independent test links to test anything against {baseline}."]
    clauses, level = [], []
    for metric in (each for each in TESTED if any(x.metric == each for x in tested)):
        real = [each for each in tested if each.real and each.metric == metric]
        sides = {
            "higher": [each for each in real if each.value > 0],
            "lower": [each for each in real if each.value < 0],
        }
        parts = [f"{side} for {_runs(section, each)}" for side, each in sides.items() if each]
        if parts:
            clauses.append(f"{_metric(metric)} is {', and '.join(parts)}")
        else:
            level.append(_metric(metric))
    if not clauses:
        runs = {each.entry.name: None for each in tested}
        subject = (
            f"None of the {len(runs)} other runs can"
            if len(runs) > 1
            else f"{_quoted(*runs)} cannot"
        )
        return [f"{subject} be told apart from {baseline} in {' or '.join(level)}."]
    if not all(each.real for each in tested):
        clauses.append("no other difference is significant")
    return [f"Compared with {baseline}, {'; '.join(clauses)}."]


def _runs(section: Section, found: Sequence[Difference]) -> str:
    by_name: dict[str, list[Difference]] = {}
    for each in found:
        by_name.setdefault(each.entry.name, []).append(each)
    return listed(
        [
            _quoted(name) + (_in_splits(section, len(each)) or f" ({each[0].value:+.3f})")
            for name, each in by_name.items()
        ]
    )


def _skill(section: Section) -> list[str]:
    tested = [
        (name, row)
        for panel in section.panels
        for name, row in panel.named
        if row.verdict and panel.controls and not row.record.model.control
    ]
    if not tested:
        return []
    skilled = Counter(name for name, row in tested if row.skill)
    names = list(dict.fromkeys(name for name, _ in tested))
    if not skilled:
        who = "no run is" if names[1:] else f"{_quoted(names[0])} is not"
    elif skilled.total() == len(tested):
        who = "every run is" if names[1:] else f"{_quoted(names[0])} is"
    else:
        runs = [_quoted(name) + _in_splits(section, count) for name, count in skilled.items()]
        who = f"only {listed(runs)} {'are' if runs[1:] else 'is'}"
    return [f"In these tests of matched AUC, {who} shown to beat chance and every control."]


def _in_splits(section: Section, count: int) -> str:
    return f" (in {count} of {len(section.panels)} splits)" if section.panels[1:] else ""


def _controls(section: Section) -> list[str]:
    ahead = [
        control.record
        for panel in section.panels
        for control in panel.best_controls(["auc"])
        if panel.rows and all(_auc(row) <= _auc(control) for row in panel.rows)
    ]
    if ahead and section.panels[1:]:
        return [f"A control has the highest AUC in {len(ahead)} of {len(section.panels)} splits."]
    return [f"No run's AUC exceeds the control {x.label} ({x.mean('auc'):.3f})." for x in ahead]


def _auc(row: Row) -> float:
    return row.record.mean("auc") or 0


def _metric(name: str) -> str:
    return heading(name).replace("Matched", "matched")


def _quoted(name: str) -> str:
    return f"“{name}”" if " " in name else name
