"""``cdabench sync``."""

from pathlib import Path

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("sync")
@options.workspace
@options.as_json
def command(workspace: Path | None, as_json: bool) -> None:
    """Send records to MLflow, and fetch your team's.

    MLflow is the server at $MLFLOW_TRACKING_URI, else the workspace's own store.
    """
    from cdabench import sync

    counts = sync(workspace)
    if as_json:
        print_json(counts)
    else:
        click.echo(f"Sent {counts['sent']} record(s) and pulled {counts['pulled']}.")
    if counts["unreadable"]:
        raise SystemExit(1)
