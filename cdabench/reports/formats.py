"""A leaderboard, or the report of a suite, in each of its formats."""

from __future__ import annotations

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.errors import InputError
from cdabench.files import PathLike, atomic
from cdabench.reports.board import Table
from cdabench.reports.frames import BOARD_COLUMNS, board_objects, flat_rows
from cdabench.reports.render import render_text
from cdabench.text import csv_table
from cdabench.validation import resolve_name

if TYPE_CHECKING:
    from cdabench.reports.suites.report import SuiteReport

FORMATS = ("table", "markdown", "csv", "json", "latex", "html")


def render_leaderboard(tables: Sequence[Table] | SuiteReport, form: str = "table") -> str:
    """Return the tables, or a suite's report, as text in any format but ``html``."""
    form = resolve_name(form, FORMATS, "format")
    if form == "html":
        raise InputError("The html format is a folder of files: give --output DIR.")
    return _board(tables, form) if isinstance(tables, Sequence) else _suite(tables, form)


def write_leaderboard(
    tables: Sequence[Table] | SuiteReport,
    output: PathLike,
    form: str = "table",
    *,
    all_figures: bool = False,
    workspace: PathLike | None = None,
) -> Path:
    """Write the tables, or a suite's report, to a file or, for ``html``, a folder.

    Returns the file to open. A site has PDF and PNG copies of the figures that show your own runs,
    or with ``all_figures`` of every one. It also shows the audits of its models in ``workspace``.
    """
    path = Path(output)
    if resolve_name(form, FORMATS, "format") == "html":
        with _rare_collections():
            from cdabench.reports.site import write_site, write_suite_site

            if isinstance(tables, Sequence):
                return write_site(tables, path, all_figures=all_figures, workspace=workspace)
            return write_suite_site(tables, path, workspace=workspace)
    if path.is_dir():
        raise InputError(f"{path} is a folder; the {form} format needs a file name.")
    with atomic(path) as temporary:
        temporary.write_text(render_leaderboard(tables, form), encoding="utf-8")
    return path


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Figures make so many objects that the usual garbage collections take a fifth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _board(tables: Sequence[Table], form: str) -> str:
    if form == "csv":
        return csv_table(BOARD_COLUMNS, flat_rows(board_objects(tables), BOARD_COLUMNS))
    if form == "json":
        return json.dumps(board_objects(tables), indent=2) + "\n"
    if form == "latex":
        from cdabench.reports.latex import render_latex

        return render_latex(tables)
    return render_text(tables, markdown=form == "markdown") + "\n"


def _suite(report: SuiteReport, form: str) -> str:
    from cdabench.reports.latex import render_suite_latex
    from cdabench.reports.suites.frames import SUITE_COLUMNS, suite_objects, suite_rows
    from cdabench.reports.suites.render import render_suite_text

    if form == "csv":
        return csv_table(SUITE_COLUMNS, suite_rows(report))
    if form == "json":
        return json.dumps(suite_objects(report), indent=2) + "\n"
    if form == "latex":
        return render_suite_latex(report)
    return render_suite_text(report, markdown=form == "markdown") + "\n"
