"""The commands that list, check and create models."""

from __future__ import annotations

from typing import Any

import click

import cdabench
from cdabench.cli import options
from cdabench.cli.printing import print_json
from cdabench.text import paragraph, plain_table


@click.command()
@click.argument("name", required=False)
@options.as_json
def models(name: str | None, as_json: bool) -> None:
    """List the installed models, or describe one."""
    from cdabench.model_files.catalogue import overview
    from cdabench.models.registry import registered_models
    from cdabench.reports.labels import INPUT_LETTERS, in_letters
    from cdabench.reports.model_page import model_page

    if as_json:
        print_json(cdabench.describe_model(name) if name else cdabench.list_models())
    elif name:
        click.echo(model_page(cdabench.describe_model(name)))
    else:
        rows = []
        for model in map(overview, registered_models()):
            note = f" Unavailable: {model['unavailable']}" if model["unavailable"] else ""
            inputs = in_letters(model["inputs"]) + in_letters(model["optional_inputs"]).lower()
            rows.append((model["name"], inputs, model["summary"] + note))
        click.echo(plain_table(["model", "inputs", "summary"], rows))
        letters = ", ".join(f"{letter} {meaning}" for meaning, letter in INPUT_LETTERS.items())
        more = "+N counts others, which `cdabench models NAME` lists."
        click.echo("\n" + paragraph(f"Inputs: {letters}; optional in lower case. {more}"))


@click.command()
@click.argument("model")
@click.option("--dataset", metavar="NAME|FILE", help="The dataset that the inputs are for.")
@click.option("--debug", is_flag=True, help="Only fit once, here, where breakpoint() stops.")
@options.params
@options.inputs
@options.as_json
def check(model: str, params: dict[str, str], debug: bool, as_json: bool, **data: Any) -> None:
    """Check that a model keeps the plugin contract."""
    if debug:
        scores = cdabench.testing.fit_here(cdabench.get_model(model, **params), **data)
        click.echo(f"The fit gave scores from {scores.min():g} to {scores.max():g}.")
        return
    found = cdabench.check(cdabench.get_model(model, **params), **data)
    if as_json:
        print_json(found)
    else:
        for name, passed, problem in found.to_numpy():
            click.echo(f"passed  {name}" if passed else f"FAILED  {name}\n        {problem}")
    if not found.passed.all():
        raise SystemExit(1)


@click.command("new-plugin")
@click.argument("name")
def new_plugin(name: str) -> None:
    """Write ./NAME, a package with a working model and a paper's suite."""
    folder = cdabench.new_plugin(name)
    click.echo(
        f"Wrote {folder}. Edit its model and paper.toml, then make a results section:\n"
        f"  cdabench suite {name}/paper.toml --paper {name}/paper\n"
        f"  latexmk -pdf -cd {name}/paper/main.tex\n"
        "To use the model by its name:\n"
        f"  pip install -e ./{name}\n"
        f"  cdabench check {name.replace('_', '-')}"
    )
