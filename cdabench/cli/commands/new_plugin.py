"""``cdabench new-plugin``."""

import click


@click.command("new-plugin")
@click.argument("name")
def command(name: str) -> None:
    """Write ./NAME, a package with a working model."""
    from cdabench import new_plugin

    click.echo(
        f"Wrote {new_plugin(name)}. Edit its model, then:\n"
        f"  pip install -e ./{name}\n"
        f"  cdabench check {name.replace('_', '-')}\n"
        f"  cdabench run --model {name.replace('_', '-')} --dataset demo --protocol 5fold"
    )
