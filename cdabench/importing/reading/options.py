"""Reading options, and which of a command's files each option applies to."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from cdabench.errors import InputError
from cdabench.importing.reading.binary import format_of
from cdabench.importing.reading.cells import Genome
from cdabench.rna import kind_named
from cdabench.validation import explain, flag, resolve_name

COMPANIONS = ("similarity", "circrna_names", "disease_names")
"""The options that name a further file of a dataset."""


class ReadOptions(BaseModel):
    """A column is given by its heading or its number, counted from 1."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    rna: str | None = None
    circrna_column: str | None = None
    disease_column: str | None = None
    alias_column: str | None = None
    pmid_column: str | None = None
    year_column: str | None = None
    species_column: str | None = None
    host_gene_column: str | None = None
    sequence_column: str | None = None
    position_column: str | None = None
    chromosome_column: str | None = None
    start_column: str | None = None
    end_column: str | None = None
    strand_column: str | None = None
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

    @field_validator("rna")
    @classmethod
    def _known(cls, given: str | None) -> str | None:
        return given and kind_named(given).name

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


class FileToRead(NamedTuple):
    """A file with its reading options."""

    path: Path
    options: ReadOptions


class ReadPlan:
    """The files of one command by their roles, and the reading options of each.

    An option such as ``candidates.sheet`` goes to the file of that role. An encoding or a genome
    goes to every file that can have one, and ``rna`` to every dataset. Any other option goes to
    the first file that it suits.

    Args:
        given: the options as the user gave them. Those of ``COMPANIONS`` name further files.
        name: the dataset's name, for messages.
        dataset, others: the file of each role, or ``None`` where the role has no file.
    """

    def __init__(
        self,
        given: Mapping[str, Any],
        name: str,
        dataset: Path | None,
        others: Mapping[str, Path | None] | None = None,
    ) -> None:
        paths = {"dataset": dataset, **(companions(given) if dataset else {}), **(others or {})}
        self._paths = {role: path for role, path in paths.items() if path}
        self._given = given
        self._options: dict[str, dict[str, Any]] = {role: {} for role in paths}
        self._roles: dict[str, list[str]] = {}
        # An option for a single file comes last, so that it overrides a general one.
        for key in sorted(given, key=lambda key: "." in key):
            role, _, option = key.replace("-", "_").rpartition(".")
            if not self._paths or (key in COMPANIONS and not dataset):
                raise InputError(
                    f"{flag(key)} has no effect on {name}: reading options are for files."
                )
            self._roles[key] = ["dataset"] if key in COMPANIONS else self._recipients(role, option)
            if key not in COMPANIONS:
                for recipient in self._roles[key]:
                    self._options[recipient][option] = given[key]

    def options(self, role: str) -> dict[str, Any]:
        """Return the options of one file."""
        return self._options[role]

    def dataset_files(self) -> dict[str, FileToRead]:
        """Return the files that make up the dataset, by their keys in a manifest."""
        keys = {"dataset": "links"} | {role: role for role in COMPANIONS}
        return {
            key: FileToRead(self._paths[role], ReadOptions.parse(self._options[role]))
            for role, key in keys.items()
            if role in self._paths
        }

    def given_to(self, *roles: str) -> dict[str, Any]:
        """Return those of the options, as they were given, that reached one of these roles."""
        return {key: value for key, value in self._given.items() if {*self._roles[key]} & {*roles}}

    def _recipients(self, role: str, option: str) -> list[str]:
        if role:
            return [resolve_name(role, self._paths, "file to read")]
        if option == "rna":
            if datasets := [r for r in self._paths if r in ("dataset", "test_dataset")]:
                return datasets
            raise InputError("--rna has no effect here: it is for a dataset that is a file.")
        if option in _FORMATS:
            suited = [r for r, path in self._paths.items() if format_of(path) in _FORMATS[option]]
        else:
            suited = [r for r in self._paths if r not in COMPANIONS]
        if not suited:
            return list(self._paths)[:1]  # Its reader says why the option has no effect.
        return suited if option in _FOR_ALL else suited[:1]


def companions(given: Mapping[str, Any]) -> dict[str, Path]:
    """Return the files that options name."""
    return {role: Path(given[role]).expanduser() for role in COMPANIONS if given.get(role)}
