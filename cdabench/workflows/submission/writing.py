"""``submit``: from an installed model to a folder for a pull request."""

from pathlib import Path

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.model_files.loading import model_class, model_file
from cdabench.records.submissions import Submission, check_replaceable, write_submission
from cdabench.runs.execution import Execution
from cdabench.validation import public
from cdabench.workflows.run import run_jobs
from cdabench.workflows.submission.package import check_name, package_mismatch
from cdabench.workflows.submission.statement import read_statement
from cdabench.workflows.submission.trial import Trial


@public
def submit(
    model: str,
    output: PathLike | None = None,
    *,
    about: PathLike | None = None,
    workspace: PathLike | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
    rerun: bool = False,
    reuse: bool = False,
) -> Path:
    """Check a model, run the required tasks and the audit, and return the submission's folder.

    The model runs with its default parameters. Finished runs in the workspace are reused, and a
    missing fact is refused before any training.

    Args:
        model: the name of a model that a package has installed.
        output: the folder to write; by default ``submissions/NAME``. An earlier submission in it
            is replaced.
        about: the file with the citation, the requirement and the sources of the inputs; by
            default ``submission.toml`` beside the model's code, or else in the current folder.
    """
    execution = Execution(jobs, device, timeout, scheduler, rerun, reuse)
    if not isinstance(model, str) or model_file(model):
        raise InputError(
            "Give the name of an installed model, since others must be able to install it too. "
            "`cdabench new-plugin NAME` writes a package to put it in."
        )
    kind = model_class(model)
    statement = read_statement(kind, about)
    check_name(kind.name, statement.requirement)
    if mismatch := package_mismatch(kind, statement.requirement, by_hash=False):
        raise InputError(mismatch)
    folder = Path(output or Path("submissions", kind.name))
    check_replaceable(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    trial = Trial.plan(kind, statement, workspace)
    records = trial.run_tasks(lambda work: run_jobs(work, workspace, execution))
    submission = Submission(trial.manifest, records, trial.run_audit(execution))
    check_replaceable(folder)
    write_submission(submission, folder)
    return folder
