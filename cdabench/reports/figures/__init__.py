"""Figures, drawn from records alone.

Each drawing function returns a matplotlib ``Figure``, or ``None`` if there is nothing to draw.
"""

from cdabench.reports.figures.bars import bars_figure
from cdabench.reports.figures.curves import pr_figure, roc_figure
from cdabench.reports.figures.headline import headline_figure, write_headline
from cdabench.reports.figures.intervals import intervals_figure
from cdabench.reports.figures.published import published_figure
from cdabench.reports.figures.ranks import ranks_figure
from cdabench.reports.figures.saving import SUFFIXES, encode, save_figure
from cdabench.reports.figures.timing import timing_figure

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
