"""``cdabench suite``."""

from pathlib import Path
from typing import Any

import click

from cdabench.cli import options
from cdabench.cli.printing import print_json


@click.command("suite")
@click.argument("suite", metavar="FILE|NAME")
@click.option("--dry-run", is_flag=True, help="List the runs and their cost; train nothing.")
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the suite's records, without scores, to this folder.",
)
@click.option(
    "--paper",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write a LaTeX results section, with its figures, to this folder.",
)
@options.execution
@options.workspace
@options.as_json
def command(suite: str, dry_run: bool, as_json: bool, **arguments: Any) -> None:
    """Run a grid of models, datasets and protocols.

    Finished work is reused, so the same command resumes. The shipped suites are quick, official,
    mhda-paper and cda-skag-paper.
    """
    import cdabench
    from cdabench.cli.results import print_runs

    if dry_run:
        if arguments["paper"]:
            raise click.UsageError("--paper has no effect with --dry-run, which makes no results.")
        where = {name: arguments[name] for name in ("device", "workspace")}
        _print_plan(cdabench.plan_suite(suite, **where), as_json)
    else:
        print_runs(
            cdabench.suite_records(suite, **arguments),
            as_json,
            arguments["workspace"],
            may_skip=True,
        )


def _print_plan(plan: Any, as_json: bool) -> None:
    from cdabench.text import duration, paragraph, plain_table

    if as_json:
        print_json(plan)
        return
    waiting = plan[plan.status == "waiting"]
    shown = plan.drop(columns="reason").assign(
        cpu_seconds=waiting.cpu_seconds.dropna().map(duration)
    )
    header = ["model", "dataset", "protocol", "folds", "status", "CPU time"]
    click.echo(plain_table(header, shown.itertuples(index=False)))
    text = f"{len(waiting)} of {len(plan)} runs are waiting."
    if timed := waiting.cpu_seconds.count():
        text += (
            f" The {timed} timed before need about {duration(waiting.cpu_seconds.sum())} of CPU."
        )
    click.echo("\n" + paragraph(text))
