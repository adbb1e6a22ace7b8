"""The commands for datasets, and for splits that are used outside cdabench."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import cdabench
from cdabench.cli import options
from cdabench.cli.printing import print_json, print_table, run_and_print


@click.group("datasets", invoke_without_command=True)
@click.pass_context
def datasets(context: click.Context) -> None:
    """List, describe, download, add and export datasets."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@datasets.command("list")
@options.workspace
@options.as_json
def list_(workspace: Path | None, as_json: bool) -> None:
    """List the datasets. Nothing is downloaded."""
    table = cdabench.list_datasets(workspace=workspace)
    if as_json:
        print_json(table)
    else:
        print_table(table)


@datasets.command()
@click.argument("dataset", metavar="NAME|FILE")
@options.reading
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


@datasets.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--all", "everything", is_flag=True, help="Fetch every dataset.")
@click.option(
    "--output", type=options.FOLDER, help="Also fill this folder, to serve as CDABENCH_MIRROR."
)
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
    _print_counts([cdabench.fetch_dataset(name, workspace=workspace) for name in chosen], as_json)


@datasets.command()
@click.argument("name")
@click.argument("file", type=options.PATH)
@options.reading
@options.workspace
@options.as_json
def add(
    name: str, file: Path, read_options: dict[str, Any], workspace: Path | None, as_json: bool
) -> None:
    """Copy your own FILE into the workspace, as the dataset NAME."""
    _print_counts([cdabench.add_dataset(name, file, workspace=workspace, **read_options)], as_json)


@datasets.command()
@click.argument("dataset", metavar="NAME")
@click.option("--output", type=options.FOLDER, help="Folder to write to.  [default: ./NAME]")
@options.workspace
def export(**arguments: Any) -> None:
    """Write a dataset's matrix, disease similarity, and links with their papers, as CSV."""
    click.echo("\n".join(map(str, cdabench.export_dataset(**arguments))))


def _print_counts(found: list[cdabench.Dataset], as_json: bool) -> None:
    from cdabench.dataset.dataset import counts_text

    if as_json:
        print_json([{"name": x.name, "rna": x.rna, "counts": x.counts} for x in found])
        return
    for dataset in found:
        click.echo(f"{dataset.name}: {counts_text(dataset.counts, dataset.rna)}")


@click.command()
@options.as_json
def protocols(as_json: bool) -> None:
    """List the ways of splitting a dataset."""
    table = cdabench.list_protocols()
    if as_json:
        print_json(table)
    else:
        print_table(table, ["protocol", "test links", "needs"])


@click.command()
@options.dataset
@options.split
@click.option("--output", required=True, type=options.PATH, help="A new folder.")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME[=FILE]",
    help="A side input to include; may be repeated.",
)
@options.workspace
def splits(inputs: tuple[str, ...], **arguments: Any) -> None:
    """Write each fold's training inputs as CSV.

    For models in R or MATLAB; `cdabench evaluate` then measures their scores.
    """
    named = {}
    for text in inputs:
        name, _, file = text.partition("=")
        named[name] = file or None
    folders = cdabench.write_splits(inputs=named, **arguments)
    click.echo("\n".join(map(str, folders)))
    click.echo("Write scores.csv in each folder, then run `cdabench evaluate`.", err=True)


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--name", required=True, help="The model's name on the leaderboard.")
@click.option("--dataset", metavar="FILE", help="The dataset's file, if it has moved.")
@options.workspace
@options.as_json
def evaluate(as_json: bool, **arguments: Any) -> None:
    """Measure and record scores that were computed elsewhere.

    DIR is a folder from `cdabench splits`, with a scores.csv for each fold.
    """
    run_and_print(cdabench.evaluate_records, arguments, as_json)
