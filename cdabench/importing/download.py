"""Getting the files of manifests and the reference tables: from the cache, a mirror or a URL."""

import csv
import logging
import os
import shutil
import time
import tomllib
import warnings
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from cdabench.arrays import fingerprint
from cdabench.cache import cached
from cdabench.errors import DataError
from cdabench.files import atomic, cache_path, checksum, locked
from cdabench.importing.manifest import File

logger = logging.getLogger(__name__)
CONNECT_AND_READ_SECONDS = (5, 30)
RETRY_SECONDS = (0.2, 1.0, 3.0)


class UnreachableError(DataError):
    """A file is not in the cache and cannot be downloaded."""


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
            origin = f"{mirror.rstrip('/')}/{address}" if mirror else url
            logger.info("Downloading %s", name)
            _get(origin, target)
    except OSError as error:
        status = _status(error)
        cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
        raise UnreachableError(
            f"Cannot get {name} from {origin} ({cause}). Check the connection, or set "
            f"CDABENCH_MIRROR to a folder or base URL that holds {unquote(address)}. "
            "The demo dataset needs no download."
        ) from None
    return origin


def _get(url: str, target: Path) -> None:
    """Try again after a dropped connection or a busy server, but not if nothing answers."""
    import pooch

    for pause in (*RETRY_SECONDS, None):
        try:
            pooch.HTTPDownloader(timeout=CONNECT_AND_READ_SECONDS)(url, str(target), None)
            return
        except OSError as error:
            silent = any(type(cause).__name__ == "MaxRetryError" for cause in error.args)
            if pause is None or silent or _status(error) not in (None, 429, 500, 502, 503, 504):
                raise
            time.sleep(pause)


def _status(error: OSError) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def table_text(name: str) -> str:
    """Return one of the tables that ship with the manifests."""
    return (files("cdabench_datasets") / "tables" / name).read_text(encoding="utf-8")


def table_rows(name: str) -> list[dict[str, str]]:
    """Return the rows of a tab-separated one, less its comments."""
    lines = (line for line in table_text(name).splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t"))


def reference_files() -> dict[str, File]:
    """Return the files of ``references.toml``."""
    return {
        key: File(**entry) for key, entry in tomllib.loads(table_text("references.toml")).items()
    }


def reference_file(key: str) -> Path:
    """Fetch one of them."""
    return fetch_file(reference_files()[key])


def r_columns(key: str) -> dict[str, list[Any]]:
    """Return the columns of an R data frame, list or vector, with ``None`` for NA.

    Reading one takes seconds, so it is cached apart from what is built from it.
    """

    def read() -> dict[str, list[Any]]:
        import pandas as pd
        import rdata

        with warnings.catch_warnings(action="ignore"):  # It warns of R's own classes of frame.
            (found,) = rdata.read_rda(reference_file(key)).values()
        columns = found.items() if hasattr(found, "items") else [(key, found)]
        return {
            str(name): [None if pd.isna(x) else x for x in np.asarray(values, object).tolist()]
            for name, values in columns
        }

    return cached(key, reference_files()[key].sha256 + checksum(Path(__file__)), read)


@cache
def recipe() -> str:
    """A hash of the cleaning code and the tables that it follows, for the keys of the cache."""
    tables = Path(str(files("cdabench_datasets"))).glob("tables/*")
    core = Path(__file__).parent.parent
    paths = [
        *sorted([*core.glob("importing/**/*.py"), *core.glob("dataset/*.py")]),
        *sorted(tables),
    ]
    return fingerprint(*map(checksum, paths))
