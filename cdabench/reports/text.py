"""Tables as plain text, Markdown and CSV. Whatever a cell holds, it stays text."""

import csv
import io
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, TypeAlias

Rows: TypeAlias = Iterable[Sequence[Any]]
_FIGURE = re.compile(r"[-+<]?\d|-$|$")
_GAP = "  "
_NARROWEST = 8


def cell(value: Any) -> str:
    """Show a value on one line: floats to three decimals, and a dash for a missing one."""
    if value is None or value != value:
        return "-"
    text = f"{value:.3f}" if isinstance(value, float) else str(value)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


def terminal_width() -> int:
    """The terminal's width, or 80 when the output goes elsewhere."""
    return shutil.get_terminal_size().columns


def paragraph(text: str) -> str:
    """Wrap prose to the terminal."""
    return textwrap.fill(cell(text), min(terminal_width(), 100), break_on_hyphens=False)


def plain_table(header: Sequence[str], rows: Rows) -> str:
    """Lay out a table for the terminal. The widest text wraps, so that figures never do."""
    cells = [[cell(value) for value in row] for row in rows]
    columns = list(zip(header, *cells, strict=True))
    widths = [max(map(len, column)) for column in columns]
    figures = [all(len(x) < 20 and _FIGURE.match(x) for x in column[1:]) for column in columns]
    texts = [position for position, figure in enumerate(figures) if not figure]
    excess = sum(widths) + len(_GAP) * (len(widths) - 1) - terminal_width()
    for _ in range(excess if texts else 0):
        widest = max(texts, key=widths.__getitem__)
        widths[widest] = max(widths[widest] - 1, min(widths[widest], _NARROWEST))

    lines = []
    for row in (header, ["-" * width for width in widths], *cells):
        wrapped = (
            [text] if len(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False)
            for text, width in zip(row, widths, strict=True)
        )
        for parts in zip_longest(*wrapped, fillvalue=""):
            padded = (
                part.rjust(width) if figure else part.ljust(width)
                for part, width, figure in zip(parts, widths, figures, strict=True)
            )
            lines.append(_GAP.join(padded).rstrip())
    return "\n".join(lines)


def escape_markdown(value: Any) -> str:
    """Keep a value from being read as Markdown, HTML or a cell border."""
    # An underscore between letters or digits is never emphasis, and is common in our names.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell(value))


def markdown_table(header: Sequence[str], rows: Rows) -> str:
    """Write a table in GitHub's Markdown."""
    lines = [[escape_markdown(value) for value in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * len(header))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def csv_table(header: Sequence[str], rows: Rows) -> str:
    """Write CSV at full precision. Text that a spreadsheet would run gets a leading quote."""

    def safe(value: Any) -> Any:
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
            return f"'{value}"
        return None if value != value else value

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(safe, row) for row in (header, *rows))
    return out.getvalue()
