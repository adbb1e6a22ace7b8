"""Figures as files that are the same, byte for byte, at every rendering."""

import io
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from cdabench.files import PathLike, write_whole
from cdabench.reports.figures.style import styled
from cdabench.validation import resolve_name

_NO_STAMPS: dict[str, dict[str, Any]] = {
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": None, "CreationDate": None, "Producer": None},
    "png": {"Software": None},
}
SUFFIXES = tuple(_NO_STAMPS)
_DPI = 200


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
