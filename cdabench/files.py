"""Where the workspace and cache are, and writing files so that a reader never sees half of one."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import platformdirs

type PathLike = str | os.PathLike[str]


def workspace_path(workspace: PathLike | None = None) -> Path:
    """Return ``workspace``, else ``$CDABENCH_WORKSPACE``, else ``./cdabench-runs``."""
    chosen = workspace or os.environ.get("CDABENCH_WORKSPACE") or "cdabench-runs"
    return Path(chosen).expanduser().resolve()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces ``path`` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file that no reader can see half written."""
    with atomic(path) as temporary:
        temporary.write_bytes(content)


def cache_path() -> Path:
    """Return ``$CDABENCH_CACHE``, else the user's cache folder. All in it can be made again."""
    chosen = os.environ.get("CDABENCH_CACHE") or platformdirs.user_cache_dir("cdabench")
    return Path(chosen).expanduser().resolve()


def checksum(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def locked(path: Path) -> AbstractContextManager[object]:
    """Keep other processes from making ``path`` at the same time."""
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f"{path.name}.lock"))
