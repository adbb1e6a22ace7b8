"""``cdabench check``."""

from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("check")
@click.argument("model")
@click.option("--dataset", metavar="NAME|FILE", help="The dataset that the inputs are for.")
@click.option("--debug", is_flag=True, help="Only fit once, here, where breakpoint() stops.")
@options.params
@options.inputs
@options.as_json
def command(model: str, params: dict[str, str], debug: bool, as_json: bool, **data: Any) -> None:
    """Check that a model keeps the plugin contract."""
    from cdabench import check, get_model, testing

    if debug:
        scores = testing.fit_here(get_model(model, **params), **data)
        click.echo(f"The fit gave scores from {scores.min():g} to {scores.max():g}.")
        return
    found = check(get_model(model, **params), **data)
    if as_json:
        print_json(found)
    else:
        for name, passed, problem in found.to_numpy():
            click.echo(f"passed  {name}" if passed else f"FAILED  {name}\n        {problem}")
    if not found.passed.all():
        raise SystemExit(1)
