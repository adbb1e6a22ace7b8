"""Placing axes, labels and a key, in inches.

Margins come from measuring the labels once. matplotlib's layout engines would draw each figure
again for every format, and move it a little each time.
"""

import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from cdabench.reports.figures.style import FAINT, FONT_SIZE, GREY, INK, Look
from cdabench.text import cell

WIDTH = 5.2
LINE = 0.145
PAD = 0.08
_NARROWEST_PLOT = 2.6
_KEY_HANDLE = 0.55
_LETTER = 0.058


def wrap(label: str) -> str:
    """Break a long label into at most three lines."""
    return textwrap.fill(cell(label), 38, max_lines=3, placeholder="…", break_on_hyphens=False)


@lru_cache(maxsize=1024)
def _line_width(line: str) -> float:
    font = FontProperties(family="DejaVu Sans", size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] / 72


def widest(texts: Iterable[str]) -> float:
    """Return the room that the longest line of any text needs."""
    lines = (line for text in texts for line in text.splitlines())
    return max(map(_line_width, lines), default=0) * 1.03 + 2 * PAD


def key_entry(label: str, **look: Any) -> Line2D:
    """Make an entry of the key that goes below a figure."""
    return Line2D([], [], label=wrap(label), **look)


def key_of(names: Iterable[str], looks: Iterable[Look]) -> list[Line2D]:
    """Make an entry for each name. Looks that are left over get none."""
    return [key_entry(name, **look) for name, look in zip(names, looks, strict=False)]


def sheet(
    height: float,
    *,
    left: float = 0.58,
    right: float = 0.2,
    top: float = 0.12,
    bottom: float = 0.5,
    width: float = WIDTH,
    panels: int = 1,
    gap: float = 0.28,
    key: Sequence[Line2D] = (),
    notes: Sequence[str] = (),
) -> tuple[Figure, list[Axes]]:
    """Make a figure with axes of this height side by side. It widens to fit wide margins.

    The key goes below the axes, and ``notes`` below that.
    """
    width = max(width, left + right + _NARROWEST_PLOT)
    labels = [str(entry.get_label()) for entry in key]
    columns = max(1, min(len(key), int((width - PAD) / (widest(labels) + _KEY_HANDLE))))
    entries = [LINE * (label.count("\n") + 1) + 0.055 for label in labels]
    key_height = float(max(map(np.sum, np.array_split(entries, columns)))) + (PAD if key else 0)
    lines = [line for note in notes for line in textwrap.wrap(cell(note), int(width / _LETTER))]
    key_height += LINE * len(lines)
    bottom += key_height
    total = bottom + height + top
    figure = Figure(figsize=(width, total))
    step = (width - left - right + gap) / panels
    size = ((step - gap) / width, height / total)
    axes = [
        figure.add_axes(((left + place * step) / width, bottom / total, *size))
        for place in range(panels)
    ]
    if lines:
        place = (PAD / width, PAD / 2 / total)
        figure.text(*place, "\n".join(lines), va="bottom", color=GREY, size=FONT_SIZE - 1.5)
    if key:
        figure.legend(
            key,
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, key_height / total),
            ncols=columns,
            borderaxespad=0,
            columnspacing=1.4,
        )
    return figure, axes


def side_by_side(
    titles: Sequence[str], across: str, key: Sequence[Line2D] = (), notes: Sequence[str] = ()
) -> tuple[Figure, list[Axes]]:
    """Make a titled plot for each of a few quantities, all against the one called ``across``."""
    width = max(WIDTH, 2.45 * len(titles))
    figure, panels = sheet(
        1.9, top=0.3, width=width, panels=len(titles), gap=0.55, key=key, notes=notes
    )
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left", y=1)
        axes.set_xlabel(across)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    return figure, panels


class Rows:
    """A row for each label, from the top down, with the controls under a heading of their own."""

    def __init__(self, models: Sequence[str], controls: Sequence[str] = ()) -> None:
        self._texts = list(map(wrap, models))
        if controls:
            self._texts += ["CONTROLS", *map(wrap, controls)]
        self._heading = len(models)
        spacing = 0.045 if len(self._texts) > 12 else 0.12
        heights = np.array([LINE * (text.count("\n") + 1) + spacing for text in self._texts])
        self._places: list[float] = (heights.cumsum() - heights / 2).tolist()
        self.height = float(heights.sum()) + PAD / 2
        self.margin = widest(self._texts)
        self.y = [y for index, y in enumerate(self._places) if index != self._heading]

    def sheet(self, **options: Any) -> tuple[Figure, list[Axes]]:
        """Make a :func:`sheet` whose panels have these rows, with the labels at the left."""
        figure, panels = sheet(self.height, left=self.margin, **options)
        for axes in panels:
            axes.set_ylim(self.height, 0)
            axes.yaxis.set_visible(False)
            axes.spines["left"].set_visible(False)
            axes.hlines(self.y, 0, 1, FAINT, lw=0.6, zorder=0, transform=axes.get_yaxis_transform())
        first = panels[0]
        # Plain texts draw several times faster than tick labels.
        edge = first.get_yaxis_transform()
        x = -PAD / (first.bbox.width / first.figure.dpi)
        for index, (text, y) in enumerate(zip(self._texts, self._places, strict=True)):
            first.text(
                x,
                y,
                text,
                transform=edge,
                ha="right",
                va="center_baseline" if "\n" not in text else "center",
                color=INK if index < self._heading else GREY,
                size=FONT_SIZE - 1.5 if index == self._heading else FONT_SIZE,
            )
        return figure, panels
