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
    from cdabench.model_files.catalogue import overview
    from cdabench.models.registry import registered_models
    from cdabench.reports.labels import INPUT_LETTERS, in_letters
    from cdabench.reports.model_page import model_page
    from cdabench.text import paragraph, plain_table

    if as_json:
        print_json(cdabench.describe_model(name) if name else cdabench.list_models())
    elif name:
        click.echo(model_page(cdabench.describe_model(name)))
    else:
        rows = []
        for model in map(overview, registered_models()):
            note = f" Unavailable: {model['unavailable']}" if model["unavailable"] else ""
            needed, optional = (in_letters(model[key]) for key in ("inputs", "optional_inputs"))
            rows.append((model["name"], needed + optional.lower(), model["summary"] + note))
        click.echo(plain_table(["model", "inputs", "summary"], rows))
        letters = ", ".join(f"{letter} {each}" for each, letter in INPUT_LETTERS.items())
        more = "+N counts others, which `cdabench models NAME` lists."
        click.echo("\n" + paragraph(f"Inputs: {letters}; optional in lower case. {more}"))
