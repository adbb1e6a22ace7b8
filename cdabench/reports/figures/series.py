"""What tells several runs apart in one figure, also in grey."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cdabench.reports.figures import style
from cdabench.reports.figures.layout import WIDTH, sheet

COLOURS = (style.BLUE, style.VERMILION, style.GREEN, style.PURPLE, style.ORANGE, style.SKY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
CONTROL: dict[str, Any] = {"color": style.INK, "ls": (0, (1, 1)), "lw": 1.5}
FAINT_CHANCE: dict[str, Any] = {"color": style.GREY, "lw": 0.6, "ls": (0, (6, 4))}
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2.5, 1)), (0, (8, 1.5, 2.5, 1.5)))


def looks(count: int, *, marked: bool = False) -> list[dict[str, Any]]:
    """Return a colour and dashes for each of some lines, and if ``marked`` a marker."""
    kinds = zip(range(count), cycle(COLOURS), cycle(_DASHES), cycle(MARKERS), strict=False)
    return [
        {"color": colour, "ls": dashes, "lw": 1.5} | ({"marker": marker, "ms": 4} if marked else {})
        for _, colour, dashes, marker in kinds
    ]


def side_by_side(
    titles: Sequence[str], across: str, key: Sequence[Line2D] = ()
) -> tuple[Figure, list[Axes]]:
    """Make a titled plot for each of a few quantities, all against the one called ``across``."""
    width = max(WIDTH, 2.45 * len(titles))
    figure, panels = sheet(1.9, top=0.3, width=width, panels=len(titles), gap=0.55, key=key)
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left", y=1)
        axes.set_xlabel(across)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    return figure, panels
