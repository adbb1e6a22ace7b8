"""``run`` and ``tune``: from names to records."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path
from cdabench.lookup import resolve_name
from cdabench.models.contract import Model
from cdabench.models.registry import ModelLike, get_model, model_class
from cdabench.protocols.registry import DEFAULT_SEED
from cdabench.reports.frames import runs_frame
from cdabench.runs.execute import execute
from cdabench.runs.job import Job, with_controls
from cdabench.runs.options import Execution
from cdabench.runs.record import Record
from cdabench.runs.setting import DatasetLike, make_setting
from cdabench.runs.store import records_folder
from cdabench.tracking.mirror import mirrored

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TRIALS = 20


def run_records(
    model: ModelLike | Iterable[ModelLike],
    dataset: DatasetLike,
    protocol: str = "5fold",
    *,
    params: Mapping[str, Any] | None = None,
    seed: int = DEFAULT_SEED,
    repeats: int = 1,
    test_dataset: DatasetLike | None = None,
    cutoff: int | None = None,
    read_options: Mapping[str, Any] | None = None,
    trials: int = 0,
    controls: bool = True,
    workspace: PathLike | None = None,
    **execution: Any,
) -> list[Record]:
    """Run models on the same folds, and return their records, then those of the controls.

    A model that fails gives a record with ``status`` "failed" and the cause; it does not raise.

    Args:
        model: a name, class or instance, or several; names may be joined by commas.
        dataset: a registered name, a file (read with ``read_options``) or a ``Dataset``.
        params: values for every model that has the parameter, or for one as ``"model.key"``.
        trials: settings to try inside each fold; 0 runs the model as it is.
        execution: ``jobs``, ``device``, ``timeout``, ``scheduler`` and ``rerun``.
    """
    options = Execution(**execution)
    models = configure(model, params or {})
    if trials < 0 or trials == 1:
        raise InputError(f"Tuning needs at least 2 trials, not {trials}.")
    setting = make_setting(
        dataset,
        protocol,
        seed=seed,
        repeats=repeats,
        test_dataset=test_dataset,
        cutoff=cutoff,
        read_options=read_options,
        workspace=workspace,
    )
    jobs = [Job(each, setting, 0 if each.control else trials) for each in models]
    return run_jobs(with_controls(jobs) if controls else jobs, workspace, options)


def run_jobs(
    jobs: Sequence[Job], workspace: PathLike | None, options: Execution, also: Sequence[Record] = ()
) -> list[Record]:
    """Execute jobs in a workspace, and mirror their records to MLflow, with ``also``."""
    with mirrored(workspace_path(workspace)) as send:
        for record in also:
            send(record)
        return execute(jobs, records_folder(workspace), options, send)


def run(
    model: ModelLike | Iterable[ModelLike],
    dataset: DatasetLike,
    protocol: str = "5fold",
    **options: Any,
) -> pd.DataFrame:
    """Run models beside the controls, and return a row for each. See :func:`run_records`."""
    return runs_frame(run_records(model, dataset, protocol, **options))


def tune(
    model: ModelLike | Iterable[ModelLike],
    dataset: DatasetLike,
    protocol: str = "5fold",
    *,
    trials: int = DEFAULT_TRIALS,
    **options: Any,
) -> pd.DataFrame:
    """Like :func:`run`, with parameters chosen on the validation links of each fold."""
    return run(model, dataset, protocol, trials=trials, **options)


def configure(model: ModelLike | Iterable[ModelLike], params: Mapping[str, Any]) -> list[Model]:
    """Build models, giving each the parameters that it has. One that none has is refused."""
    if isinstance(model, str):
        wanted: list[ModelLike] = [name for name in model.split(",") if name.strip()]
    else:
        wanted = [model] if isinstance(model, Model | type) else list(model)
    if not wanted:
        raise InputError("Name at least one model; `cdabench models` lists them.")
    classes = {kind.name: kind for kind in map(model_class, wanted)}
    values: dict[str, dict[str, Any]] = {name: {} for name in classes}
    # Values for a single model come last, so that they override the general ones.
    for key, value in sorted(params.items(), key=lambda item: "." in item[0]):
        owner, _, field = key.rpartition(".")
        owners = [resolve_name(owner, classes, "model in --param")] if owner else list(classes)
        known = {field for name in owners for field in classes[name].model_fields}
        field = resolve_name(field, known, f"parameter of {' or '.join(owners)}")
        for name in owners:
            if field in classes[name].model_fields:
                values[name][field] = value
    return [get_model(each, **values[model_class(each).name]) for each in wanted]
