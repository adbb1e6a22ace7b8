"""``cdabench compare``."""

from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("compare")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--metric",
    default="matched_auc",
    show_default=True,
    help="Or auc, aupr, or another matched_ metric.",
)
@options.filters
@options.workspace
@options.as_json
def command(as_json: bool, **arguments: Any) -> None:
    """Test one run against another on the same folds.

    A and B are models as the leaderboard labels them, or record ids.
    """
    from cdabench import compare
    from cdabench.text import paragraph

    found = compare(**arguments)
    if as_json:
        print_json(found)
        return
    template = (
        "{table}: {metric} {first_value:.3f} against "
        "{second_value:.3f}, difference {difference:+.3f} (95% interval {low:+.3f} to "
        "{high:+.3f}). {verdict}"
    )
    blocks = [
        text
        for row in found.to_dict("records")
        for text in (template.format_map(row), f"Methods: {row['methods']}")
    ]
    click.echo("\n\n".join(map(paragraph, blocks)))
