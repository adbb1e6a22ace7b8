"""The suites and records that ship with the package."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from cdabench.records.schema import Record
from cdabench.records.store import read_records

OFFICIAL = "official"
_read = cache(read_records)


def _root() -> Path:
    return Path(str(files("cdabench_leaderboards")))


def shipped_suites() -> dict[str, Path]:
    """Return the file of each shipped suite by name."""
    return {path.stem: path for path in sorted((_root() / "suites").glob("*.toml"))}


def shipped_records(suite: str = OFFICIAL) -> list[Record]:
    """Return the records of a shipped suite's runs."""
    return list(_read(_root() / "records" / suite))
