"""The description of a split, for the command line, Python, suites, records and split folders."""

import os
from collections.abc import Mapping
from typing import Any, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from cdabench.data.dataset import Dataset
from cdabench.data.reading.options import flag
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.lookup import resolve_name
from cdabench.protocols.registry import PROTOCOLS
from cdabench.validation import explain

DatasetLike: TypeAlias = Dataset | PathLike
DEFAULT_SEED = 1024
MAX_REPEATS = 1000
ONLY_UNDER = {"test_dataset": "external", "cutoff": "temporal"}
"""The options that belong to one protocol."""


class Splitting(BaseModel):
    """The options that say how links are split, whatever the dataset and protocol."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    test_dataset: str | None = None
    cutoff: int | None = None
    seed: int = DEFAULT_SEED
    repeats: int = 1


class SplitOptions(Splitting):
    """All that is needed to make a split again. A dataset stands as its name or file."""

    dataset: str
    protocol: str
    read_options: dict[str, str | bool] = {}

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """Validate options, or raise ``InputError``."""
        try:
            return cls(**given)
        except ValidationError as error:
            raise InputError(f"Bad option {explain(error)}.") from None

    @field_validator("dataset", "test_dataset", mode="before")
    @classmethod
    def _named(cls, given: Any) -> Any:
        if isinstance(given, os.PathLike):  # A path is a file, whatever is registered.
            return text if set(text := os.fspath(given)) & {".", "/", os.sep} else f"./{text}"
        return given.name if isinstance(given, Dataset) else given

    @field_validator("read_options", mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {} if given is None else given
        return {
            name: value is True or str(value)
            for name, value in given.items()
            if value or str(value) == "0"
        }

    @field_validator("protocol")
    @classmethod
    def _known(cls, given: str) -> str:
        return resolve_name(given, PROTOCOLS, "protocol")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise InputError(f"repeats must be from 1 to {MAX_REPEATS}, not {self.repeats}.")
        if self.protocol == "external" and self.test_dataset is None:
            raise InputError("The external protocol needs a second dataset: give --test-dataset.")
        for name, protocol in ONLY_UNDER.items():
            if getattr(self, name) is not None and self.protocol != protocol:
                raise InputError(
                    f"{flag(name)} has no effect under {self.protocol}; use --protocol {protocol}."
                )
        if self.cutoff is not None and self.cutoff < 1:
            raise InputError(f"--cutoff must be a year or a PMID, not {self.cutoff}.")
        return self

    def __hash__(self) -> int:
        return hash(repr(self))

    @property
    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        rest = self.model_dump(exclude_defaults=True, include=set(SplitOptions.model_fields))
        return {"dataset": self.dataset, "protocol": self.protocol} | rest

    @property
    def arguments(self) -> list[str]:
        """The same as words of a command line."""
        flat = {k: v for k, v in self.given.items() if k != "read_options"} | self.read_options
        words = []
        for key, value in flat.items():
            words += (
                ["--read", f"{key}={value}"]
                if "." in key
                else [flag(key), str(value)][: 1 + (value is not True)]
            )
        return words
