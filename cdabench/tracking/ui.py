"""MLflow's own web interface, on this machine only."""

import os
import sys
from importlib.metadata import PackageNotFoundError, version

from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path
from cdabench.tracking import local
from cdabench.tracking.mirror import filled
from cdabench.tracking.tracker import tracking_errors

HOST = "127.0.0.1"


def ui_command(workspace: PathLike | None = None, port: int = 5000) -> list[str]:
    """Prepare the workspace's store, and return the command that serves it."""
    try:
        version("mlflow")
    except PackageNotFoundError:
        raise InputError(
            'The UI needs full MLflow: run `pip install ".[ui]"` in a clone.'
        ) from None
    # With its defaults the server starts 16 processes and takes 3 GB.
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    folder = workspace_path(workspace)
    with tracking_errors():
        filled(folder)
    return [
        *(sys.executable, "-m", "mlflow", "server", "--workers", "1"),
        *("--host", HOST, "--port", str(port)),
        *("--backend-store-uri", local.address_of(folder / "mlflow.db")),
        *("--default-artifact-root", local.artifact_root(folder), "--no-serve-artifacts"),
    ]
