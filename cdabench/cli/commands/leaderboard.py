"""``cdabench leaderboard``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from cdabench.cli import options

if TYPE_CHECKING:
    from cdabench.reports.suites.sections import SuiteReport


@click.command("leaderboard")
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
@click.option("--output", type=click.Path(path_type=Path), help="File to write; a folder for html.")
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
def command(
    suite: str | None,
    form: str,
    output: Path | None,
    as_json: bool,
    all_figures: bool,
    **selection: Any,
) -> None:
    """Rank the recorded runs, with intervals and tests."""
    from cdabench import leaderboard_tables, render_leaderboard, write_leaderboard

    if as_json and form not in ("table", "json"):
        raise click.UsageError(f"--json and --format {form} contradict each other.")
    form = "json" if as_json else form
    if all_figures and (form != "html" or suite):
        raise click.UsageError(
            "--all-figures has an effect only with --format html, and no --suite."
        )
    tables = leaderboard_tables(**selection) if suite is None else _report(suite, **selection)
    if output:
        written = write_leaderboard(
            tables, output, form, all_figures=all_figures, workspace=selection["workspace"]
        )
        click.echo(f"Wrote {written}", err=True)
    else:
        click.echo(render_leaderboard(tables, form), nl=False)


def _report(
    suite: str, official: bool | None, workspace: Path | None, **unused: Any
) -> SuiteReport:
    from cdabench.reports.suites.report import suite_report

    for name in unused:
        if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} has no effect with --suite, which fixes the runs.")
    return suite_report(suite, official=official is not False, workspace=workspace)
