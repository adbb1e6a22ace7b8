"""Where records are kept: in a workspace, and in the package of the official boards.

A workspace has ``ID.json``, and beside it ``ID/`` with the scores of each fold.
"""

import logging
from functools import cache
from importlib.resources import files
from pathlib import Path

from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path
from cdabench.records.record_files import read_records
from cdabench.records.schema import Record
from cdabench.records.submissions import Submission, read_submission

logger = logging.getLogger(__name__)
REQUIRED = "required"
OFFICIAL = "official"
REFERENCE = "reference"
_read = cache(read_records)


def records_folder(workspace: PathLike | None = None) -> Path:
    """Return the folder of a workspace's records."""
    return workspace_path(workspace) / "records"


def _root() -> Path:
    return Path(str(files("cdabench_leaderboards")))


def shipped_suites() -> dict[str, Path]:
    """Return the file of each shipped suite by name."""
    return {path.stem: path for path in sorted((_root() / "suites").glob("*.toml"))}


def shipped_records(suite: str) -> list[Record]:
    """Return the records of a shipped suite's runs."""
    return list(_read(_root() / "records" / suite))


def accepted_folder() -> Path:
    """Return the folder that holds each accepted submission under its model's name."""
    return _root() / "submissions"


def accepted_submissions() -> dict[str, Submission]:
    """Return the submissions on the boards by model, with their records marked as submitted."""
    found = {}
    for folder in sorted(accepted_folder().glob("[a-z]*/")):
        try:
            read = read_submission(folder)
        except InputError as error:
            logger.warning("%s The submission is skipped.", error)
            continue
        records, audit = (tuple(map(_as_submitted, runs)) for runs in (read.records, read.audit))
        found[read.manifest.model] = Submission(read.manifest, records, audit)
    return found


def _as_submitted(record: Record) -> Record:
    return record.model_copy(update={"model": record.model.model_copy(update={"submitted": True})})


def official_records() -> list[Record]:
    """Return the records of the official boards: ours, and those of accepted submissions."""
    ours = (run for suite in (OFFICIAL, REFERENCE, REQUIRED) for run in shipped_records(suite))
    submitted = (run for found in accepted_submissions().values() for run in found.records)
    return [*(run for run in ours if not run.dataset.synthetic), *submitted]
