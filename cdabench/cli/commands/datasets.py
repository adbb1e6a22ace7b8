"""``cdabench datasets``."""

from pathlib import Path
from typing import Any

import click

import cdabench
from cdabench.cli import options
from cdabench.cli.data_options import reading_options
from cdabench.cli.printing import print_json

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group("datasets", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, describe, download, add and export datasets."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command("list")
@options.workspace
@options.as_json
def list_(workspace: Path | None, as_json: bool) -> None:
    """List the datasets. Nothing is downloaded."""
    from cdabench.text import plain_table

    table = cdabench.list_datasets(workspace=workspace)
    if as_json:
        print_json(table)
    else:
        rows = [list(row.values()) for row in table.to_dict("records")]
        click.echo(plain_table(list(table.columns), rows))


@command.command()
@click.argument("dataset", metavar="NAME|FILE")
@reading_options
@click.option("--no-overlap", is_flag=True, help="Do not load the other datasets to compare.")
@options.workspace
@options.as_json
def show(
    dataset: str,
    read_options: dict[str, Any],
    no_overlap: bool,
    workspace: Path | None,
    as_json: bool,
) -> None:
    """Show a dataset's source, counts, cleaning, side inputs and overlap."""
    from cdabench.importing.card_text import card_text

    card = cdabench.describe_dataset(
        dataset, workspace=workspace, overlap=not no_overlap, **read_options
    )
    if as_json:
        print_json(card)
    else:
        click.echo(card_text(card))


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--all", "everything", is_flag=True, help="Fetch every dataset.")
@click.option("--output", type=_FOLDER, help="Also fill this folder, to serve as CDABENCH_MIRROR.")
@options.workspace
@options.as_json
def fetch(
    names: tuple[str, ...],
    everything: bool,
    output: Path | None,
    workspace: Path | None,
    as_json: bool,
) -> None:
    """Download and check datasets, so that they load offline."""
    from cdabench.importing.registry import registered_names

    if everything == bool(names):
        raise click.UsageError("Give dataset names, or --all.")
    chosen = names or registered_names(workspace)
    if output:
        click.echo(f"Wrote {cdabench.write_mirror(output, names, workspace=workspace)}", err=True)
    _report([cdabench.fetch_dataset(name, workspace=workspace) for name in chosen], as_json)


@command.command()
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path))
@reading_options
@options.workspace
@options.as_json
def add(
    name: str, file: Path, read_options: dict[str, Any], workspace: Path | None, as_json: bool
) -> None:
    """Copy your own FILE into the workspace, as the dataset NAME."""
    _report([cdabench.add_dataset(name, file, workspace=workspace, **read_options)], as_json)


@command.command()
@click.argument("dataset", metavar="NAME")
@click.option("--output", type=_FOLDER, help="Folder to write to.  [default: ./NAME]")
@options.workspace
def export(**arguments: Any) -> None:
    """Write a dataset's named matrix and its disease similarity as CSV."""
    click.echo("\n".join(map(str, cdabench.export_dataset(**arguments))))


def _report(datasets: "list[cdabench.Dataset]", as_json: bool) -> None:
    if as_json:
        print_json([{"name": each.name, "counts": each.counts} for each in datasets])
        return
    for each in datasets:
        line = "{name}: {circrnas} circRNAs, {diseases} diseases, {links} links"
        click.echo(line.format(name=each.name, **each.counts))
