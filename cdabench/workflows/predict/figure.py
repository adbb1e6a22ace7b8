"""A candidate's neighbourhood, drawn as in MHDA's Figure 7A."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cdabench.reports.figures.style import BLUE, GREEN, GREY, INK, PURPLE, VERMILION, styled
from cdabench.text import cell
from cdabench.workflows.predict.neighbourhood import UNRELATED
from cdabench.workflows.predict.result import Candidate

_EDGES: dict[str, dict[str, Any]] = {
    "candidate": {"color": VERMILION, "linestyle": "--", "linewidth": 2},
    "known link": {"color": GREY, "linewidth": 1.1},
    "similarity to the candidate's end": {"color": GREEN, "linestyle": ":", "linewidth": 1.3},
}
_LABEL_WIDTH = 34


@styled
def neighbourhood_figure(candidate: Candidate) -> Figure:
    """Draw circRNAs on the left and diseases on the right, with the candidate on top."""
    links = candidate.nearest
    circrnas = {candidate.circrna: ""} | {link.circrna: link.circrna_relation for link in links}
    diseases = {candidate.disease: ""} | {link.disease: link.disease_relation for link in links}
    depth = max(len(circrnas), len(diseases))
    figure = Figure(figsize=(7.5, 1.2 + 0.6 * depth), layout="constrained")
    axes = figure.add_subplot(xlim=(-1.3, 2.3), ylim=(depth - 0.5, -0.6))
    axes.set_axis_off()
    axes.plot([0, 1], [0, 0], **_EDGES["candidate"])
    tie = f", shared by {candidate.tied}" if candidate.tied > 1 else ""
    axes.text(0.5, -0.15, f"score {candidate.score:.4g}, rank {candidate.rank}{tie}", ha="center")
    for link in links:
        levels = [list(circrnas).index(link.circrna), list(diseases).index(link.disease)]
        axes.plot([0, 1], levels, **_EDGES["known link"])
    _draw_side(axes, circrnas, 0, marker="o", color=BLUE)
    _draw_side(axes, diseases, 1, marker="s", color=PURPLE)
    handles = [Line2D([], [], label=label, **style) for label, style in _EDGES.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    return figure


def _draw_side(axes: Axes, relations: dict[str, str], x: int, **node: Any) -> None:
    outward = 1 if x else -1
    for level, (name, relation) in enumerate(relations.items()):
        axes.plot([x], [level], markersize=8 if level else 12, zorder=3, **node)
        lines = textwrap.wrap(cell(name), _LABEL_WIDTH, max_lines=2)
        if level:
            lines.append(cell(relation))
        axes.text(
            x + 0.2 * outward,
            level,
            "\n".join(lines),
            ha="left" if x else "right",
            va="center",
            color=GREY if level else INK,
        )
        if level and relation != UNRELATED:
            bend = f"arc3,rad={0.6 * outward / (level + 1) ** 0.7}"
            style = {"arrowstyle": "-", "connectionstyle": bend}
            style |= _EDGES["similarity to the candidate's end"]
            axes.annotate("", (x, 0), (x, level), arrowprops=style, zorder=2)
