"""``cdabench models``."""

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("models")
@click.argument("name", required=False)
@options.as_json
def command(name: str | None, as_json: bool) -> None:
    """List the installed models, or describe one."""
    import cdabench
    from cdabench.models.catalogue import overview
    from cdabench.models.registry import registered_models
    from cdabench.reports.model_page import inputs_text, model_page
    from cdabench.reports.text import plain_table

    if as_json:
        print_json(cdabench.describe_model(name) if name else cdabench.list_models())
    elif name:
        click.echo(model_page(cdabench.describe_model(name)))
    else:
        rows = []
        for model in map(overview, registered_models()):
            note = f" Unavailable: {model['unavailable']}" if model["unavailable"] else ""
            rows.append((model["name"], inputs_text(model), model["summary"] + note))
        click.echo(plain_table(["model", "inputs (optional)", "summary"], rows))
