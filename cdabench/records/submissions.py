"""A submission's folder. Its manifest is a stored format: a change needs a new ``version``.

The folder comes from a stranger, so reading it runs nothing and follows no link.
"""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from cdabench.dataset.inputs import NAME
from cdabench.errors import InputError
from cdabench.models.registry import NAME_PATTERN
from cdabench.records.record_files import read_record, write_record
from cdabench.records.schema import Record
from cdabench.validation import explain

VERSION = 1
MANIFEST = "manifest.json"
_FOLDERS = ("records", "audit")
_MAX_BYTES = 5_000_000
_MAX_FILES = 200
_ADDRESS = r"https://[A-Za-z0-9.-]+(?::[0-9]+)?/[\w./~%+-]+"
_REQUIREMENT = re.compile(
    r"(?P<package>[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)(?:\[\w[\w,-]*\])?(?:"
    r"==(?P<version>[0-9]+(?:\.[0-9]+)*(?:(?:a|b|rc)[0-9]+)?(?:\.post[0-9]+)?(?:\.dev[0-9]+)?)"
    rf"| @ git\+{_ADDRESS}@(?P<commit>[0-9a-f]{{40}})(?:#subdirectory=\w[\w/-]*)?"
    rf"| @ {_ADDRESS}#sha256=(?P<sha256>[0-9a-f]{{64}}))",
    re.ASCII,
)
"""The few forms that pin one release. None can be an option of pip, a path or a password."""


def package_name(name: str) -> str:
    """Return the spelling under which pip compares the names of packages."""
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass(frozen=True)
class Pin:
    """What a requirement installs: a ``version`` of a package, or a commit or file by its hash."""

    package: str
    version: str | None
    digest: str | None


def pin_of(requirement: str) -> Pin:
    """Parse a requirement, or raise ``ValueError``."""
    if not (found := _REQUIREMENT.fullmatch(requirement)):
        raise ValueError(
            "it must pin one release, as PACKAGE==1.0, PACKAGE @ git+https://ADDRESS@COMMIT with "
            "all 40 digits, or PACKAGE @ https://ADDRESS#sha256=CHECKSUM"
        )
    digest = found["commit"] or found["sha256"]
    return Pin(package_name(found["package"]), found["version"], digest)


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if not line:
        raise ValueError("it is empty")
    if not line.isprintable():
        raise ValueError("it has a control character")
    return line


Line = Annotated[str, Field(max_length=1000), AfterValidator(_one_line)]
Date = Annotated[str, Field(pattern=r"^(19|20)\d\d(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?$")]
Requirement = Annotated[Line, AfterValidator(lambda text: pin_of(text) and text)]


class Strict(BaseModel):
    """A part of a file that people edit, in which an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class InputNote(Strict):
    """Where one input comes from.

    Attributes:
        date: of its source. An input that comes with the dataset may have none of its own.
        made_by: ``code`` if the package's code builds it from ``downloads`` and no other file.
        downloads: the SHA-256 checksum of each file that it is built from, by URL.
        verified: whether cdabench made it, or a maintainer has reviewed its code and downloads.
    """

    source: Line
    date: Date | None
    made_by: Literal["cdabench", "code", "file"]
    downloads: dict[Line, Line] = {}
    verified: bool


class SubmissionManifest(Strict):
    """What a submission says of its model, apart from the records."""

    version: Literal[1]
    model: Annotated[str, Field(pattern=f"^{NAME_PATTERN.pattern}$", max_length=64)]
    summary: Line
    requirement: Requirement
    citation: Line
    inputs: dict[Annotated[str, Field(pattern=f"^{NAME}$")], InputNote]

    @property
    def install_command(self) -> str:
        """The shell command that installs the model."""
        return shlex.join(["pip", "install", self.requirement])


@dataclass(frozen=True)
class Submission:
    """A model's ``manifest``, its ``records`` on the required tasks, and those of its ``audit``."""

    manifest: SubmissionManifest
    records: tuple[Record, ...]
    audit: tuple[Record, ...]


def read_submission(folder: Path) -> Submission:
    """Read a submission, or raise ``InputError`` with what is wrong with its files."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} has no {MANIFEST}. Give a folder that `cdabench submit` wrote.")
    files = list(_files(folder))
    if len(files) > _MAX_FILES or any(path.stat().st_size > _MAX_BYTES for path in files):
        raise InputError(
            f"{folder} is too large. A submission has at most {_MAX_FILES} files of "
            f"{_MAX_BYTES:,} bytes each."
        )
    records, audit = (
        tuple(read_record(path) for path in files if path.parent == folder / name)
        for name in _FOLDERS
    )
    return Submission(_read_manifest(folder / MANIFEST), records, audit)


def _read_manifest(path: Path) -> SubmissionManifest:
    try:
        return SubmissionManifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",) and isinstance(first["input"], int):
            raise InputError(
                f"{path} has version {first['input']}, and this cdabench reads {VERSION}. "
                "Upgrade cdabench."
            ) from None
        raise InputError(f"{path} is not a valid manifest: {explain(error)}.") from None


def _files(folder: Path) -> Iterator[Path]:
    """Yield a submission's files, and refuse anything else. File managers add hidden files."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_dir():
            is_known = name in _FOLDERS
        else:
            is_record = path.suffix == ".json" and path.parent.name in _FOLDERS
            is_known = path.is_file() and (name == MANIFEST or is_record)
        if path.name == ".DS_Store":
            continue
        if path.is_symlink() or not is_known:
            raise InputError(f"{folder} holds {name!r}, which is not part of a submission.")
        if path.is_file():
            yield path


def check_replaceable(folder: Path) -> None:
    """Refuse a folder whose files would be lost if a submission took its place."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a submission needs a folder.")
    if folder.exists() and any(folder.iterdir()):
        try:
            read_submission(folder)
        except InputError as error:
            raise InputError(
                f"Only an earlier submission is replaced, so give another --output. {error}"
            ) from None


def write_submission(submission: Submission, folder: Path) -> None:
    """Write a submission in place of what ``folder`` holds: all of it, or nothing."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        for name, records in zip(_FOLDERS, (submission.records, submission.audit), strict=True):
            for record in records:
                write_record(record, new / name)
        (new / MANIFEST).write_bytes(submission.manifest.model_dump_json(indent=2).encode() + b"\n")
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(scratch)
