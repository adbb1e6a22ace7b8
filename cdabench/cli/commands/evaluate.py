"""``cdabench evaluate``."""

from pathlib import Path
from typing import Any

import click

from cdabench.cli import options


@click.command("evaluate")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--name", required=True, help="The model's name on the leaderboard.")
@click.option("--dataset", metavar="FILE", help="The dataset's file, if it has moved.")
@options.workspace
@options.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Measure and record scores that were computed elsewhere.

    DIR is a folder from `cdabench splits`, with a scores.csv for each fold.
    """
    from cdabench import evaluate_records
    from cdabench.cli.results import print_runs

    print_runs(evaluate_records(**arguments), as_json, arguments["workspace"])
