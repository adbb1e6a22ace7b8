"""Figures of boards and suites.

Each drawing function returns a matplotlib ``Figure``, or ``None`` if there is nothing to draw.
"""

from cdabench.reports.figures.bars import bars_figure
from cdabench.reports.figures.critical_difference import ranks_figure
from cdabench.reports.figures.curves import pr_figure, roc_figure
from cdabench.reports.figures.published import headline_figure, published_figure, write_headline
from cdabench.reports.figures.skill import intervals_figure, timing_figure
from cdabench.reports.figures.style import SUFFIXES, encode, save_figure

__all__ = [
    "SUFFIXES",
    "bars_figure",
    "encode",
    "headline_figure",
    "intervals_figure",
    "pr_figure",
    "published_figure",
    "ranks_figure",
    "roc_figure",
    "save_figure",
    "timing_figure",
    "write_headline",
]
