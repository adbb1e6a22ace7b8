"""The tables and reference files that all datasets share."""

import tomllib
from importlib.resources import files
from pathlib import Path

from cdabench.data.download import fetch_file
from cdabench.data.manifest import File


def table_text(name: str) -> str:
    """Return one of the tables that ship with the manifests."""
    return (files("cdabench_datasets") / "tables" / name).read_text(encoding="utf-8")


def reference_file(key: str) -> Path:
    """Fetch a file of ``references.toml``."""
    return fetch_file(File(**tomllib.loads(table_text("references.toml"))[key]))
