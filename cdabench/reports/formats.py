"""A leaderboard, or the report of a suite, as text in each of its formats."""

import json
from collections.abc import Sequence

from cdabench.errors import InputError
from cdabench.reports import frames
from cdabench.reports.board import Board
from cdabench.reports.board_tables import leaderboard_blocks
from cdabench.reports.latex import write_latex
from cdabench.reports.sections import SuiteReport
from cdabench.reports.suite_tables import suite_blocks
from cdabench.reports.table import write_markdown, write_terminal
from cdabench.text import csv_table
from cdabench.validation import resolve_name

FORMATS = ("table", "markdown", "csv", "json", "latex", "html")
_WRITERS = {"table": write_terminal, "markdown": write_markdown, "latex": write_latex}


def render_leaderboard(tables: Sequence[Board] | SuiteReport, form: str = "table") -> str:
    """Return the tables, or a suite's report, as text in any format but ``html``."""
    form = resolve_name(form, FORMATS, "format")
    if form == "html":
        raise InputError("The html format is a folder of files: give --output DIR.")
    if form in _WRITERS:
        if isinstance(tables, SuiteReport):
            return _WRITERS[form](suite_blocks(tables, form)) + "\n"
        return _WRITERS[form](leaderboard_blocks(tables, form)) + "\n"
    if isinstance(tables, SuiteReport):
        objects = frames.suite_objects(tables)
        columns = frames.SUITE_COLUMNS
    else:
        objects = frames.board_objects(tables)
        columns = frames.BOARD_COLUMNS
    if form == "json":
        return json.dumps(objects, indent=2) + "\n"
    return csv_table(columns, frames.flat_rows(objects, columns))


def render_text(boards: Sequence[Board]) -> str:
    """Return boards for the terminal, with no line break at the end."""
    return write_terminal(leaderboard_blocks(boards, "table"))
