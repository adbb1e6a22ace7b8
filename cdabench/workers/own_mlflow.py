"""A model's own calls to MLflow. They go to a scratch store, and from there to its fold's log."""

import os
from pathlib import Path


def divert_mlflow(scratch: str) -> None:
    """Point this process, and the programs that it starts, at a store in ``scratch``."""
    os.environ.update(
        MLFLOW_TRACKING_URI=_address(scratch),
        MLFLOW_DISABLE_TELEMETRY="true",
        MLFLOW_LOGGING_LEVEL="ERROR",
    )
    for name in ("MLFLOW_RUN_ID", "MLFLOW_EXPERIMENT_ID"):  # They belong to another store.
        os.environ.pop(name, None)


def diverted_metrics(scratch: str) -> list[tuple[int, str, float]]:
    """Return the step, name and value of each metric that the store holds."""
    if not Path(scratch, "mlflow.db").is_file():
        return []
    from mlflow import MlflowClient

    client = MlflowClient(_address(scratch))
    runs = client.search_runs([each.experiment_id for each in client.search_experiments()])
    points = [
        point
        for run in runs
        for name in run.data.metrics
        for point in client.get_metric_history(run.info.run_id, name)
    ]
    points.sort(key=lambda point: (point.step, point.timestamp))
    return [(point.step, point.key, point.value) for point in points]


def _address(scratch: str) -> str:
    return f"sqlite:///{Path(scratch, 'mlflow.db').as_posix()}"
