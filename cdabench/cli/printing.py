"""Printing results to stdout."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from cdabench.text import plain_table

if TYPE_CHECKING:
    import pandas as pd

    from cdabench.records.schema import Record


def print_json(value: Any) -> None:
    """Print strict JSON. A DataFrame becomes a list of objects, with null for missing values."""
    if hasattr(value, "to_json"):
        value = json.loads(value.to_json(orient="records", double_precision=15))
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(frame: pd.DataFrame, header: Sequence[str] = ()) -> None:
    """Print a DataFrame as a text table, by default under its own column names."""
    click.echo(plain_table(list(header or frame.columns), list(frame.itertuples(index=False))))


def run_and_print(
    function: Callable[..., list[Record]],
    arguments: dict[str, Any],
    as_json: bool,
    *,
    may_skip: bool = False,
) -> None:
    """Call a function that makes records, print them, and only then wait for MLflow.

    The exit code is 1 if a run failed, and 2 if one could not start and ``may_skip`` is false.
    """
    from cdabench.reports.formats import render_text
    from cdabench.reports.frames import run_object
    from cdabench.reports.leaderboard import tables_of
    from cdabench.tracking.mirror import deferred_logging

    with deferred_logging():
        records = function(**arguments)
        if as_json:
            print_json([run_object(record) for record in records])
        else:
            click.echo(render_text(tables_of(records, arguments["workspace"])))
    statuses = {record.status for record in records}
    if "failed" in statuses:
        raise SystemExit(1)
    if "skipped" in statuses and not may_skip:
        raise SystemExit(2)
