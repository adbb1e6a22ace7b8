"""Figures and tables as plain text, Markdown and CSV. Whatever a cell holds, it stays text."""

import csv
import io
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

type Rows = Iterable[Sequence[Any]]
_FIGURE = re.compile(r"[-+<]?\d|-$|$")
_RULE = "    \n    \n -  \n    \n    \n    \n    \n    \n"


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


def first_few(names: Sequence[str], count: int) -> str:
    """Join the first names, and count the rest."""
    more = f", and {len(names) - count} more" if len(names) > count else ""
    return ", ".join(names[:count]) + more


def plain_table(header: Sequence[str], rows: Rows) -> str:
    """Lay out a table for the terminal. The widest text wraps, so that figures never do."""
    from rich import box, console, table

    cells = [[cell(value) for value in row] for row in rows]
    laid_out = table.Table(
        box=box.Box(_RULE), show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    least = 0
    for title, *column in zip(header, *cells, strict=True):
        figures = all(len(text) < 20 and _FIGURE.match(text) for text in column)
        laid_out.add_column(
            title, justify="right" if figures else "left", no_wrap=figures, overflow="fold"
        )
        least += 2 + min(max(map(len, [title, *column])), 20 if figures else 8)
    for row in cells:
        laid_out.add_row(*row)
    out = io.StringIO()
    plain = dict.fromkeys(
        ("markup", "emoji", "highlight", "force_terminal", "force_jupyter"), False
    )
    console.Console(file=out, width=max(terminal_width(), least - 2), **plain).print(laid_out)  # type: ignore[arg-type]
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())


def escape_markdown(value: Any) -> str:
    """Keep a value from being read as Markdown, HTML or a cell border."""
    # An underscore between letters or digits is never emphasis, and is common in our names.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell(value))


def markdown_table(header: Sequence[str], rows: Rows) -> str:
    """Write a table in GitHub's Markdown."""
    return markdown_grid([list(map(escape_markdown, row)) for row in (header, *rows)])


def markdown_grid(rows: Sequence[Sequence[str]]) -> str:
    """Join cells that are Markdown already. The first row is the header."""
    header, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def csv_table(header: Sequence[str], rows: Rows) -> str:
    """Write CSV at full precision. Text that a spreadsheet would run gets a leading quote."""

    def safe(value: Any) -> Any:
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
            return f"'{value}"
        return None if value != value else value

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(safe, row) for row in (header, *rows))
    return out.getvalue()


def duration(seconds: float | None) -> str:
    """Show a time in the unit that suits it."""
    if seconds is None:
        return cell(None)
    if seconds < 0.9995:
        return "<1 ms" if seconds < 0.001 else f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"
