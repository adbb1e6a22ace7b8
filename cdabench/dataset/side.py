"""Side inputs: what is known of circRNAs and diseases apart from their links."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from cdabench.arrays import Floats, Ints, Texts
from cdabench.dataset.inputs import (
    NAME,
    InputTable,
    LncrnaLinks,
    MirnaLinks,
    Names,
    Papers,
    StoredInput,
)
from cdabench.dataset.validity import checked_numbers, checked_pairs, checked_texts
from cdabench.errors import InputError, ModelError
from cdabench.files import PathLike

type Input = str
BUILT_IN = ("semantics", "names", "host_genes", "sequences", "mirnas", "lncrnas", "catalogues")
"""The inputs that come with a dataset, and so belong to its fingerprint."""
CATALOGUES = ("arraystar", "arraystar_first_version", "old_circbase_name")
"""The columns of the input ``catalogues``."""
KNOWLEDGE = (
    "organs",
    "disgenet_2016",
    "disgenet_organ_2016",
    "gtex_2015",
    "archs4_2020",
    "tcga_2019",
)
"""The inputs that are made from what is known of host genes. A name gives the source and year."""
SCREENS = "screens"
MADE = (*KNOWLEDGE, SCREENS)
"""The inputs that cdabench makes for a model that declares them."""
_RESERVED = frozenset(
    {"links", "profiles", "positives", "negatives", "validation", "params", "scores", "dataset"}
    | {"circrna_names", "disease_names", "test_dataset", "similarity", "candidates", "database"}
    | {"circrna_mirna", "mirna_disease", "mirna_lncrna", "lncrna_disease", *BUILT_IN, *MADE}
) - {"semantics"}
"""These name our own inputs, the files of a command, or those in a fold's folder."""


@dataclass(frozen=True, eq=False)
class SideInputs:
    """The side inputs of a dataset or a view. ``side[name]`` gives any of them as a table.

    The built-in inputs are also attributes, which are ``None`` where the input is absent.
    ``semantics`` is a disease x disease similarity in [0, 1] with a unit diagonal.
    ``host_genes`` and ``sequences`` hold one string per circRNA, empty where unknown.
    ``catalogues`` has a 0/1 column for each public list that a circRNA may be on.
    ``more`` holds inputs of any other name.
    """

    semantics: Floats | None = None
    names: Names | None = None
    host_genes: Texts | None = None
    sequences: Texts | None = None
    mirnas: MirnaLinks | None = None
    lncrnas: LncrnaLinks | None = None
    more: Mapping[str, InputTable] = field(default_factory=dict)
    shape: tuple[int, int] = (0, 0)
    catalogues: Floats | None = None

    @classmethod
    def of(
        cls,
        stored: Mapping[str, Any],
        shape: tuple[int, int] = (0, 0),
        verified: Collection[str] = (),
    ) -> Self:
        """Return the side inputs that have these :attr:`stored` forms."""
        own: dict[str, Any] = {
            name: value.values if isinstance(value, InputTable) else value
            for name, value in stored.items()
            if name in BUILT_IN
        }
        more = {name: value for name, value in stored.items() if name not in BUILT_IN}
        side = cls(**own, more=more, shape=shape)
        vars(side)["stored"] = {name: stored[name] for name in (*BUILT_IN, *more) if name in stored}
        vars(side)["verified"] = frozenset(verified) & stored.keys()
        return side

    @cached_property
    def verified(self) -> frozenset[str]:
        """The inputs that cdabench made from its pinned sources. An edited copy has none."""
        return frozenset()

    def as_verified(self) -> Self:
        """Mark all of these inputs as made by cdabench."""
        return self.of(self.stored, self.shape, self.stored)

    @cached_property
    def stored(self) -> Mapping[str, StoredInput]:
        """Every input by its name. All operations work on this one mapping."""
        own = {name: getattr(self, name) for name in BUILT_IN}
        present = {name: _stored(name, value) for name, value in own.items() if value is not None}
        return {**present, **self.more}

    @property
    def available(self) -> tuple[str, ...]:
        """The names of the inputs that are present."""
        return tuple(self.stored)

    def __contains__(self, name: object) -> bool:
        return name in self.stored

    def __getitem__(self, name: str) -> InputTable:
        if name not in self:
            raise ModelError(
                f"The view has no {name}. Add {name!r} to the model's `inputs`, or list it in "
                f"`optional_inputs` and check that `{name!r} in view.side`."
            )
        return self.stored[name].table(self.shape)

    def checked(self, shape: tuple[int, int]) -> Self:
        """Return a copy, or raise ``ValueError`` if an input does not suit a dataset's shape."""
        checked = {name: value.checked(name, shape) for name, value in self.stored.items()}
        if self.mirnas and self.lncrnas:
            counts = self.mirnas.count, self.lncrnas.count
            checked_pairs("mirna_lncrna", self.lncrnas.mirna_lncrna, counts)
        return self.of(checked, shape, self.verified)

    def select(self, inputs: Collection[str]) -> Self:
        """Drop every input that is not named."""
        kept = {name: value for name, value in self.stored.items() if name in inputs}
        return self.of(kept, self.shape, self.verified)

    def updated(self, other: SideInputs) -> Self:
        """Add the inputs of ``other``. They replace those of the same name."""
        verified = (self.verified - other.stored.keys()) | other.verified
        return self.of({**self.stored, **other.stored}, self.shape, verified)

    def for_training(self, papers: Papers | None) -> Self:
        """Return what a model may see in a fold that has these papers."""
        shown = {name: value.for_training(papers) for name, value in self.stored.items()}
        return self.of(shown, self.shape, self.verified)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Choose and reorder circRNAs and diseases, leaving no trace of the old order."""
        taken = {name: value.take(rows, columns) for name, value in self.stored.items()}
        return self.of(taken, (len(rows), len(columns)), self.verified)

    def extended(self, shape: tuple[int, int], new: SideInputs) -> Self:
        """Grow to ``shape``. ``new`` holds what is known of the added circRNAs and diseases."""
        grown = {
            name: value.extended(shape, new.stored.get(name), self.shape)
            for name, value in self.stored.items()
        }
        return self.of(grown, shape, self.verified)


def _stored(name: str, given: Any) -> StoredInput:
    """Turn a plain array into a table, or raise ``ValueError``."""
    if isinstance(given, StoredInput):
        return given
    if name == "catalogues":
        marks = checked_numbers(name, given, (len(given), len(CATALOGUES)))
        return InputTable("circrna", "features", marks, np.ones(len(marks), dtype=bool), CATALOGUES)
    if name != "semantics":
        texts = checked_texts(name, given)
        return InputTable("circrna", "text", texts, texts != "")
    values = checked_numbers(name, given, np.shape(given)[:1] * 2)
    if values.max(initial=0) > 1 + 1e-6:
        raise ValueError("semantics must lie between 0 and 1")
    return InputTable("disease", "similarity", values, np.ones(len(values), dtype=bool))


@dataclass(frozen=True, eq=False)
class RunInputs:
    """The inputs of a run: those of its dataset, and those that were supplied for its models.

    ``arguments`` has, for each input that was supplied, the words of a command line that give it
    again. They are ``None`` if no command line can, as for an array in memory. ``allowed``
    names the inputs that the screen refused, and that the user asked to run with all the same.
    ``checksums`` identifies the files of inputs, whatever dataset they were matched to.
    """

    side: SideInputs
    arguments: Mapping[str, tuple[str, ...] | None] = field(default_factory=dict)
    allowed: tuple[str, ...] = ()
    checksums: Mapping[str, str] = field(default_factory=dict)

    def unverified(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return those of the named inputs that are present and that cdabench did not make."""
        return tuple(name for name in names if name in self.side and name not in self.side.verified)

    def is_supplied(self, name: str) -> bool:
        """Whether an input lies outside the dataset's fingerprint."""
        return name in self.arguments or name not in BUILT_IN


@dataclass(frozen=True, eq=False)
class InputSource:
    """A named input that is read only if a model declares it.

    ``table`` is a file, an array or a DataFrame, or a function that returns one. ``downloads``
    has the SHA-256 checksum of each file that the function needs, by its URL. cdabench fetches and
    checks these files, and calls the function with their paths in that order.
    """

    name: str
    table: PathLike | Callable[..., Any] | Any
    read_options: Mapping[str, Any] = field(default_factory=dict)
    downloads: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(NAME, self.name):
            raise InputError(
                f"{self.name!r} cannot name an input. Use lower-case letters, digits and _."
            )
        if self.name in _RESERVED:
            raise InputError(f"cdabench uses the name {self.name}. Give the input another.")
        if self.downloads and not callable(self.table):
            raise InputError(f"The input {self.name} has downloads, but no function to read them.")
        for url, sha256 in self.downloads.items():
            if not (re.match(r"https?://", url) and re.fullmatch(r"[0-9a-f]{64}", sha256)):
                raise InputError(
                    f"A download of {self.name} needs a URL and a SHA-256 checksum in lower case, "
                    f"not {url!r} and {sha256!r}."
                )
