"""Each run's ``matched_auc`` with its interval, against chance."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import ABOVE, BELOW, Row, Table
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import Rows, key_entry, sheet
from cdabench.reports.headings import heading
from cdabench.reports.words import caveats
from cdabench.stats.inference import CHANCE

_LEVEL = "cannot be told from chance"
_LOOKS: dict[str, dict[str, Any]] = {
    "shows skill": {"color": style.BLUE, "marker": "o"},
    ABOVE: {"color": style.BLUE, "marker": "^", "markerfacecolor": "white"},
    _LEVEL: {"color": style.GREY, "marker": "o", "markerfacecolor": "white"},
    BELOW: {"color": style.VERMILION, "marker": "v"},
}
CHANCE_LINE: dict[str, Any] = {"color": style.INK, "lw": 0.7, "ls": (0, (4, 3)), "zorder": 1}


def _kind(row: Row) -> str:
    if row.skill:
        return "shows skill"
    return row.verdict if row.verdict in _LOOKS and row.verdict else _LEVEL


def measured(rows: Sequence[Row]) -> list[Row]:
    """Return the rows that have a ``matched_auc``, from the highest down."""
    kept = (row for row in rows if row.record.mean(RANKING_METRIC) is not None)
    return sorted(kept, key=lambda row: -(row.record.mean(RANKING_METRIC) or 0))


def verdict_key(rows: Sequence[Row]) -> list[Line2D]:
    """Return the key to the marks that these rows get."""
    used = set(map(_kind, rows))
    return [key_entry(kind, lw=1.3, **look) for kind, look in _LOOKS.items() if kind in used]


def draw_intervals(axes: Axes, placed: Sequence[tuple[Row, float]]) -> None:
    """Draw each row's interval at its height, and the line of chance."""
    for kind, look in _LOOKS.items():
        group = [(row, y) for row, y in placed if _kind(row) == kind]
        if spans := [(y, row.estimate.low, row.estimate.high) for row, y in group if row.estimate]:
            heights, lows, highs = zip(*spans, strict=True)
            axes.hlines(heights, lows, highs, look["color"], lw=1.3)
        values = [row.record.mean(RANKING_METRIC) or 0 for row, _ in group]
        axes.plot(values, [y for _, y in group], ls="", **look)
    axes.axvline(CHANCE, **CHANCE_LINE)
    low, high = axes.get_xlim()
    axes.set_xlim(min(low, CHANCE - 0.03), max(high, CHANCE + 0.03))
    axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    axes.set_xlabel(f"{heading(RANKING_METRIC)} and 95% interval")


@style.styled
def intervals_figure(table: Table) -> Figure | None:
    """Draw the intervals of a table's models and controls."""
    models, controls = measured(table.models), measured(table.controls)
    shown = [*models, *controls]
    if not shown:
        return None
    rows = Rows([row.record.label for row in models], [row.record.label for row in controls])
    figure, (axes,) = sheet(
        rows.height, left=rows.margin, key=verdict_key(shown), notes=caveats(shown)
    )
    rows.draw(axes)
    draw_intervals(axes, list(zip(shown, rows.y, strict=True)))
    return figure
