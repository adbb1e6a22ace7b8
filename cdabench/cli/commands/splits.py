"""``cdabench splits``."""

from pathlib import Path
from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.data_options import dataset_options


@click.command("splits")
@dataset_options
@options.split
@click.option("--output", required=True, type=click.Path(path_type=Path), help="A new folder.")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME[=FILE]",
    help="A side input to include; may be repeated.",
)
@options.workspace
def command(inputs: tuple[str, ...], **arguments: Any) -> None:
    """Write each fold's training inputs as CSV.

    For models in R or MATLAB; `cdabench evaluate` then measures their scores.
    """
    from cdabench import write_splits

    named = {name: file or None for name, _, file in (each.partition("=") for each in inputs)}
    folders = write_splits(inputs=named, **arguments)
    click.echo("\n".join(map(str, folders)))
    click.echo("Write scores.csv in each folder, then run `cdabench evaluate`.", err=True)
