"""``cdabench check``."""

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("check")
@click.argument("model")
@options.params
@options.as_json
def command(model: str, params: dict[str, str], as_json: bool) -> None:
    """Check that a model keeps the plugin contract."""
    from cdabench import check, get_model

    found = check(get_model(model, **params))
    if as_json:
        print_json(found)
    else:
        for name, passed, problem in found.to_numpy():
            click.echo(f"passed  {name}" if passed else f"FAILED  {name}\n        {problem}")
    if not found.passed.all():
        raise SystemExit(1)
