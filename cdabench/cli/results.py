"""Printing the records of ``run``, ``tune``, ``suite`` and ``evaluate``."""

from collections.abc import Sequence

import click

from cdabench.cli.printing import print_json
from cdabench.records.schema import Record
from cdabench.reports.board import make_tables
from cdabench.reports.frames import run_object
from cdabench.reports.render import render_text


def print_runs(records: Sequence[Record], as_json: bool, *, may_skip: bool = False) -> None:
    """Print the runs, then exit with 1 if one failed, or 2 if one could not start."""
    if as_json:
        print_json([run_object(record) for record in records])
    else:
        click.echo(render_text(make_tables(records)))
    statuses = {record.status for record in records}
    if "failed" in statuses:
        raise SystemExit(1)
    if "skipped" in statuses and not may_skip:
        raise SystemExit(2)
