"""Printing the records of ``run``, ``tune``, ``suite`` and ``evaluate``."""

from collections.abc import Sequence

import click

from cdabench.cli.printing import print_json
from cdabench.files import PathLike
from cdabench.records.schema import Record
from cdabench.reports.formats import render_text
from cdabench.reports.frames import run_object
from cdabench.reports.leaderboard import tables_of


def print_runs(
    records: Sequence[Record], as_json: bool, workspace: PathLike | None, *, may_skip: bool = False
) -> None:
    """Print the runs, then exit with 1 if one failed, or 2 if one could not start."""
    if as_json:
        print_json([run_object(record) for record in records])
    else:
        click.echo(render_text(tables_of(records, workspace)))
    statuses = {record.status for record in records}
    if "failed" in statuses:
        raise SystemExit(1)
    if "skipped" in statuses and not may_skip:
        raise SystemExit(2)
