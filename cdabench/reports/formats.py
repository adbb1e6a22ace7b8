"""A leaderboard in each of its formats."""

import json
from collections.abc import Sequence
from pathlib import Path

from cdabench.errors import InputError
from cdabench.files import PathLike, atomic
from cdabench.lookup import resolve_name
from cdabench.reports.board import Table
from cdabench.reports.frames import BOARD_COLUMNS, board_objects, flat_rows
from cdabench.reports.render import render_text
from cdabench.reports.text import csv_table

FORMATS = ("table", "markdown", "csv", "json", "latex", "html")


def render_leaderboard(tables: Sequence[Table], form: str = "table") -> str:
    """Return the tables as text in any format but ``html``."""
    form = resolve_name(form, FORMATS, "format")
    if form == "html":
        raise InputError("The html format is a folder of files: give --output DIR.")
    if form == "csv":
        return csv_table(BOARD_COLUMNS, flat_rows(board_objects(tables), BOARD_COLUMNS))
    if form == "json":
        return json.dumps(board_objects(tables), indent=2) + "\n"
    if form == "latex":
        from cdabench.reports.latex import render_latex

        return render_latex(tables)
    return render_text(tables, markdown=form == "markdown") + "\n"


def write_leaderboard(tables: Sequence[Table], output: PathLike, form: str = "table") -> Path:
    """Write the tables to a file or, for ``html``, a folder. Return the file to open."""
    path = Path(output)
    if resolve_name(form, FORMATS, "format") == "html":
        from cdabench.reports.site import write_site

        return write_site(tables, path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; the {form} format needs a file name.")
    with atomic(path) as temporary:
        temporary.write_text(render_leaderboard(tables, form), encoding="utf-8")
    return path
