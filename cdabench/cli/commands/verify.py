"""``cdabench verify``."""

from pathlib import Path
from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("verify")
@click.argument("record", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--tolerance",
    type=click.FloatRange(min=0),
    default=0.001,
    show_default=True,
    help="The largest gap that still agrees.",
)
@click.option("--model", metavar="FILE", help="The model's file, if it is not installed.")
@options.inputs
@options.workers
@options.workspace
@options.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Rerun a record's file, and compare the figures."""
    from cdabench import verify
    from cdabench.text import plain_table

    found = verify(**arguments)
    if as_json:
        print_json(found)
    else:
        click.echo(plain_table(list(found.columns), found.to_numpy().tolist()))
    if not found.agrees.all():
        raise SystemExit(1)
