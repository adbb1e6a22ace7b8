"""The look of every figure."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib.style

P = ParamSpec("P")
T = TypeVar("T")

# Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
# Shape or dashes repeat whatever a colour says, for print in grey.
BLUE, VERMILION, GREEN = "#0072b2", "#d55e00", "#009e73"
PURPLE, ORANGE, SKY = "#cc79a7", "#e69f00", "#56b4e9"
INK, GREY, PALE, FAINT = "#1c2430", "#66707d", "#c3c9d1", "#e9ecf0"
FONT_SIZE = 8.5

_SETTINGS: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": FONT_SIZE + 1.5,
    "font.size": FONT_SIZE,
    "legend.frameon": False,
    "lines.markersize": 5,
    # Many journals refuse the default, Type 3. Embedding is slow, so we keep to one typeface.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    # Without a salt, the ids in an SVG file are random.
    "svg.hashsalt": "cdabench",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
}


def styled(function: Callable[P, T]) -> Callable[P, T]:
    """Run a function under our settings, whatever the caller's are, and restore theirs after."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        with matplotlib.style.context(["default", _SETTINGS]):
            return function(*args, **kwargs)

    return run
