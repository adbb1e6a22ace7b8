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
    from cdabench.reports.model_page import inputs_text, model_page
    from cdabench.reports.text import plain_table

    if as_json:
        print_json(cdabench.describe_model(name) if name else cdabench.list_models())
    elif name:
        click.echo(model_page(cdabench.describe_model(name)))
    else:
        rows = [
            (
                each["name"],
                inputs_text(each),
                each["summary"]
                + (f" Unavailable: {each['unavailable']}" if each["unavailable"] else ""),
            )
            for each in (row.to_dict() for _, row in cdabench.list_models().fillna("").iterrows())
        ]
        click.echo(plain_table(["model", "inputs (optional)", "summary"], rows))
