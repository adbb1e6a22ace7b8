"""The commands that train models and record the runs."""

from __future__ import annotations

from typing import Any

import click

import cdabench
from cdabench.cli import options
from cdabench.cli.printing import print_json, print_table, run_and_print
from cdabench.text import duration, paragraph


@click.command()
@options.models
@options.dataset
@options.split
@options.params
@options.inputs
@options.allow_inputs
@options.execution
@options.workspace
@options.as_json
def run(as_json: bool, **arguments: Any) -> None:
    """Run models beside the controls, on the same folds."""
    run_and_print(cdabench.run_records, arguments, as_json)


@click.command()
@options.models
@options.dataset
@options.split
@click.option(
    "--trials",
    type=click.IntRange(min=2),
    default=20,
    show_default=True,
    help="Settings that each model tries in each fold.",
)
@options.params
@options.inputs
@options.allow_inputs
@options.execution
@options.workspace
@options.as_json
def tune(as_json: bool, **arguments: Any) -> None:
    """Run models with settings chosen on validation links.

    Each fold is tuned on its own. A parameter given with --param is held fixed.
    """
    run_and_print(cdabench.run_records, arguments, as_json)


@click.command()
@click.argument("suite", metavar="FILE|NAME")
@click.option("--dry-run", is_flag=True, help="List the runs and their cost; train nothing.")
@click.option(
    "--export",
    type=options.FOLDER,
    help="Also write the suite's records, without scores, to this folder. Implies --no-official.",
)
@click.option(
    "--paper",
    type=options.FOLDER,
    help="Also write a LaTeX results section, with its figures, to this folder.",
)
@click.option(
    "--official/--no-official",
    default=True,
    help="Take the official records that fit (the default), or train those runs too.",
)
@options.execution
@options.workspace
@options.as_json
def suite(dry_run: bool, as_json: bool, **arguments: Any) -> None:
    """Run a grid of models, datasets and protocols.

    Finished work is reused, so the same command resumes. A run that has an official record is not
    trained. NAME is a shipped suite, such as quick or mhda-paper.
    """
    if not dry_run:
        run_and_print(cdabench.suite_records, arguments, as_json, may_skip=True)
    elif idle := [name for name in ("paper", "rerun") if arguments[name]]:
        raise click.UsageError(f"--{idle[0]} has no effect with --dry-run, which makes no results.")
    else:
        used = {name: arguments[name] for name in ("suite", "device", "workspace", "reuse")}
        official = arguments["official"] and arguments["export"] is None
        _print_plan(cdabench.plan_suite(**used, official=official), as_json)


def _print_plan(plan: Any, as_json: bool) -> None:
    if as_json:
        print_json(plan)
        return
    waiting = plan[plan.status.isin(["waiting", "unchecked"])]
    shown = plan.drop(columns="reason").assign(
        cpu_seconds=waiting.cpu_seconds.dropna().map(duration)
    )
    print_table(shown, ["model", "dataset", "protocol", "seed", "folds", "status", "CPU time"])
    text = f"{len(waiting)} of {len(plan)} runs are waiting."
    if unchecked := (plan.status == "unchecked").sum():
        text += f" Of those, {unchecked} are finished and need only the refit of one fold."
    if timed := waiting.cpu_seconds.count():
        total = duration(waiting.cpu_seconds.sum())
        text += f" The {timed} timed before need about {total} of CPU."
    if official := (plan.status == "official").sum():
        text += f" {official} runs have an official record, and need no training."
    for reason, models in plan.dropna(subset="reason").groupby("reason", sort=False).model:
        text += f" Skipped: {', '.join(models.unique())}. {reason}"
    click.echo("\n" + paragraph(text))


@click.command()
@click.option("--model", required=True, help="The model's name, or its .py or .toml file.")
@options.dataset
@options.seed
@options.params
@options.inputs
@options.execution
@options.workspace
@options.as_json
def audit(as_json: bool, **arguments: Any) -> None:
    """Show what each common mistake adds to a model's score.

    The runs leak on purpose. They never reach a leaderboard or MLflow.
    """
    found = cdabench.audit(**arguments)
    if as_json:
        print_json(found)
        click.echo(paragraph(found.attrs["summary"]), err=True)
    else:
        print_table(found[["condition", "auc", "aupr", "f1", "mcc", "auc_all", "matched_auc"]])
        click.echo("\n" + paragraph(found.attrs["summary"]))
    if (found.status == "failed").any():
        raise SystemExit(1)


@click.command()
@click.argument("record", type=options.FILE)
@click.option(
    "--tolerance",
    type=click.FloatRange(min=0),
    default=0.001,
    show_default=True,
    help="The largest gap that still agrees.",
)
@click.option("--model", metavar="FILE", help="The model's file, if it is not installed.")
@options.inputs
@options.workers
@options.workspace
@options.as_json
def verify(as_json: bool, **arguments: Any) -> None:
    """Rerun a record's file, and compare the figures."""
    found = cdabench.verify(**arguments)
    if as_json:
        print_json(found)
    else:
        print_table(found)
    if not found.agrees.all():
        raise SystemExit(1)
