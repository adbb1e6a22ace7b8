"""Reading and writing the JSON file of a record."""

import logging
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from cdabench.errors import InputError
from cdabench.files import PathLike, write_whole
from cdabench.records.schema import FORMAT, Record

logger = logging.getLogger(__name__)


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
