"""The commands for a user's own study: ranking pairs for a lab, and reviewing a paper."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

import cdabench
from cdabench.cli import options
from cdabench.cli.printing import print_json
from cdabench.text import paragraph, plain_table
from cdabench.validation import resolve_name


@click.command()
@click.option(
    "--model", required=True, help="A name from `cdabench models`, or a .py or .toml file."
)
@options.dataset
@click.option(
    "--disease",
    multiple=True,
    metavar="NAME",
    help="Rank circRNAs for this disease, or any in MeSH; may be repeated.",
)
@click.option("--circrna", metavar="NAME", help="Rank diseases for this circRNA.")
@click.option(
    "--top", type=int, default=25, show_default=True, help="Pairs to list, for each --disease."
)
@click.option(
    "--candidates", type=options.FILE, help="Rank only the circRNAs of this list or table."
)
@click.option(
    "--filter",
    multiple=True,
    metavar="EXPRESSION",
    help='Keep the rows of --candidates that pass, as in "padj < 0.05 and abs(log2FC) > 1"; '
    "may be repeated.",
)
@click.option(
    "--per-gene",
    type=int,
    default=1,
    show_default=True,
    metavar="K",
    help="The most rows of one host gene in a list; 0 for no limit.",
)
@click.option(
    "--database",
    "databases",
    multiple=True,
    metavar="NAME|FILE",
    help="Look pairs up here; may be repeated.  [default: all other registered datasets]",
)
@click.option(
    "--no-confirm", is_flag=True, help="Look pairs up nowhere, and download nothing more."
)
@click.option(
    "--backtest/--no-backtest",
    default=True,
    show_default=True,
    help="Fit once more, without some links, to say what to expect of the list.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "xlsx", "json"], case_sensitive=False),
    help="[default: by the name of --output, else table]",
)
@click.option("--output", type=options.FILE, help="File to write the list to.")
@click.option(
    "--plot", type=options.FILE, help="Draw the first pair's neighbourhood: svg, pdf or png."
)
@options.params
@options.inputs
@options.allow_inputs
@options.seed
@options.device
@click.option("--timeout", type=float, metavar="SECONDS", help="Fail a fit that takes longer.")
@options.workspace
@options.as_json
def predict(
    databases: tuple[str, ...],
    no_confirm: bool,
    form: str | None,
    output: Path | None,
    plot: Path | None,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Train on all known links, and rank unknown pairs for the lab."""
    from cdabench.importing.reading.options import companions
    from cdabench.workflows.predict.formats import choose_format
    from cdabench.workflows.predict.terminal import render_summary

    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--format {form} cannot be combined with --json.")
    if no_confirm and databases:
        raise click.UsageError("--database has no effect with --no-confirm.")
    form = choose_format("json" if as_json else form, output)
    files = [arguments["dataset"], arguments["candidates"], *databases]
    files += arguments["inputs"].values()
    _protect([*files, *companions(arguments["read_options"]).values()], output, plot)
    if plot:
        from cdabench.reports.figures import SUFFIXES, save_figure
        from cdabench.workflows.predict.figure import neighbourhood_figure

        resolve_name(plot.suffix.removeprefix("."), SUFFIXES, "figure format")

    found = cdabench.rank_candidates(databases=() if no_confirm else databases or None, **arguments)
    if output:
        click.echo(f"Wrote {cdabench.write_prediction(found, output, form)}", err=True)
    else:
        click.echo(cdabench.render_prediction(found, form), nl=False)
    if output or form != "table":
        click.echo(render_summary(found), err=True)
    if plot:
        first = found.candidates[0]
        save_figure(neighbourhood_figure(first), plot)
        click.echo(f"Drew {first.circrna} - {first.disease} in {plot}", err=True)


def _protect(inputs: Iterable[str | Path | None], *outputs: Path | None) -> None:
    """Refuse to write over a file that this command reads or writes."""
    taken = {Path(file).expanduser().resolve() for file in inputs if file}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(f"{path} would be overwritten. Choose another name to write to.")
        taken.add(path.resolve())


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@options.dataset
@click.option(
    "--claimed",
    multiple=True,
    metavar="METRIC=VALUE",
    callback=options.parse_pairs,
    help="A reported figure, such as auc=0.97; may be repeated.",
)
@options.seed
@options.workspace
@options.as_json
def review(as_json: bool, **arguments: Any) -> None:
    """Judge a paper's claim from its matrix and files.

    FILES are its similarities and features. No model is needed.
    """
    found = cdabench.review(**arguments)
    if as_json:
        print_json(found)
        return
    metrics = ["probe", *found["row_order"]]
    rows = []
    for file in found["files"]:
        probe = file["probe"]["matched_auc"] if file["probe"] else None
        verdict = "LEAKS" if file["leaks"] else "unverified"
        rows.append((file["file"], verdict, file["alone"] | {"probe": probe}))
    rows.append(
        ("the file's row order", "LEAKS" if found["row_order_leaks"] else "", found["row_order"])
    )
    rows += [(name, "", figures) for name, figures in found["controls"].items()]
    rows.append(("ceiling for links alone", "", {"auc": found["ceiling"]["auc"]}))
    if found["claimed"]:
        rows.append(("claimed", "", found["claimed"]))
    cells = [[name, leaks, *map(figures.get, metrics)] for name, leaks, figures in rows]
    click.echo(plain_table(["scores from", "screen", *metrics], cells))
    click.echo("\n" + paragraph(found["paragraph"]))
