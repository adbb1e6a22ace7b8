"""The commands that take a result to the official boards."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import cdabench
from cdabench.cli import options
from cdabench.text import paragraph, plain_table

if TYPE_CHECKING:
    from cdabench.records.submissions import Submission


@click.command()
@click.option("--model", required=True, metavar="NAME", help="A model that a package installs.")
@click.option("--output", type=options.FOLDER, help="Folder to write.  [default: submissions/NAME]")
@click.option(
    "--about",
    type=options.FILE,
    help="The citation, requirement and sources of inputs.  [default: submission.toml]",
)
@options.execution
@options.workspace
def submit(**arguments: Any) -> None:
    """Run the required tasks, and write a submission.

    It also runs check and audit. Finished work is reused, so the same command resumes.
    """
    from cdabench.records.submissions import read_submission

    folder = cdabench.submit(**arguments)
    submission = read_submission(folder)
    _print_submission(submission)
    click.echo(f"Wrote {folder}")
    click.echo(
        paragraph(
            "Make sure that anyone can run the install command above. Then add this folder to "
            f"cdabench's repository as submissions/{submission.manifest.model}, in a pull request."
        )
    )


@click.command()
@click.argument("folder", type=options.FOLDER)
@click.option("--install", is_flag=True, help="Install its package first. This runs its code.")
@click.option(
    "--verify-input",
    "verify_inputs",
    multiple=True,
    metavar="NAME",
    help="An input whose code and pinned downloads you have reviewed; may be repeated.",
)
@click.option("--check-only", is_flag=True, help="Check and rerun, but leave the boards unchanged.")
@click.option("--files-only", is_flag=True, help="Only check the files; run and change nothing.")
@click.option(
    "--tolerance",
    type=float,
    default=0.001,
    show_default=True,
    help="The largest gap between a figure and its rerun.",
)
@options.workers
def accept(**arguments: Any) -> None:
    """Rerun a submission, and add it to the boards.

    This is for maintainers. The boards get the rerun, and only if the submission agrees with it.
    """
    from cdabench.records.store import accepted_folder

    submission = cdabench.accept_submission(**arguments)
    if arguments["files_only"]:
        click.echo("The files are complete. Nothing was run, so the figures are not confirmed.")
        return
    _print_submission(submission)
    if arguments["check_only"]:
        click.echo("The rerun agrees with the submission. The boards were not changed.")
    else:
        click.echo(f"The rerun agrees. Wrote {accepted_folder() / submission.manifest.model}")
        click.echo("Run `python leaderboards/render.py` for the Markdown boards, and commit both.")


def _print_submission(submission: Submission) -> None:
    from cdabench.reports import provisos
    from cdabench.reports.board_tables import interval
    from cdabench.stats import estimate

    manifest = submission.manifest
    rows = [
        [run.dataset.name, run.split.protocol, run.mean("matched_auc"), interval(estimate(run))]
        for run in sorted(submission.records, key=lambda run: run.split.protocol)
    ]
    click.echo(plain_table(["dataset", "protocol", "matched_auc", "95% CI"], rows))
    notes = provisos.unverified(submission.records)
    notes += [
        f"Code builds {name} from pinned downloads, so a maintainer who has reviewed both can "
        f"verify it with --verify-input {name}."
        for name, note in manifest.inputs.items()
        if note.made_by == "code" and not note.verified
    ]
    if notes:
        click.echo("\n" + paragraph(" ".join(notes)))
    click.echo(f"\nTo install it: {manifest.install_command}")
