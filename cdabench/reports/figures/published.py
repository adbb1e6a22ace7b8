"""Published figures against measured ones."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cdabench.reports.board import Table
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import Rows, key_entry, sheet
from cdabench.reports.published import claim

MEASURED: dict[str, Any] = {"ls": "", "marker": "s", "ms": 4.5, "color": style.INK}
_PAPER: dict[str, Any] = {"ls": "", "marker": "D", "ms": 4.5, "color": style.VERMILION}
_LOOKS = {True: _PAPER, False: _PAPER | {"markerfacecolor": "white"}}
_NAMES = {True: "published, same matrix", False: "published, not comparable"}
_CEILING: dict[str, Any] = {"color": style.PURPLE, "lw": 1.3, "ls": (0, (1, 1)), "zorder": 1}


class Mark(NamedTuple):
    """A published value at a height."""

    value: float
    y: float
    comparable: bool


def published_key(comparable: Iterable[bool]) -> list[Line2D]:
    """Return the key to the kinds of published mark that occur."""
    return [key_entry(_NAMES[kind], **_LOOKS[kind]) for kind in sorted(set(comparable))[::-1]]


def ceiling_key(table: Table) -> list[Line2D]:
    """Return the key to a table's ceiling, if it has one."""
    if table.ceiling is None:
        return []
    return [key_entry(f"AUC ceiling of links alone ({table.ceiling:.3f})", **_CEILING)]


def draw_ceiling(axes: Axes, table: Table) -> None:
    """Draw a table's ceiling, if it has one."""
    if table.ceiling is not None:
        axes.axvline(table.ceiling, **_CEILING)


def draw_published(axes: Axes, marks: Sequence[Mark]) -> None:
    """Draw published values, hollow where they are not comparable with ours."""
    for kind, look in _LOOKS.items():
        group = [mark for mark in marks if mark.comparable == kind]
        axes.plot([m.value for m in group], [m.y for m in group], clip_on=False, **look)


def draw_gaps(axes: Axes, pairs: Sequence[tuple[float, Mark]]) -> None:
    """Draw published values, each tied to the measured one: by dots, if not comparable."""
    for ours, mark in pairs:
        dashes = "-" if mark.comparable else (0, (1, 2))
        axes.plot((ours, mark.value), (mark.y, mark.y), color=style.VERMILION, lw=1, ls=dashes)
    draw_published(axes, [mark for _, mark in pairs])


@style.styled
def published_figure(table: Table) -> Figure | None:
    """Draw each paper's headline figure beside the same metric as measured on this table."""
    found = [
        (f"{row.record.label} ({paper.headline})", ours, paper)
        for row in table.models
        if (paper := claim(row.record)) and (ours := row.record.mean(paper.headline)) is not None
    ]
    if not found:
        return None
    found.sort(key=lambda each: -each[1])
    rows = Rows([label for label, _, _ in found])
    pairs = [
        (ours, Mark(paper.metrics[paper.headline], y, not paper.obstacle))
        for (_, ours, paper), y in zip(found, rows.y, strict=True)
    ]
    key = [key_entry("measured here", **MEASURED), *published_key(m.comparable for _, m in pairs)]
    figure, (axes,) = sheet(rows.height, left=rows.margin, key=key + ceiling_key(table))
    rows.draw(axes)
    draw_ceiling(axes, table)
    draw_gaps(axes, pairs)
    axes.plot([ours for ours, _ in pairs], rows.y, **MEASURED)
    axes.set(xlim=(min(axes.get_xlim()[0], 0.5), 1), xlabel="The metric that the paper reports")
    return figure
