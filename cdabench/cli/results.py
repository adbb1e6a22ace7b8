"""The commands that show, compare and share recorded runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import cdabench
from cdabench.cli import options
from cdabench.cli.printing import print_json
from cdabench.text import paragraph

if TYPE_CHECKING:
    from cdabench.reports.sections import SuiteReport


@click.command()
@options.filters
@click.option("--suite", metavar="NAME|FILE", help="Report this suite, a section for each title.")
@click.option("--sort", default="matched_auc", show_default=True, metavar="METRIC", help="Rank by.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "markdown", "csv", "json", "latex", "html"], case_sensitive=False),
    default="table",
    show_default=True,
)
@click.option("--output", type=options.PATH, help="File to write; a folder for html.")
@click.option(
    "--official/--no-official",
    default=None,
    help="Show all official results, or none.  [default: those comparable with your runs]",
)
@click.option(
    "--all-figures",
    is_flag=True,
    help="With html, also write the official figures as PDF and PNG, which is slow.",
)
@options.workspace
@options.as_json
def leaderboard(
    suite: str | None,
    form: str,
    output: Path | None,
    as_json: bool,
    all_figures: bool,
    **selection: Any,
) -> None:
    """Rank the recorded runs, with intervals and tests."""
    if as_json and form not in ("table", "json"):
        raise click.UsageError(f"--json and --format {form} contradict each other.")
    form = "json" if as_json else form
    if all_figures and (form != "html" or suite):
        raise click.UsageError(
            "--all-figures has an effect only with --format html, and no --suite."
        )
    tables = (
        cdabench.leaderboard_tables(**selection) if suite is None else _report(suite, **selection)
    )
    if output:
        written = cdabench.write_leaderboard(
            tables, output, form, all_figures=all_figures, workspace=selection["workspace"]
        )
        click.echo(f"Wrote {written}", err=True)
    else:
        click.echo(cdabench.render_leaderboard(tables, form), nl=False)


def _report(
    suite: str, official: bool | None, workspace: Path | None, **unused: Any
) -> SuiteReport:
    source_of = click.get_current_context().get_parameter_source
    given = [name for name in unused if source_of(name) != ParameterSource.DEFAULT]
    if given:
        raise click.UsageError(f"--{given[0]} has no effect with --suite, which fixes the runs.")
    return cdabench.suite_report(suite, official=official is not False, workspace=workspace)


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--metric",
    default="matched_auc",
    show_default=True,
    help="Or auc, aupr, or another matched_ metric.",
)
@options.filters
@options.workspace
@options.as_json
def compare(as_json: bool, **arguments: Any) -> None:
    """Test one run against another on the same folds.

    A and B are models as the leaderboard labels them, or record ids.
    """
    found = cdabench.compare(**arguments)
    if as_json:
        print_json(found)
        return
    template = (
        "{table}: {metric} {first_value:.3f} against "
        "{second_value:.3f}, difference {difference:+.3f} (95% interval {low:+.3f} to "
        "{high:+.3f}). {verdict}"
    )
    blocks = []
    for row in found.to_dict("records"):
        blocks += [template.format_map(row), f"Methods: {row['methods']}"]
    click.echo("\n\n".join(map(paragraph, blocks)))


@click.command()
@click.argument("run")
@options.filters
@click.option("--output", type=options.FILE, help="CSV file for every test link and its result.")
@options.workspace
@options.as_json
def diagnose(output: Path | None, as_json: bool, **arguments: Any) -> None:
    """Explain why a run scores what it does, and what to try.

    RUN is a model as the leaderboard labels it, or a record id. Of several runs with that label,
    the last is taken.
    """
    if output and output.suffix.casefold() != ".csv":
        raise click.UsageError(f"--output writes CSV, so {output.name} must end in .csv.")
    found = cdabench.diagnose(**arguments)
    if as_json:
        print_json(found.to_dict())
    else:
        click.echo(found)
    if output:
        found.write_links(output)
        click.echo(f"Wrote {output}", err=True)


@click.command()
@options.workspace
@options.as_json
def sync(workspace: Path | None, as_json: bool) -> None:
    """Send records to MLflow, and fetch your team's.

    MLflow is the server at $MLFLOW_TRACKING_URI, else the workspace's own store.
    """
    counts = cdabench.sync(workspace)
    if as_json:
        print_json(counts)
    else:
        click.echo(f"Sent {counts['sent']} record(s) and pulled {counts['pulled']}.")
    if counts["unreadable"]:
        raise SystemExit(1)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=5000, show_default=True)
@options.workspace
def ui(workspace: Path | None, port: int) -> None:
    """Serve MLflow's interface to the workspace on 127.0.0.1."""
    import signal
    import subprocess

    from cdabench.tracking.mirror import ui_server

    server, page = ui_server(workspace, port)
    click.echo(f"Open {page} in a few seconds. Ctrl-C stops the server.", err=True)
    with subprocess.Popen(server) as process:
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    raise SystemExit(int(process.returncode > 0))
