"""The suites and records that ship with the package."""

import json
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


def first_codes() -> dict[str, str]:
    """Return the code of each model in release 0.1.0, whose records declare no version 1."""
    codes: dict[str, str] = json.loads(
        (files("cdabench_leaderboards") / "first_codes.json").read_bytes()
    )
    return codes
