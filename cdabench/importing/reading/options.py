"""How to read a file, where its own layout does not say."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cdabench.errors import InputError
from cdabench.importing.reading.binary import format_of
from cdabench.importing.reading.cells import Genome
from cdabench.validation import explain, resolve_name

COMPANIONS = ("similarity", "circrna_names", "disease_names")
"""The options that name a further file of a dataset."""


class ReadOptions(BaseModel):
    """A column is given by its heading or its number, counted from 1."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    circrna_column: str | None = None
    disease_column: str | None = None
    alias_column: str | None = None
    pmid_column: str | None = None
    year_column: str | None = None
    species_column: str | None = None
    host_gene_column: str | None = None
    sequence_column: str | None = None
    position_column: str | None = None
    label_column: str | None = None
    sheet: str | None = None
    variable: str | None = None
    genome: Genome | None = None
    first_index: int | None = Field(default=None, ge=0, le=1)
    encoding: str | None = None
    no_header: bool = False
    transpose: bool = False
    keep_names: bool = False
    all_species: bool = False

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Self:
        """Validate a caller's keyword arguments."""
        try:
            return cls(**options)
        except ValidationError as error:
            known = ", ".join([*cls.model_fields, *COMPANIONS])
            raise InputError(
                f"Bad reading option {explain(error)}. The options are: {known}."
            ) from None

    @property
    def columns(self) -> dict[str, str]:
        """The columns that were named, by role."""
        given = self.model_dump(exclude_defaults=True)
        named = (key for key in given if key.endswith("_column") and given[key] != "none")
        return {key.removesuffix("_column"): given[key] for key in named}


_FOR_ALL = ("encoding", "genome")
_FORMATS = {"encoding": ["text"], "sheet": ["workbook"], "variable": ["MATLAB", "NumPy", "HDF5"]}


def companions(given: Mapping[str, Any]) -> dict[str, Path]:
    """Return the files that options name."""
    return {role: Path(given[role]).expanduser() for role in COMPANIONS if given.get(role)}


def dealt(given: Mapping[str, Any], files: Mapping[str, Path]) -> dict[str, dict[str, Any]]:
    """Return the options of each file, by its role. ``dataset`` gets those that suit none.

    ``role.option`` goes to that file. An encoding or a genome goes to every file that can have
    one, and any other option to the first.
    """
    found: dict[str, dict[str, Any]] = {role: {} for role in ("dataset", *files)}
    for key, value in sorted(given.items(), key=lambda item: "." in item[0]):
        role, _, option = key.replace("-", "_").rpartition(".")
        able = [role for role, path in files.items() if _takes(option, role, path)]
        if role:
            able = [resolve_name(role, files, "file to read")]
        for each in (able if option in _FOR_ALL else able[:1]) or [next(iter(files), "dataset")]:
            if key not in COMPANIONS:
                found[each][option] = value
    return found


def _takes(option: str, role: str, path: Path) -> bool:
    return format_of(path) in _FORMATS[option] if option in _FORMATS else role not in COMPANIONS
