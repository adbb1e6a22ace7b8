"""``cdabench new-plugin``."""

import click


@click.command("new-plugin")
@click.argument("name")
def command(name: str) -> None:
    """Write ./NAME, a package with a working model and a paper's suite."""
    from cdabench import new_plugin

    click.echo(
        f"Wrote {new_plugin(name)}. Edit its model and paper.toml, then make a results section:\n"
        f"  cdabench suite {name}/paper.toml --paper {name}/paper\n"
        f"  latexmk -pdf -cd {name}/paper/main.tex\n"
        "To use the model by its name:\n"
        f"  pip install -e ./{name}\n"
        f"  cdabench check {name.replace('_', '-')}"
    )
