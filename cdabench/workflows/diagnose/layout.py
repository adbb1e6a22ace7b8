"""A diagnosis as text for the terminal."""

import textwrap
from collections.abc import Mapping

from cdabench.reports.board import Board
from cdabench.reports.provisos import marked
from cdabench.stats import Estimate
from cdabench.text import cell, paragraph, plain_table, terminal_width
from cdabench.workflows.diagnose.evidence import HOST_GENE_SUM
from cdabench.workflows.diagnose.result import Figure, Measured

_HEADINGS = {
    "degree": "by degree of the row:",
    "host gene": "by host gene:",
    "disease": "by disease:",
}


def render(found: Measured, findings: Mapping[str, str]) -> str:
    """Return the tables, and then the findings."""
    run = found.run
    parts = [
        paragraph(f"{marked(run.label, run)} on {Board.of(run).title}") + f"\nRun {run.id}",
        *_shortcuts(found),
        *_groups(found),
        *_inputs(found),
        "Findings\n" + "\n".join(map(_item, findings.values())),
    ]
    return "\n\n".join(parts)


def _item(text: str) -> str:
    width = min(terminal_width(), 100)
    return textwrap.fill(
        cell(text), width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
    )


def _share(value: float | None) -> str:
    return cell(None) if value is None else f"{value:.0%}"


def _shortcuts(found: Measured) -> list[str]:
    rows = [[name, _share(x["variance"]), x["auc"]] for name, x in found.shortcuts.items()]
    rows.insert(0, ["none", "", found.run.mean("auc")])
    return [
        "What the numbers of training links explain\n"
        + plain_table(["trait", "variance explained", "plain AUC with it held equal"], rows),
        paragraph(
            f"A row is a {found.run.dataset.kind.label}. Its degree, like the popularity of a "
            "disease, is its number of training links. "
            f"{found.auc_ties:.0%} of the comparisons of plain AUC are ties."
        ),
    ]


def _figure(figure: Figure | None) -> list[str]:
    test = figure.test if figure else None
    return [cell(figure and figure.value), f"{test.low:.3f}-{test.high:.3f}" if test else ""]


def _groups(found: Measured) -> list[str]:
    header = ["test links", "n", "ties", "model", "95% CI"]
    header += ["leader", "95% CI"] if found.leader else []
    rows: list[list[object]] = []
    heading = None
    for group, result in found.groups.items():
        if group.by != heading and group.by in _HEADINGS:
            rows.append([_HEADINGS[group.by]])
        heading = group.by
        name = f"  {group.name}" if group.by in _HEADINGS else group.name
        figures = [*_figure(result.own), *_figure(result.leader)]
        rows.append([name, result.links, _share(result.ties), *figures])
    note = "Both ends of a warm link have a training link. n counts the links that have a match."
    if leader := found.leader:
        note += (
            f" The leader is {marked(leader.label, leader)}, the best other model on this board."
        )
        if leader.command and any(
            x.leader is None for g, x in found.groups.items() if not g.metric
        ):
            note += f" To fill its column, run: {leader.command} --rerun"
    rows = [(row + [""] * len(header))[: len(header)] for row in rows]
    return [f"Matched AUC, where chance is 0.5\n{plain_table(header, rows)}", paragraph(note)]


def _inputs(found: Measured) -> list[str]:
    def interval(test: Estimate | None) -> str:
        return f"{test.low:+.3f} to {test.high:+.3f}" if test else ""

    judged = found.remedies
    if not judged.gains:
        return [paragraph("No input was judged: there is none, or there are no links to judge on.")]
    rows = [
        [
            f"{name} (used)" if name in found.run.model.inputs else name,
            f"{value:+.3f}",
            interval(test),
            test and test.p,
        ]
        for name, value, test in judged.gains
    ]
    note = (
        f"Each input is added to the model's scores, which have {judged.base:.3f} on these links."
        if judged.base is not None
        else "The model has no scores for these links, so each input is judged alone."
    )
    if any(gain.input == HOST_GENE_SUM for gain in judged.gains):
        note += f" The row {HOST_GENE_SUM!r} is the sum of all inputs that come from host genes."
    return [
        f"What an input adds to matched AUC, on {judged.links} links\n"
        + plain_table(["input", "gain", "95% CI", "p"], rows),
        paragraph(f"{note} The p-values are corrected for the number of inputs."),
    ]
