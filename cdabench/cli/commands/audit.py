"""``cdabench audit``."""

from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.data_options import dataset_options
from cdabench.cli.printing import print_json


@click.command("audit")
@click.option("--model", required=True, help="The model's name, or its .py or .toml file.")
@dataset_options
@options.seed
@options.params
@options.inputs
@options.execution
@options.workspace
@options.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Show what each common mistake adds to a model's score.

    The runs leak on purpose. They never reach a leaderboard or MLflow.
    """
    from cdabench import audit
    from cdabench.text import paragraph, plain_table

    found = audit(**arguments)
    if as_json:
        print_json(found)
        click.echo(paragraph(found.attrs["summary"]), err=True)
    else:
        shown = found[["condition", "auc", "aupr", "f1", "mcc", "auc_all", "matched_auc"]]
        click.echo(plain_table(list(shown.columns), list(shown.itertuples(index=False))))
        click.echo("\n" + paragraph(found.attrs["summary"]))
    if (found.status == "failed").any():
        raise SystemExit(1)
