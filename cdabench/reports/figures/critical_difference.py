"""The critical-difference diagram of mean ranks across datasets (Demšar, 2006)."""

from bisect import bisect_left
from collections.abc import Sequence

from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cdabench.reports.figures import style
from cdabench.reports.figures.layout import Rows, key_entry, sheet, widest, wrap
from cdabench.stats import MeanRanks

_BAR_STEP = 0.075


def cliques(ranks: Sequence[float], difference: float) -> list[tuple[float, float]]:
    """Return the ends of each largest run of rising ranks that are closer than ``difference``."""
    found = []
    reached = 0
    for first, rank in enumerate(ranks):
        last = bisect_left(ranks, rank + difference) - 1
        if last > max(first, reached):
            found.append((rank, ranks[last]))
            reached = last
    return found


@style.styled
def ranks_figure(ranks: MeanRanks, notes: Sequence[str] = ()) -> Figure:
    """Draw models on an axis of mean rank, with bars over those that cannot be told apart."""
    values = list(ranks.ranks.values())
    count = len(values)
    labels = [f"{label} ({rank:.1f})" for label, rank in ranks.ranks.items()]
    half = (count + 1) // 2
    sides = (list(range(half)), list(range(count - 1, half - 1, -1)))
    rows = Rows([max(labels[index], labels[-1 - index], key=len) for index in range(half)])
    bars = cliques(values, ranks.critical_difference)
    start = _BAR_STEP * (len(bars) + 1)
    height = start + rows.height
    bar = f"closer than {ranks.critical_difference:.1f}: not told apart"
    if ranks.critical_difference > values[-1] - values[0]:
        bar = "too few datasets to tell any apart"
    margins = [widest(wrap(labels[index]) for index in side) + 0.1 for side in sides]
    figure, (axes,) = sheet(
        height,
        left=margins[0],
        right=margins[1],
        top=0.5,
        bottom=0.05,
        width=7.5,
        key=[key_entry(bar, color=style.BLUE, lw=3)] if bars else [],
        notes=notes,
    )
    overhang = 0.02 * (count - 1)
    elbows = []
    edges = (1 - overhang, count + overhang)
    for side, edge, align in zip(sides, edges, ("right", "left"), strict=True):
        for index, y in zip(side, rows.y, strict=False):
            elbows.append([(values[index], 0), (values[index], start + y), (edge, start + y)])
            beyond = edge + (overhang if align == "left" else -overhang) / 2
            axes.text(beyond, start + y, wrap(labels[index]), ha=align, va="center")
    axes.add_collection(LineCollection(elbows, colors=style.GREY, linewidths=0.6, clip_on=False))
    for place, ends in enumerate(bars, start=1):
        heights = [place * _BAR_STEP] * 2
        axes.plot(ends, heights, color=style.BLUE, lw=3, solid_capstyle="round", clip_on=False)
    ticks = MaxNLocator(integer=True, steps=[1, 2, 5, 10]).tick_values(1, count)
    axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= count)])
    axes.set(xlim=(1, count), ylim=(height, 0), xlabel="Mean rank (1 is best)")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.yaxis.set_visible(False)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    return figure
