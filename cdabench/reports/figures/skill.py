"""A board's ``matched_auc``: with its interval against chance, and against the time of a fit."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from scipy.optimize import isotonic_regression

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import Board, Row, by_metric
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import PAD, Rows, key_entry, sheet, wrap
from cdabench.reports.findings import caveats
from cdabench.reports.labels import heading
from cdabench.reports.provisos import provisos
from cdabench.stats import CHANCE
from cdabench.text import duration

_TONES: dict[str, tuple[str, style.Look]] = {
    "skill": ("shows skill", {"color": style.BLUE, "marker": "o"}),
    "unverified": (
        "above every control, unverified",
        {"color": style.PURPLE, "marker": "D", "mfc": "white"},
    ),
    "above": ("above chance", {"color": style.BLUE, "marker": "^", "mfc": "white"}),
    "level": ("cannot be told from chance", {"color": style.GREY, "marker": "o", "mfc": "white"}),
    "below": ("below chance", {"color": style.VERMILION, "marker": "v"}),
    "unranked": ("not ranked", {"color": style.GREY, "marker": "x"}),
}
_FAN = 0.55
_LOWEST = 2.4


def by_skill(rows: Sequence[Row]) -> list[Row]:
    """Return the rows that have a ``matched_auc``, from the highest down."""
    return [row for _, row in by_metric(rows)]


def footnotes(rows: Sequence[Row]) -> list[str]:
    """Return what must be said below a figure of these rows' verdicts."""
    return [*provisos(row.record for row in rows), *caveats(rows)]


def verdict_key(rows: Sequence[Row]) -> list[Line2D]:
    """Return the key to the marks that these rows get."""
    used = {row.tone for row in rows}
    return [
        key_entry(text, lw=1.3, **look) for tone, (text, look) in _TONES.items() if tone in used
    ]


def draw_intervals(axes: Axes, placed: Sequence[tuple[Row, float]]) -> None:
    """Draw each row's interval at its height, and the line of chance."""
    for tone, (_, look) in _TONES.items():
        group = [(row, y) for row, y in placed if row.tone == tone]
        if spans := [(y, row.estimate.low, row.estimate.high) for row, y in group if row.estimate]:
            heights, lows, highs = zip(*spans, strict=True)
            axes.hlines(heights, lows, highs, look["color"], lw=1.3)
        values = [row.record.mean(RANKING_METRIC) or 0 for row, _ in group]
        axes.plot(values, [y for _, y in group], ls="", **look)
    axes.axvline(CHANCE, **style.CHANCE_LINE)
    low, high = axes.get_xlim()
    axes.set_xlim(min(low, CHANCE - 0.03), max(high, CHANCE + 0.03))
    axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    axes.set_xlabel(f"{heading(RANKING_METRIC)} and 95% interval")


@style.styled
def intervals_figure(board: Board) -> Figure | None:
    """Draw the intervals of a board's models and controls."""
    models = [*by_skill(board.models), *by_skill(board.unranked)]
    controls = by_skill(board.controls)
    shown = [*models, *controls]
    if not shown:
        return None
    rows = Rows([row.marked_label for row in models], [row.marked_label for row in controls])
    figure, (axes,) = rows.sheet(key=verdict_key(shown), notes=footnotes(shown))
    draw_intervals(axes, list(zip(shown, rows.y, strict=True)))
    return figure


@style.styled
def timing_figure(board: Board) -> Figure | None:
    """Draw ``matched_auc`` against seconds per fold, marking models that no faster one beats."""
    points = [
        (seconds, mean, f"{row.marked_label}, {duration(seconds)}")
        for mean, row in by_metric(board.models)
        if (seconds := row.record.cost("cpu_seconds"))
    ]
    if not points:
        return None
    # Points come from the best down, so one is on the front if it is the fastest so far.
    fastest = accumulate((seconds for seconds, _, _ in points), min)
    front = [point for point, least in zip(points, fastest, strict=True) if point[0] == least]
    rest = [point for point in points if point not in front]
    rows = Rows([label for _, _, label in points])
    height = max(rows.height * 1.1, _LOWEST)
    key = [key_entry("no faster model scores higher", color=style.BLUE, marker="o", ls="")]
    figure, (axes,) = sheet(
        height, left=0.65, right=rows.margin + _FAN, key=key, notes=footnotes(board.models)
    )

    axes.axhline(CHANCE, **style.CHANCE_LINE)
    axes.plot([p[0] for p in rest], [p[1] for p in rest], "o", color=style.GREY, mfc="white")
    axes.plot([p[0] for p in front], [p[1] for p in front], "o", color=style.BLUE)
    powers = [math.log10(seconds) for seconds, _, _ in points]
    decades = range(math.floor(min(powers) - 0.1), math.ceil(max(powers) + 0.1) + 1)
    ticks = [10.0**power for power in decades]
    axes.set(xscale="log", xlabel="CPU seconds per fold", ylabel=heading(RANKING_METRIC))
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(ticks[0], ticks[-1]), ylim=axes.get_ylim())

    # Labels stand in a column in the order of their points, each as near to its own as the others
    # allow. Less their places when packed tight, that is an isotonic regression.
    inch = figure.dpi / axes.bbox.width
    to_axes = axes.transData + axes.transAxes.inverted()
    spots = to_axes.transform([point[:2] for point in points])
    packed = np.array(rows.y) / height
    shifts = isotonic_regression(1 - spots[:, 1] - packed).x.clip(0, 1 - rows.height / height)
    leaders = []
    for point, (x, y), row_y in zip(points, spots, 1 - packed - shifts, strict=True):
        leaders.append([(x, y), (1, y), (1 + _FAN * inch, row_y)])
        axes.text(
            1 + (_FAN + PAD / 2) * inch,
            row_y,
            wrap(point[2]),
            transform=axes.transAxes,
            va="center",
            color=style.BLUE if point in front else style.INK,
        )
    lines = LineCollection(leaders, colors=style.PALE, linewidths=0.5, zorder=0, clip_on=False)
    lines.set_transform(axes.transAxes)
    axes.add_collection(lines, autolim=False)
    return figure
