"""``cdabench run``."""

from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.data_options import dataset_options


@click.command("run")
@options.models
@dataset_options
@options.split
@options.params
@options.inputs
@options.execution
@options.workspace
@options.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Run models beside the controls, on the same folds."""
    from cdabench import run_records
    from cdabench.cli.results import print_runs

    print_runs(run_records(**arguments), as_json, arguments["workspace"])
