"""The sentences that say what a section of a suite shows."""

from collections import Counter
from collections.abc import Sequence

from cdabench.reports import provisos
from cdabench.reports.findings import caveats, control_ahead, listed
from cdabench.reports.labels import spelled
from cdabench.reports.sections import TESTED, Difference, Section


def section_verdict(section: Section) -> list[str]:
    """Say which runs differ from the baseline, which show skill, and what to beware of."""
    studied = [study.finding for study in section.studies]
    if "results" not in section.tables:
        return studied
    records = [row.record for row in section.rows]
    sentences = [*provisos.outdated(records), *_against_baseline(section), *_tuning(section)]
    sentences += _section_skill(section)
    panels = section.panels
    ahead = [text for x in panels if (text := control_ahead(x.rows, x.controls, "auc"))]
    if ahead and len(panels) > 1:
        sentences.append(f"A control has the highest AUC in {len(ahead)} of {len(panels)} splits.")
    elif ahead:
        sentences.append(f"No run's AUC exceeds {ahead[0]}.")
    sentences += [*provisos.unverified(records), *provisos.refused(records)]
    return sentences + caveats(section.rows) + studied


def _against_baseline(section: Section) -> list[str]:
    if not section.differences:
        return []
    baseline = _quoted(section.differences[0].baseline.name)
    tested = [gap for gap in section.differences if gap.test]
    if not tested:
        return [f"There are too few independent test links to test anything against {baseline}."]
    metrics = [metric for metric in TESTED if any(gap.metric == metric for gap in tested)]
    clauses = []
    for metric in metrics:
        gaps = [gap for gap in tested if gap.significant and gap.metric == metric]
        sides = {
            "higher": [gap for gap in gaps if gap.value > 0],
            "lower": [gap for gap in gaps if gap.value < 0],
        }
        if parts := [f"{k} for {_differing(section, v)}" for k, v in sides.items() if v]:
            clauses.append(f"{spelled(metric)} is {', and '.join(parts)}")
    if not clauses:
        runs = {gap.entry.name for gap in tested}
        subject = f"None of the {len(runs)} other runs can"
        if len(runs) == 1:
            subject = f"{_quoted(*runs)} cannot"
        return [f"{subject} be told apart from {baseline} in {' or '.join(map(spelled, metrics))}."]
    if not all(gap.significant for gap in tested):
        clauses.append("no other difference is significant")
    return [f"Compared with {baseline}, {'; '.join(clauses)}."]


def _tuning(section: Section) -> list[str]:
    tested = [gap for gap in section.tuning_gains if gap.test]
    changed = [f"{gap.baseline.name} ({gap.value:+.3f})" for gap in tested if gap.significant]
    if changed:
        return [f"Tuning changes the matched AUC of {listed(changed)} significantly."]
    return ["Tuning changes no model's matched AUC significantly."] if tested else []


def _differing(section: Section, gaps: Sequence[Difference]) -> str:
    if len(section.panels) == 1:
        values = {gap.entry.name: gap.value for gap in gaps}
        return listed([f"{_quoted(name)} ({value:+.3f})" for name, value in values.items()])
    return _in_splits(section, Counter(gap.entry.name for gap in gaps))


def _section_skill(section: Section) -> list[str]:
    tested = [
        (name, row)
        for panel in section.panels
        for name, row in panel.named
        if row.verdict and panel.controls and not row.record.model.control
    ]
    if not tested:
        return []
    skilled = Counter(name for name, row in tested if row.beats_controls)
    names = list(dict.fromkeys(name for name, _ in tested))
    if not skilled:
        who = "no run is" if len(names) > 1 else f"{_quoted(names[0])} is not"
    elif all(row.skill for _, row in tested):
        who = "every run is" if len(names) > 1 else f"{_quoted(names[0])} is"
    else:
        who = f"{_in_splits(section, skilled)} {'are' if len(skilled) > 1 else 'is'}"
        if skilled.total() < len(tested):
            who = f"only {who}"
    return [f"In these tests of matched AUC, {who} shown to beat chance and every control."]


def _in_splits(section: Section, counts: Counter[str]) -> str:
    """List runs, each with its number of splits if the section has several."""
    if (total := len(section.panels)) == 1:
        return listed(list(map(_quoted, counts)))
    return listed([f"{_quoted(k)} (in {count} of {total} splits)" for k, count in counts.items()])


def _quoted(name: str) -> str:
    return f"“{name}”" if " " in name else name
