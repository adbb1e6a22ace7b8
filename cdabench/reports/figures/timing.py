"""Skill against the time of a fit."""

import math
from itertools import accumulate

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from scipy.optimize import isotonic_regression

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import Table
from cdabench.reports.figures import style
from cdabench.reports.figures.intervals import CHANCE_LINE, measured
from cdabench.reports.figures.layout import PAD, Rows, key_entry, sheet, wrap
from cdabench.reports.headings import heading
from cdabench.reports.words import caveats
from cdabench.stats.inference import CHANCE
from cdabench.text import duration

_FAN = 0.55
_LOWEST = 2.4


@style.styled
def timing_figure(table: Table) -> Figure | None:
    """Draw ``matched_auc`` against seconds per fold, marking models that no faster one beats."""
    points = [
        (seconds, row.record.mean(RANKING_METRIC) or 0, f"{row.record.label}, {duration(seconds)}")
        for row in measured(table.models)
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
        height, left=0.65, right=rows.margin + _FAN, key=key, notes=caveats(table.models)
    )

    axes.axhline(CHANCE, **CHANCE_LINE)
    axes.plot([p[0] for p in rest], [p[1] for p in rest], "o", color=style.GREY, mfc="white")
    axes.plot([p[0] for p in front], [p[1] for p in front], "o", color=style.BLUE)
    powers = [math.log10(seconds) for seconds, _, _ in points]
    decades = range(math.floor(min(powers) - 0.1), math.ceil(max(powers) + 0.1) + 1)
    axes.set(xscale="log", xlabel="CPU seconds per fold", ylabel=heading(RANKING_METRIC))
    axes.set_xticks([10.0**each for each in decades], [f"{10.0**each:g}" for each in decades])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(10.0 ** decades[0], 10.0 ** decades[-1]), ylim=axes.get_ylim())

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
