"""The look of every figure, and saving one as a file that is the same at every rendering."""

import io
from collections.abc import Callable
from functools import wraps
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from cdabench.files import PathLike, write_whole
from cdabench.validation import resolve_name

type Look = dict[str, Any]
"""The keyword arguments that give a line or a mark its look."""

# Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
# Shape or dashes repeat whatever a colour says, for print in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, VERMILION, GREEN, PURPLE = COLOURS[:4]
INK = "#1c2430"
GREY = "#66707d"
PALE = "#c3c9d1"
FAINT = "#e9ecf0"
FONT_SIZE = 8.5
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
CONTROL: Look = {"color": INK, "ls": (0, (1, 1)), "lw": 1.5}
CHANCE_LINE: Look = {"color": INK, "lw": 0.7, "ls": (0, (4, 3)), "zorder": 1}
FAINT_CHANCE: Look = {"color": GREY, "lw": 0.6, "ls": (0, (6, 4))}
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2.5, 1)), (0, (8, 1.5, 2.5, 1.5)))
_NO_STAMPS: dict[str, dict[str, None]] = {
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": None, "CreationDate": None, "Producer": None},
    "png": {"Software": None},
}
SUFFIXES = tuple(_NO_STAMPS)
_DPI = 200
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


def styled[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Run a function under our settings, whatever the caller's are, and restore theirs after."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        with matplotlib.style.context(["default", _SETTINGS]):
            return function(*args, **kwargs)

    return run


def looks(count: int, *, marked: bool = False) -> list[Look]:
    """Return a colour and dashes for each of some lines, and if ``marked`` a marker."""
    kinds = zip(cycle(COLOURS), cycle(_DASHES), cycle(MARKERS), strict=False)
    return [
        {"color": colour, "ls": dashes, "lw": 1.5} | ({"marker": marker, "ms": 4} if marked else {})
        for colour, dashes, marker in islice(kinds, count)
    ]


@styled
def encode(figure: Figure, suffix: str) -> bytes:
    """Return a figure as ``svg``, ``pdf`` or ``png``."""
    suffix = resolve_name(suffix, SUFFIXES, "figure format")
    out = io.BytesIO()
    figure.savefig(out, format=suffix, dpi=_DPI, metadata=_NO_STAMPS[suffix])
    return out.getvalue()


def save_figure(figure: Figure, output: PathLike) -> Path:
    """Write a figure in the format that the file's name ends in."""
    path = Path(output)
    content = encode(figure, path.suffix.removeprefix("."))
    write_whole(path, content)
    return path
