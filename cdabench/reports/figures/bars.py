"""The bar chart of a suite's grid."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import Row
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import Rows, key_entry
from cdabench.reports.figures.published import Mark, draw_published, published_key
from cdabench.reports.labels import heading
from cdabench.reports.provisos import provisos
from cdabench.reports.published import Claim
from cdabench.reports.sections import Panel
from cdabench.stats import CHANCE
from cdabench.suites.outline import DEFAULT_METRICS
from cdabench.text import cell

_PANEL = 1.6
_GAP = 0.3
_ROOM_FOR_A_NUMBER = 0.33
_BARS = {False: "#a9d6f2", True: style.PALE}
"""The colour of a bar, by whether it is a control's."""


@style.styled
def bars_figure(panel: Panel, metrics: Sequence[str] = DEFAULT_METRICS) -> Figure | None:
    """Draw a few metrics of each run and control. A paper's figures get a row of their own."""
    if not panel.rows:
        return None
    lines: list[tuple[str, Row | None, Claim | None]] = []
    for entry in panel.entries:
        if entry.is_run:
            name = entry.name if entry.row else f"{entry.name} ({entry.status})"
            lines.append((name, entry.row, None))
        if entry.published and entry.published.metrics.keys() & set(metrics):
            lines.append((f"{entry.name}, published", None, entry.published))
    controls = panel.best_controls(metrics)
    rows = Rows([name for name, _, _ in lines], [row.label for row in controls])
    runs = list(zip([*(row for _, row, _ in lines), *controls], rows.y, strict=True))
    papers = [(paper, y) for (_, _, paper), y in zip(lines, rows.y, strict=False) if paper]
    spread = "sd; 95% interval for matched AUC" if RANKING_METRIC in metrics else "sd"
    key = [
        key_entry("measured mean", color=_BARS[False], lw=7, solid_capstyle="butt"),
        key_entry(spread, color=style.INK, lw=1),
        *published_key(not paper.obstacle for paper, _ in papers),
    ]
    figure, panels = rows.sheet(
        top=0.3,
        bottom=0.3,
        width=rows.margin + _PANEL * len(metrics),
        panels=len(metrics),
        gap=_GAP,
        key=key,
        notes=provisos(row.record for row in panel.rows),
    )
    for axes, name in zip(panels, metrics, strict=True):
        least = _bars(axes, runs, name)
        marks = [Mark(x.metrics[name], y, not x.obstacle) for x, y in papers if name in x.metrics]
        draw_published(axes, marks)
        for value, y, _ in marks:
            x = value - _ROOM_FOR_A_NUMBER - 0.02 if value > CHANCE else value + 0.06
            _number(axes, value, (x, y), hides=True, color=style.VERMILION)
        if name in ("auc", RANKING_METRIC):
            axes.axvline(CHANCE, **style.CHANCE_LINE)
        axes.set_xticks((0, 0.5, 1), ("0", "0.5", "1"))
        axes.set_xlim(least, 1)
        axes.set_title(heading(name), loc="left", y=1)
    return figure


def _bars(axes: Axes, runs: Sequence[tuple[Row | None, float]], metric: str) -> float:
    """Draw each run's mean at its height, and return where the axis must start."""
    bars = [
        (y, mean, *(row.spread(metric) or (mean, mean)), _BARS[row.record.model.control])
        for row, y in runs
        if row and (mean := row.record.mean(metric)) is not None
    ]
    if not bars:
        return 0
    heights, means, lows, highs, colours = zip(*bars, strict=True)
    axes.hlines(heights, 0, means, colours, lw=11, zorder=0.5)
    axes.hlines(heights, lows, highs, style.INK, lw=1)
    for y, mean, low, high, _ in bars:
        inside = low > _ROOM_FOR_A_NUMBER
        _number(axes, mean, (0.03 if inside else max(high, 0) + 0.03, y), hides=not inside)
    return float(min(0, *lows))


def _number(axes: Axes, value: float, at: tuple[float, float], *, hides: bool, **look: Any) -> None:
    """Print a value in its bar, or else beside its mark, where it ``hides`` the lines behind."""
    behind = {"color": "white", "pad": 0.4} if hides else None
    size = style.FONT_SIZE - 1.5
    axes.text(*at, cell(value), va="center_baseline", size=size, bbox=behind, **look)
