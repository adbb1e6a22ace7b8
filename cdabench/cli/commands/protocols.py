"""``cdabench protocols``."""

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("protocols")
@options.as_json
def command(as_json: bool) -> None:
    """List the ways of splitting a dataset."""
    from cdabench import list_protocols
    from cdabench.text import plain_table

    protocols = list_protocols()
    if as_json:
        print_json(protocols)
    else:
        click.echo(plain_table(["protocol", "test links", "needs"], protocols.to_numpy().tolist()))
