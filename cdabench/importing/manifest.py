"""The manifest: where a dataset's files are, and how to read them."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from cdabench.errors import DataError
from cdabench.importing.reading.options import ReadOptions
from cdabench.validation import explain

VERSION = 2
"""The version of a manifest is also the edition of the rules by which its names are read."""
NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}(\.[0-9]{1,3})?$"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class File(_Strict):
    """A file at a pinned ``url``, or at a ``path`` relative to the manifest."""

    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    path: str | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    read: ReadOptions = ReadOptions()

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.url is None) == (self.path is None):
            raise ValueError("give either url or path")
        return self


class Manifest(_Strict):
    """One dataset. ``docs/datasets.md`` describes every key."""

    version: Literal[1, 2]
    name: Annotated[str, Field(pattern=NAME)]
    summary: str = ""
    citation: str = ""
    licence: str = ""
    family: str = ""
    caveat: str = ""
    notes: tuple[str, ...] = ()
    counts: dict[Literal["circrnas", "diseases", "links"], int] = {}
    counts_1: dict[Literal["circrnas", "diseases", "links"], int] = {}
    cutoff: int | None = None
    annotate: bool = False
    links: File
    papers: File | None = None
    similarity: File | None = None
    sequences: File | None = None
    circrna_names: File | None = None
    disease_names: File | None = None
    ontology: File | None = None
    inputs: dict[str, File] = {}

    @property
    def files(self) -> dict[str, File]:
        """The files, by their key in the manifest."""
        return {key: value for key, value in self if isinstance(value, File)}


def read_manifest(path: Path) -> Manifest:
    """Read and validate a manifest."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(version := content.get("version"), int) and version > VERSION:
            raise DataError(f"{path} has manifest version {version}. Upgrade cdabench to open it.")
        return Manifest(**content)
    except ValidationError as error:
        raise DataError(f"{path} is not a valid manifest: {explain(error)}.") from None
    except (OSError, ValueError) as error:
        raise DataError(f"{path} is not a valid manifest: {error}.") from None
