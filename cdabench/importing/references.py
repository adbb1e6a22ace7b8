"""The tables and reference files that all datasets share."""

import csv
import tomllib
import warnings
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import fingerprint
from cdabench.cache import cached
from cdabench.files import checksum
from cdabench.importing.download import fetch_file
from cdabench.importing.manifest import File


def table_text(name: str) -> str:
    """Return one of the tables that ship with the manifests."""
    return (files("cdabench_datasets") / "tables" / name).read_text(encoding="utf-8")


def table_rows(name: str) -> list[dict[str, str]]:
    """Return the rows of a tab-separated one, less its comments."""
    lines = (line for line in table_text(name).splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t"))


def reference_files() -> dict[str, File]:
    """Return the files of ``references.toml``."""
    return {key: File(**each) for key, each in tomllib.loads(table_text("references.toml")).items()}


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
    paths = sorted([*core.glob("importing/**/*.py"), *core.glob("dataset/*.py"), *tables])
    return fingerprint(*map(checksum, paths))
