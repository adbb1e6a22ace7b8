"""``cdabench tune``."""

from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.data_options import dataset_options


@click.command("tune")
@options.models
@dataset_options
@options.split
@click.option(
    "--trials",
    type=click.IntRange(min=2),
    default=20,
    show_default=True,
    help="Settings that each model tries in each fold.",
)
@options.params
@options.inputs
@options.execution
@options.workspace
@options.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Run models with settings chosen on validation links.

    Each fold is tuned on its own. A parameter given with --param is held fixed.
    """
    from cdabench import run_records
    from cdabench.cli.results import print_runs

    print_runs(run_records(**arguments), as_json, arguments["workspace"])
