"""How to read a file, where its own layout does not say."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from cdabench.errors import InputError
from cdabench.validation import explain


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
    sheet: str | None = None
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
            known = ", ".join([*cls.model_fields, "similarity"])
            raise InputError(
                f"Bad reading option {explain(error)}. The options are: {known}."
            ) from None

    @property
    def columns(self) -> dict[str, str]:
        """The columns that were named, by role."""
        given = self.model_dump(exclude_defaults=True)
        return {key.removesuffix("_column"): given[key] for key in given if key.endswith("_column")}


def flag(option: str) -> str:
    """Spell an option as the command line does."""
    return "--" + option.replace("_", "-")
