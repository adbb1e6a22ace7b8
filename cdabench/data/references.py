"""The tables and reference files that all datasets share."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from cdabench.arrays import fingerprint
from cdabench.data.download import fetch_file
from cdabench.data.manifest import File
from cdabench.files import checksum


def table_text(name: str) -> str:
    """Return one of the tables that ship with the manifests."""
    return (files("cdabench_datasets") / "tables" / name).read_text(encoding="utf-8")


def reference_files() -> dict[str, File]:
    """Return the files of ``references.toml``."""
    return {key: File(**each) for key, each in tomllib.loads(table_text("references.toml")).items()}


def reference_file(key: str) -> Path:
    """Fetch one of them."""
    return fetch_file(reference_files()[key])


@cache
def recipe() -> str:
    """A hash of the cleaning code and the tables that it follows, for the keys of the cache."""
    tables = Path(str(files("cdabench_datasets"))).glob("tables/*")
    paths = [*sorted(Path(__file__).parent.rglob("*.py")), *sorted(tables)]
    return fingerprint(*map(checksum, paths))
