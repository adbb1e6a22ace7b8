"""The bar chart of a suite's grid."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import Row
from cdabench.reports.figures import style
from cdabench.reports.figures.intervals import CHANCE_LINE
from cdabench.reports.figures.layout import Rows, key_entry, sheet
from cdabench.reports.figures.published import Mark, draw_published, published_key
from cdabench.reports.suites.lines import heading
from cdabench.stats.inference import CHANCE
from cdabench.text import cell

if TYPE_CHECKING:
    from cdabench.reports.suites.report import Panel

_METRICS = ("auc", "aupr", "f1", RANKING_METRIC)
_PANEL = 1.75
_VALUES = 0.55
_BAR = "#a9d6f2"


@style.styled
def bars_figure(panel: Panel) -> Figure | None:
    """Draw auc, aupr, f1 and ``matched_auc`` of each run, with the paper's figures."""
    if not panel.rows:
        return None
    rows = Rows([heading(entry) for entry in panel.entries])
    placed = list(zip(panel.entries, rows.y, strict=True))
    marks = {
        name: [
            Mark(paper.metrics[name], y, not paper.obstacle)
            for entry, y in placed
            if (paper := entry.published) and name in paper.metrics
        ]
        for name in _METRICS
    }
    key = [
        key_entry("measured mean", color=_BAR, lw=7, solid_capstyle="butt"),
        key_entry(f"sd; 95% interval for {RANKING_METRIC}", color=style.INK, lw=1),
        *published_key(mark.comparable for each in marks.values() for mark in each),
    ]
    figure, panels = sheet(
        rows.height,
        left=rows.margin,
        right=_VALUES,
        top=0.3,
        bottom=0.3,
        width=rows.margin + _PANEL * len(_METRICS),
        panels=len(_METRICS),
        gap=_VALUES,
        key=key,
    )
    rows.draw(*panels)
    for axes, name in zip(panels, _METRICS, strict=True):
        bars = [
            (y, mean, *_ends(entry.row, name, mean))
            for entry, y in placed
            if entry.row and (mean := entry.row.record.mean(name)) is not None
        ]
        if bars:
            heights, means, lows, highs = zip(*bars, strict=True)
            axes.hlines(heights, 0, means, _BAR, lw=11, zorder=0.5)
            axes.hlines(heights, lows, highs, style.INK, lw=1)
        for y, mean, _, _ in bars:
            axes.text(1.05, y, cell(mean), va="center_baseline", size=style.FONT_SIZE - 1)
        if name != "f1":
            axes.axvline(CHANCE, **CHANCE_LINE)
        draw_published(axes, marks[name])
        axes.set_xticks((0, 0.5, 1), ("0", "0.5", "1"))
        axes.set_xlim(0, 1)
        axes.set_title(name, loc="left", y=1)
    return figure


def _ends(row: Row, name: str, mean: float) -> tuple[float, float]:
    if name == RANKING_METRIC:
        return (row.estimate.low, row.estimate.high) if row.estimate else (mean, mean)
    sd = row.record.metrics[name].sd or 0
    return mean - sd, mean + sd
