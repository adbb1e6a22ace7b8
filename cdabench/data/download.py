"""Getting a manifest's files: from the cache, a mirror or their pinned address."""

import hashlib
import logging
import os
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

from cdabench.data.cache import locked
from cdabench.data.manifest import File
from cdabench.errors import DataError
from cdabench.files import atomic, cache_path

logger = logging.getLogger(__name__)
CONNECT_AND_READ_SECONDS = (5, 30)


class UnreachableError(DataError):
    """A file is not in the cache and cannot be downloaded."""


def checksum(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def fetch_file(file: File, folder: Path = Path()) -> Path:
    """Return the checked local copy of ``file``. A ``path`` is relative to ``folder``."""
    if file.url is None:
        path = folder / str(file.path)
        if not path.is_file():
            raise DataError(f"{path} is missing. Restore it, or add the dataset again.")
        _verify(path, file, str(path))
        return path
    address = urlsplit(file.url).path.lstrip("/")
    path = cache_path() / "files" / file.sha256[:16] / Path(unquote(address)).name
    with locked(path):
        if not (path.is_file() and checksum(path) == file.sha256):
            with atomic(path) as partial:
                _verify(partial, file, _download(file.url, address, partial))
    return path


def _verify(path: Path, file: File, origin: str) -> None:
    if (found := checksum(path)) != file.sha256:
        raise DataError(
            f"{origin} is refused: its SHA-256 checksum is {found}, not {file.sha256}. "
            "The file was changed or cut off; get a fresh copy."
        )


def _download(url: str, address: str, target: Path) -> str:
    mirror = os.environ.get("CDABENCH_MIRROR", "")
    name = Path(unquote(address)).name
    origin = url
    try:
        if mirror and not mirror.startswith(("http://", "https://")):
            origin = str(Path(mirror.removeprefix("file://")).expanduser() / unquote(address))
            shutil.copyfile(origin, target)
        else:
            import pooch

            origin = f"{mirror.rstrip('/')}/{address}" if mirror else url
            logger.info("Downloading %s", name)
            pooch.HTTPDownloader(timeout=CONNECT_AND_READ_SECONDS)(origin, str(target), None)
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
        raise UnreachableError(
            f"Cannot get {name} from {origin} ({cause}). Check the connection, or set "
            f"CDABENCH_MIRROR to a folder or base URL that holds {unquote(address)}. "
            "The demo dataset needs no download."
        ) from None
    return origin
