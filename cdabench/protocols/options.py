"""The description of a split, for the command line, Python, suites, records and split folders."""

import os
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from cdabench.dataset.dataset import Dataset
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.validation import explain, flag, resolve_name

type DatasetLike = Dataset | PathLike
DEFAULT_SEED = 1024
MAX_REPEATS = 1000
MAX_FOLDS = 100
DEFAULT_VALIDATION = 0.2
ONLY_UNDER = {
    "test_dataset": ["external"],
    "cutoff": ["temporal", "development"],
    "folds": [name for name, protocol in PROTOCOLS.items() if protocol.folds],
}
"""The options that only some protocols have."""
AXES = ("folds", "validation", "negatives", "drop_links")
"""The options that papers vary. A suite takes a list for each."""
_LIMITS = {
    "repeats": (1, MAX_REPEATS),
    "folds": (2, MAX_FOLDS),
    "validation": (0, 0.5),
    "negatives": (0.1, 100),
    "drop_links": (0, 0.95),
}


class SplitOptions(BaseModel):
    """All that is needed to make a split again. A dataset stands as its name or file.

    Stored options are validated as they are, so a default here must never change. ``parse``
    adds the defaults that a protocol has today.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    dataset: str
    protocol: str
    test_dataset: str | None = None
    cutoff: int | None = None
    seed: int = DEFAULT_SEED
    repeats: int = 1
    folds: int | None = None
    validation: float = DEFAULT_VALIDATION
    negatives: float = 1.0
    drop_links: float = 0.0
    read_options: dict[str, str | bool] = {}

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """Validate options, or raise ``InputError``. ``None`` stands for the default."""
        given = {name: value for name, value in given.items() if value is not None}
        try:
            options = cls(**given)
        except ValidationError as error:
            raise InputError(f"Bad option {explain(error)}.") from None
        protocol = PROTOCOLS[options.protocol]
        return options.model_copy(
            update={
                "repeats": options.repeats if "repeats" in given else protocol.repeats,
                "folds": None if options.folds == protocol.folds else options.folds,
            }
        )

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Pick the options of a split from a function's arguments."""
        return {name: arguments[name] for name in SplitOptions.model_fields}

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
        for name, (low, high) in _LIMITS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f"{flag(name)} must be from {low} to {high}, not {value}.")
        if self.protocol == "external" and self.test_dataset is None:
            raise InputError("The external protocol needs a second dataset: give --test-dataset.")
        for name, protocols in ONLY_UNDER.items():
            if getattr(self, name) is not None and self.protocol not in protocols:
                raise InputError(
                    f"{flag(name)} has no effect under {self.protocol}; "
                    f"use --protocol {' or '.join(protocols)}."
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
        if PROTOCOLS[self.protocol].repeats != 1:
            rest["repeats"] = self.repeats
        return {"dataset": self.dataset, "protocol": self.protocol} | rest

    @property
    def varied(self) -> dict[str, float]:
        """Those of ``AXES`` that are not at their defaults."""
        return {name: value for name, value in self.given.items() if name in AXES}

    @property
    def variations(self) -> list[str]:
        """Words for each way in which the folds are not the protocol's usual ones."""
        words = {
            "folds": f"{self.folds} folds",
            "validation": f"{self.validation * 100:g}% for validation",
            "negatives": f"{self.negatives:g} negatives a link",
            "drop_links": f"{self.drop_links * 100:g}% of links dropped",
        }
        return [words[name] for name in self.varied]

    @property
    def arguments(self) -> list[str]:
        """The same as words of a command line."""
        flat = {k: v for k, v in self.given.items() if k != "read_options"} | self.read_options
        words = []
        for key, value in flat.items():
            if "." in key:
                words += ["--read", f"{key}={value}"]
            elif value is True:
                words.append(flag(key))
            else:
                words += [flag(key), str(value)]
        return words
