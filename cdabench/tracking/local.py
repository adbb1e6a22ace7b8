"""The workspace's own MLflow store: ``mlflow.db`` and ``mlflow-artifacts/``.

MLflow keeps absolute addresses, and opens only its own version's tables. A store that no longer
fits is set aside, and a new one is filled from the records.
"""

import logging
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from cdabench.cache import cached
from cdabench.errors import TrackingError
from cdabench.files import cache_path, locked, write_whole

logger = logging.getLogger(__name__)
EXPERIMENT = "cdabench"
ARTIFACTS = "mlflow-artifacts"
OTHER_VERSION = re.compile("database schema|locate revision")
"""In MLflow's error on a store that another version of it made."""
_OPEN = (
    "import sys, mlflow; found = mlflow.MlflowClient(sys.argv[1]).get_experiment_by_name"
    "(sys.argv[2]); print(found.artifact_location if found else '')"
)


def artifact_root(folder: Path) -> str:
    """Return the address under which MLflow's artifacts are kept, beside a database."""
    return (folder / ARTIFACTS).as_uri()


def address_of(database: Path) -> str:
    """Return the tracking address of a database file."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


def prepare_store(workspace: Path) -> bool:
    """Make sure that the workspace has a store that fits, and say whether it is a new one."""
    database, stamp = workspace / "mlflow.db", workspace / "mlflow.place"
    here = f"{artifact_root(workspace)} {version('mlflow-skinny')}".encode()
    with locked(database):
        known = stamp.is_file() and stamp.read_bytes() == here
        if database.exists() and (fault := _fault(database, known)):
            aside = database.rename(workspace / f"mlflow-{datetime.now():%Y%m%d-%H%M%S}.db")
            logger.warning(
                "%s %s, so it is made again from the records. The old one is %s.",
                database,
                fault,
                aside.name,
            )
        if is_new := not database.exists():
            write_whole(database, cached("mlflow", version("mlflow-skinny"), _empty_store))
        if not known:
            write_whole(stamp, here)
    return is_new


def _fault(database: Path, known: bool) -> str | None:
    try:
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            connection.execute("PRAGMA schema_version")
        location = "" if known else _open_elsewhere(database)
    except (sqlite3.DatabaseError, TrackingError) as error:
        if type(error) is sqlite3.DatabaseError:
            return "is damaged"
        if OTHER_VERSION.search(str(error)):
            return "is from another version of MLflow"
        raise
    return (
        None if location in ("", f"{artifact_root(database.parent)}/{EXPERIMENT}") else "has moved"
    )


def _empty_store() -> bytes:
    """MLflow takes seconds to make a store, and breaks it if two processes race. So we copy one."""
    with tempfile.TemporaryDirectory() as scratch:
        _open_elsewhere(Path(scratch, "empty.db"))
        return Path(scratch, "empty.db").read_bytes()


def _open_elsewhere(database: Path) -> str:
    """Return our experiment's artifact address. MLflow never lets go of a file that it opened."""
    cache_path().mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-c", _OPEN, address_of(database), EXPERIMENT]
    ended = subprocess.run(command, cwd=cache_path(), capture_output=True, text=True)
    if ended.returncode:
        last = ended.stderr.strip().rpartition("\n")[2]
        raise TrackingError(f"MLflow cannot open {database}: {last}")
    return ended.stdout.strip()
