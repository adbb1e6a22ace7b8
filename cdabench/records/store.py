"""A folder of records: ``ID.json``, and beside it ``ID/`` with the scores of each fold."""

import logging
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from cdabench.errors import InputError
from cdabench.files import PathLike, workspace_path, write_whole
from cdabench.records.schema import FORMAT, Record

logger = logging.getLogger(__name__)


def records_folder(workspace: PathLike | None = None) -> Path:
    """Return the folder of a workspace's records."""
    return workspace_path(workspace) / "records"


@lru_cache(maxsize=2048)
def _parse(content: bytes) -> Record:
    """A run looks at the records to reuse, to name and to rank. Each is parsed only once."""
    return Record.model_validate_json(content)


def read_record(path: PathLike) -> Record:
    """Read one record, or raise ``InputError`` with what is wrong with it."""
    try:
        return _parse(Path(path).read_bytes())
    except InputError as error:
        raise InputError(f"Record {path} is damaged (split.options: {error})") from None
    except OSError as error:
        raise InputError(f"Record {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",):
            raise InputError(
                f"Record {path} has format {first['input']!r}, and this cdabench reads {FORMAT}. "
                "Upgrade cdabench."
            ) from None
        place = ".".join(map(str, first["loc"])) or "file"
        raise InputError(f"Record {path} is damaged ({place}: {first['msg']}).") from None


def read_records(folder: Path) -> list[Record]:
    """Read a folder's records, oldest first. One that cannot be read is named and skipped."""
    records = []
    for path in folder.glob("*.json"):
        try:
            records.append(read_record(path))
        except InputError as error:
            logger.warning("%s It is skipped.", error)
    return sorted(records, key=lambda record: (record.created, record.id))


def write_record(record: Record, folder: Path) -> Path:
    """Write a record atomically, and return its path."""
    path = folder / f"{record.id}.json"
    write_whole(path, record.model_dump_json().encode() + b"\n")
    return path


OFFICIAL = "official"
REFERENCE = "reference"
_read = cache(read_records)


def _root() -> Path:
    return Path(str(files("cdabench_leaderboards")))


def shipped_suites() -> dict[str, Path]:
    """Return the file of each shipped suite by name."""
    return {path.stem: path for path in sorted((_root() / "suites").glob("*.toml"))}


def shipped_records(suite: str) -> list[Record]:
    """Return the records of a shipped suite's runs."""
    return list(_read(_root() / "records" / suite))


def official_records() -> list[Record]:
    """Return the records of the official boards: those of circRNAs, and the reference tasks."""
    records = shipped_records(OFFICIAL) + shipped_records(REFERENCE)
    return [record for record in records if not record.dataset.synthetic]
