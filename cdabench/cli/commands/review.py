"""``cdabench review``."""

from pathlib import Path
from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.data_options import dataset_options
from cdabench.cli.printing import print_json


@click.command("review")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@dataset_options
@click.option(
    "--claimed",
    multiple=True,
    metavar="METRIC=VALUE",
    callback=options.parse_pairs,
    help="A reported figure, such as auc=0.97; may be repeated.",
)
@options.seed
@options.workspace
@options.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Judge a paper's claim from its matrix and files.

    FILES are its similarities and features. No model is needed.
    """
    from cdabench import review
    from cdabench.text import paragraph, plain_table

    found = review(**arguments)
    if as_json:
        print_json(found)
        return
    metrics = list(found["row_order"])
    rows = [
        *((x["file"], "LEAKS" if x["leaks"] else "no sign", x["alone"]) for x in found["files"]),
        ("the file's row order", "", found["row_order"]),
        *((name, "", figures) for name, figures in found["controls"].items()),
        ("ceiling for links alone", "", {"auc": found["ceiling"]["auc"]}),
        *[("claimed", "", found["claimed"])] * bool(found["claimed"]),
    ]
    cells = [[name, leaks, *map(figures.get, metrics)] for name, leaks, figures in rows]
    click.echo(plain_table(["scores from", "leak", *metrics], cells))
    click.echo("\n" + paragraph(found["paragraph"]))
