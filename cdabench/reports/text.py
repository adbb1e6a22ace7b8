"""Tables as plain text, Markdown and CSV. Whatever a cell holds, it stays text."""

import csv
import io
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

Rows: TypeAlias = Iterable[Sequence[Any]]
_FIGURE = re.compile(r"[-+<]?\d|-$|$")


def cell(value: Any) -> str:
    """Show a value on one line: floats to three decimals, and a dash for a missing one."""
    if value is None or value != value:
        return "-"
    text = f"{value:.3f}" if isinstance(value, float) else str(value)
    return "".join(char if char.isprintable() else " " for char in text)


def terminal_width() -> int:
    """The terminal's width, or 80 when the output goes elsewhere."""
    return shutil.get_terminal_size().columns


def paragraph(text: str) -> str:
    """Wrap prose to the terminal."""
    return textwrap.fill(cell(text), min(terminal_width(), 100), break_on_hyphens=False)


def plain_table(header: Sequence[str], rows: Rows) -> str:
    """Lay out a table for the terminal. Columns of text wrap, so that figures never do."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[cell(value) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, title in enumerate(header):
        figures = all(len(row[position]) < 20 and _FIGURE.match(row[position]) for row in cells)
        justify: Any = "right" if figures else "left"
        table.add_column(Text(title), justify=justify, no_wrap=figures, overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    out = io.StringIO()
    Console(file=out, width=terminal_width(), color_system=None, safe_box=True).print(table)
    return "\n".join(line.rstrip().replace("─", "-") for line in out.getvalue().splitlines())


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
