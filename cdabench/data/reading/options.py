"""How to read a file, where its own layout does not say."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cdabench.data.names.loci import Genome
from cdabench.errors import InputError
from cdabench.validation import explain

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


def flag(option: str) -> str:
    """Spell an option as the command line does."""
    return "--" + option.replace("_", "-")
