"""``run`` and ``tune``: from names to records."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from cdabench.dataset.snapshots import store_snapshot
from cdabench.files import PathLike, workspace_path
from cdabench.importing.loading import prepare_split, with_inputs
from cdabench.importing.supply import Inputs
from cdabench.model_files.loading import ModelLike, configure
from cdabench.protocols.options import DEFAULT_SEED, DEFAULT_VALIDATION, DatasetLike, SplitOptions
from cdabench.records.naming import as_on_the_board
from cdabench.records.schema import Record
from cdabench.records.store import records_folder
from cdabench.reports.frames import runs_frame
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job, with_controls
from cdabench.tracking.mirror import mirrored
from cdabench.validation import applied_to, public

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TRIALS = 20


@public
def run_records(
    model: ModelLike | Iterable[ModelLike],
    dataset: DatasetLike,
    protocol: str = "5fold",
    *,
    params: Mapping[str, Any] | None = None,
    inputs: Inputs | None = None,
    allow_inputs: str | Iterable[str] = (),
    seed: int = DEFAULT_SEED,
    repeats: int | None = None,
    folds: int | None = None,
    validation: float = DEFAULT_VALIDATION,
    negatives: float = 1.0,
    drop_links: float = 0.0,
    test_dataset: DatasetLike | None = None,
    cutoff: int | None = None,
    read_options: Mapping[str, Any] | None = None,
    trials: int = 0,
    controls: bool = True,
    workspace: PathLike | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
    rerun: bool = False,
    reuse: bool = False,
) -> list[Record]:
    """Run models on the same folds, and return their records, then those of the controls.

    A model that fails gives a record with ``status`` "failed" and the cause; it does not raise.

    Args:
        model: a name, .py or .toml file, class or instance, or several. Commas join names.
        dataset: a registered name, a file (read with ``read_options``) or a ``Dataset``.
        params: values for every model that has the parameter, or for one as ``"model.key"``.
        inputs: a file, array or DataFrame for each further input that the models declare.
        allow_inputs: inputs to use although the screen refuses them. Such runs are never ranked.
        repeats, folds, validation, negatives, drop_links: as in :func:`split`.
        trials: settings to try inside each fold; 0 runs the model as it is.
        jobs, device, timeout, scheduler, rerun, reuse: as the command's options.
    """
    execution = Execution(jobs, device, timeout, scheduler, rerun, reuse)
    models = configure(model, params or {})
    split, sources = prepare_split(SplitOptions.among(locals()), workspace, inputs)
    split = with_inputs(split, models, sources, allow=allow_inputs)
    work = [Job(built, split, 0 if built.control else trials) for built in models]
    records = run_jobs(with_controls(work) if controls else work, workspace, execution)
    return as_on_the_board(records, workspace)


def run_jobs(
    jobs: Sequence[Job], workspace: PathLike | None, options: Execution, also: Sequence[Record] = ()
) -> list[Record]:
    """Execute jobs in a workspace, and mirror their records to MLflow, with ``also``."""
    for dataset in {job.split.dataset for job in jobs}:
        store_snapshot(dataset, workspace)
    with mirrored(workspace_path(workspace)) as send:
        for record in also:
            send(record)
        return execute(jobs, records_folder(workspace), options, send)


@applied_to(run_records)
def run(records: list[Record]) -> pd.DataFrame:
    """Run models beside the controls, and return a row for each. See :func:`run_records`."""
    return runs_frame(records)


@applied_to(partial(run_records, trials=DEFAULT_TRIALS))
def tune(records: list[Record]) -> pd.DataFrame:
    """Like :func:`run`, with parameters chosen on the validation links of each fold."""
    return runs_frame(records)
