"""Side inputs: what is known of circRNAs and diseases apart from their links."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np

from cdabench.arrays import Floats, Ints, Pairs, Texts, incidence, lock_arrays, renumber, sort_pairs
from cdabench.dataset.inputs import InputTable
from cdabench.dataset.validity import checked_numbers, checked_pairs, checked_texts
from cdabench.errors import ModelError

Input: TypeAlias = str
BUILT_IN = ("semantics", "names", "host_genes", "sequences", "mirnas", "lncrnas")
"""The inputs that come with a dataset, and so belong to its fingerprint."""
KNOWLEDGE = (
    "organs",
    "disgenet_2016",
    "disgenet_organ_2016",
    "gtex_2015",
    "archs4_2020",
    "tcga_2019",
)
"""The inputs that are made from what is known of host genes. A name gives the source and year."""


@dataclass(frozen=True, eq=False)
class Names:
    """One name per circRNA, as first reported, and one per disease."""

    circrnas: Texts
    diseases: Texts

    def __post_init__(self) -> None:
        lock_arrays(self)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases."""
        return replace(self, circrnas=self.circrnas[rows], diseases=self.diseases[columns])


@dataclass(frozen=True, eq=False)
class MirnaLinks:
    """Links to ``count`` miRNAs, as (circRNA, miRNA) and (miRNA, disease) index pairs."""

    count: int
    circrna_mirna: Pairs
    mirna_disease: Pairs

    def __post_init__(self) -> None:
        lock_arrays(self)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases."""
        return replace(
            self,
            circrna_mirna=sort_pairs(renumber(self.circrna_mirna, rows, None)),
            mirna_disease=sort_pairs(renumber(self.mirna_disease, None, columns)),
        )


@dataclass(frozen=True, eq=False)
class LncrnaLinks:
    """Links to ``count`` lncRNAs. miRNAs are numbered as in :class:`MirnaLinks`."""

    count: int
    mirna_lncrna: Pairs
    lncrna_disease: Pairs

    def __post_init__(self) -> None:
        lock_arrays(self)

    def take(self, columns: Ints) -> Self:
        """Reorder diseases."""
        pairs = sort_pairs(renumber(self.lncrna_disease, None, columns))
        return replace(self, lncrna_disease=pairs)


@dataclass(frozen=True, eq=False)
class SideInputs:
    """The side inputs of a dataset or a view; ``None`` where there is none.

    ``semantics`` is a disease x disease similarity in [0, 1] with a unit diagonal.
    ``host_genes`` and ``sequences`` hold one string per circRNA, empty where unknown.
    ``more`` holds inputs of any other name. ``side[name]`` gives each input as a table.
    """

    semantics: Floats | None = None
    names: Names | None = None
    host_genes: Texts | None = None
    sequences: Texts | None = None
    mirnas: MirnaLinks | None = None
    lncrnas: LncrnaLinks | None = None
    more: Mapping[str, InputTable] = field(default_factory=dict)
    shape: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        lock_arrays(self)

    @property
    def available(self) -> tuple[str, ...]:
        """The names of the inputs that are present."""
        own = (name for name in BUILT_IN if getattr(self, name) is not None)
        return tuple(dict.fromkeys([*own, *self.more]))

    def __contains__(self, name: object) -> bool:
        return name in self.available

    def __getitem__(self, name: str) -> InputTable:
        if name not in self:
            raise ModelError(
                f"The view has no {name}. Add {name!r} to the model's `inputs`, or list it in "
                f"`optional_inputs` and check that `{name!r} in view.side`."
            )
        if name in self.more:
            return self.more[name]
        value = getattr(self, name)
        if name == "semantics":
            return InputTable("disease", "similarity", value, np.ones(len(value), dtype=bool))
        if name in ("mirnas", "lncrnas"):
            axis = int(name == "lncrnas")
            pairs = value.lncrna_disease[:, ::-1] if axis else value.circrna_mirna
            links = incidence(pairs, (self.shape[axis], value.count)).toarray()
            return InputTable(
                "disease" if axis else "circrna", "links", links, links.sum(axis=1) > 0
            )
        texts = value.circrnas if name == "names" else value
        return InputTable("circrna", "text", texts, texts != "")

    def checked(self, shape: tuple[int, int]) -> Self:
        """Return a copy, or raise ``ValueError`` if an input does not suit a dataset's shape."""
        (n, m), new = shape, dict[str, Any]()
        if self.semantics is not None:
            new["semantics"] = checked_numbers("semantics", self.semantics, (m, m))
            if new["semantics"].max() > 1 + 1e-6:
                raise ValueError("semantics must lie between 0 and 1")
        if self.names:
            circrnas = checked_texts("names.circrnas", self.names.circrnas, n)
            new["names"] = Names(circrnas, checked_texts("names.diseases", self.names.diseases, m))
        for name in {"host_genes", "sequences"} & set(self.available):
            new[name] = checked_texts(name, getattr(self, name), n)
        k = self.mirnas.count if self.mirnas else np.iinfo(np.int32).max
        if self.mirnas:
            binding = checked_pairs("circrna_mirna", self.mirnas.circrna_mirna, (n, k))
            diseases = checked_pairs("mirna_disease", self.mirnas.mirna_disease, (k, m))
            new["mirnas"] = MirnaLinks(k, binding, diseases)
        if self.lncrnas:
            count = self.lncrnas.count
            binding = checked_pairs("mirna_lncrna", self.lncrnas.mirna_lncrna, (k, count))
            diseases = checked_pairs("lncrna_disease", self.lncrnas.lncrna_disease, (count, m))
            new["lncrnas"] = LncrnaLinks(count, binding, diseases)
        for name, table in self.more.items():
            if not table.fits(shape):
                raise ValueError(
                    f"{name} needs a row for each of {shape[table.axis]} {table.side}s"
                )
        return type(self)(**new, more=dict(self.more), shape=shape)

    def select(self, inputs: Collection[str]) -> Self:
        """Drop every input that is not named."""
        own = {name: getattr(self, name) for name in BUILT_IN if name in inputs}
        more = {name: table for name, table in self.more.items() if name in inputs}
        own |= {"semantics": more.pop("semantics").values} if "semantics" in more else {}
        return type(self)(**own, more=more, shape=self.shape)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases by two permutations, leaving no trace of the old order."""
        return type(self)(
            semantics=None if self.semantics is None else self.semantics[np.ix_(columns, columns)],
            names=self.names and self.names.take(rows, columns),
            host_genes=None if self.host_genes is None else self.host_genes[rows],
            sequences=None if self.sequences is None else self.sequences[rows],
            mirnas=self.mirnas and self.mirnas.take(rows, columns),
            lncrnas=self.lncrnas and self.lncrnas.take(columns),
            more={name: table.take(rows, columns) for name, table in self.more.items()},
            shape=(len(rows), len(columns)),
        )
