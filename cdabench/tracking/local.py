"""The workspace's own MLflow store: ``mlflow.db`` and ``mlflow-artifacts/``."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from cdabench.data.cache import locked
from cdabench.errors import TrackingError
from cdabench.files import atomic, cache_path

_CREATE = "import sys, mlflow; mlflow.MlflowClient(sys.argv[1]).search_experiments()"


def artifact_root(workspace: Path) -> str:
    """Return the address under which a workspace keeps MLflow's artifacts."""
    return (workspace / "mlflow-artifacts").as_uri()


def open_store(workspace: Path) -> str:
    """Return the tracking address of a workspace's store, which is made if it is missing."""
    database = workspace / "mlflow.db"
    workspace.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace / "mlflow.lock"):
        if not database.exists():
            with atomic(database) as temporary:
                shutil.copyfile(_empty_store(), temporary)
        try:
            _follow_move(database, artifact_root(workspace))
        except sqlite3.DatabaseError as error:
            raise TrackingError(
                f"{database} cannot be opened: {error}. If it is damaged, move it away; it is "
                "made again from the records."
            ) from None
    return _address(database)


def _address(database: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


def _empty_store() -> Path:
    """Return an empty store to copy.

    MLflow takes seconds to make one, and leaves it unusable if two processes race or one is
    killed. So it is made once, under a lock and a temporary name, by a process that then ends.
    """
    template = cache_path() / f"mlflow-{version('mlflow-skinny')}.db"
    with locked(template):
        if not template.exists():
            with atomic(template) as temporary, tempfile.TemporaryDirectory() as scratch:
                command = [sys.executable, "-c", _CREATE, _address(temporary)]
                ended = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
                if ended.returncode:
                    last = ended.stderr.strip().rpartition(os.linesep)[2]
                    raise TrackingError(f"MLflow could not make its database: {last}")
                with closing(sqlite3.connect(temporary)) as connection, connection:
                    connection.execute(
                        "UPDATE experiments SET artifact_location = '/mlflow-artifacts/0'"
                    )
    return template


def _follow_move(database: Path, root: str) -> None:
    """Point the artifact addresses, which MLflow stores as absolute, at the workspace's place."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for (location,) in connection.execute(
            "SELECT artifact_location FROM experiments"
        ).fetchall():
            old = location.rpartition("/")[0]
            if old != root and old.endswith("/mlflow-artifacts"):
                for table, column in (
                    ("experiments", "artifact_location"),
                    ("runs", "artifact_uri"),
                ):
                    connection.execute(
                        f"UPDATE {table} SET {column} = :root || substr({column}, length(:old) + 1)"
                        f" WHERE substr({column}, 1, length(:old) + 1) = :old || '/'",
                        {"root": root, "old": old},
                    )
