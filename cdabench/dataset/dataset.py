"""The dataset: known links, the papers behind them, and side inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cdabench.arrays import (
    Bools,
    Ints,
    Pairs,
    Texts,
    fingerprint,
    lock_arrays,
    pair_order,
    restrict,
)
from cdabench.dataset.side import BUILT_IN, InputSource, SideInputs
from cdabench.dataset.validity import checked_numbers, checked_pairs, checked_texts
from cdabench.errors import DataError
from cdabench.rna import DEFAULT_KIND, RnaKind, kind_named


@dataclass(frozen=True)
class Origin:
    """How a dataset was made. One that is built in Python has the defaults.

    Attributes:
        family: datasets of one family share most of their links.
        edition: the edition of the rules by which its names were read.
        unordered: the sides that its files give no order, as a list of pairs does not.
        annotated: whether its miRNA and lncRNA links come from the public tables.
        trusted: whether its built-in inputs are exempt from the leak screen, as in release 0.1.0.
        registered: the name and the fingerprint under which the registry gave it out.
        file_shape: the numbers of rows and columns in its files, before any were merged.
        rewired_from: for null data, the name of the dataset whose links were swapped.
        caveat: a sentence to print beside every result on it.
    """

    family: str = ""
    edition: int | None = None
    unordered: tuple[str, ...] = ()
    annotated: bool = False
    trusted: bool = False
    registered: tuple[str, str] | None = None
    file_shape: tuple[int, int] | None = None
    rewired_from: str = ""
    caveat: str = ""


@dataclass(frozen=True, eq=False)
class External:
    """The second of two joined datasets. ``is_new`` marks the links that only it has."""

    name: str
    is_new: Bools
    overlap: dict[str, int]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Known circRNA-disease links. Rows are circRNAs and columns are diseases.

    It checks and copies what it is given, and sorts the links with their papers and years. A
    model never sees this object, only a ``TrainingView``.

    Attributes:
        circrnas, diseases: a label for each row and column.
        links: the row and column of each link, counted from 0. None may be repeated.
        pmids, years: each link's earliest paper and its year; 0 where unknown.
        cutoff: the first PMID, or year if it is below 3000, of the ``temporal`` test links.
        circrna_keys, disease_keys: for each row and column, the normalised names and
            identifiers by which users and other datasets may know it. Never a model's input.
        file_rows, file_columns: each row's and column's position in the source file, or -1.
        twins: pairs of rows that may be one molecule.
        related_diseases: pairs of columns of which one is a subtype of the other. A pair is not
            scored if a training link restates it through a twin or a related disease.
        sources: further inputs, which are read when a model declares them.
        card: what ``cdabench datasets show`` says of the source and its cleaning.
        origin, external: set by cdabench when it reads a file, or joins two datasets.
        rna: the kind of RNA in the rows: ``circrna``, ``mirna``, ``lncrna`` or ``other``. The
            attributes keep their names for every kind.
    """

    name: str
    circrnas: Texts
    diseases: Texts
    links: Pairs
    side: SideInputs = field(default_factory=SideInputs)
    pmids: Ints | None = None
    years: Ints | None = None
    cutoff: int | None = None
    synthetic: bool = False
    circrna_keys: tuple[tuple[str, ...], ...] = ()
    disease_keys: tuple[tuple[str, ...], ...] = ()
    file_rows: Ints | None = None
    file_columns: Ints | None = None
    card: Mapping[str, Any] = field(default_factory=dict)
    twins: Pairs | None = None
    sources: Mapping[str, InputSource] = field(default_factory=dict)
    related_diseases: Pairs | None = None
    origin: Origin = Origin()
    external: External | None = None
    rna: str = DEFAULT_KIND

    def __post_init__(self) -> None:
        keep = partial(object.__setattr__, self)
        keep("rna", self.kind.name)
        try:
            keep("circrnas", checked_texts("circrnas", self.circrnas))
            keep("diseases", checked_texts("diseases", self.diseases))
            links = checked_pairs("links", self.links, self.shape)
            if not len(links):
                raise ValueError("it has no links")
            order = pair_order(links)
            keep("links", links[order])
            for name in ("pmids", "years"):
                if (values := getattr(self, name)) is not None:
                    keep(name, checked_numbers(name, values, (len(links),), whole=True)[order])
            for name, size in zip(("twins", "related_diseases"), self.shape, strict=True):
                if (given := getattr(self, name)) is not None:
                    keep(name, np.unique(np.sort(checked_pairs(name, given, (size, size))), axis=0))
            keep("side", self.side.checked(self.shape))
            allowed = self.kind.inputs or BUILT_IN
            if barred := [name for name in BUILT_IN if name in self.side and name not in allowed]:
                raise ValueError(f"{barred[0]} is an input for circRNAs, not {self.kind.plural}")
        except ValueError as error:
            raise DataError(f"{self.name} is not a valid dataset: {error}.") from None
        lock_arrays(self)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {counts_text(self.counts, self.rna)}>"

    @property
    def kind(self) -> RnaKind:
        """The kind of RNA that ``rna`` names."""
        return kind_named(self.rna)

    def families(self) -> tuple[str, Ints]:
        """Return the plural word for a family of rows, and a number for each row's family."""
        genes = self.side.host_genes
        unit, names = self.kind.families(list(self.circrnas), None if genes is None else [*genes])
        if not any(names):
            return unit, np.arange(len(names))
        named, numbers = np.unique(np.array(names, dtype=object), return_inverse=True)
        return unit, np.where(named[numbers] == "", -1 - np.arange(len(numbers)), numbers)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of circRNAs and diseases."""
        return len(self.circrnas), len(self.diseases)

    @property
    def counts(self) -> dict[str, int]:
        """The numbers of circRNAs, diseases and links, by name."""
        return {"circrnas": self.shape[0], "diseases": self.shape[1], "links": len(self.links)}

    def matrix(self) -> Bools:
        """Return all known links as a dense circRNA x disease matrix."""
        matrix = np.zeros(self.shape, dtype=bool)
        matrix[self.links[:, 0], self.links[:, 1]] = True
        return matrix

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the links and the built-in inputs. Other inputs belong to the runs."""
        parts: list[object] = [self.shape, self.links, self.pmids, self.years]
        for name in BUILT_IN:
            if name in self.side:
                parts += [name, *self.side.stored[name].hashed()]
        if self.twins is not None:
            parts.append(self.twins)
        if self.related_diseases is not None:
            parts += ["related_diseases", self.related_diseases]
        if self.rna != DEFAULT_KIND:
            parts.append(self.rna)
        return fingerprint(*parts)

    @cached_property
    def snapshot(self) -> str:
        """The name of its snapshot: the fingerprint, then a hash of what that leaves out."""
        labels = self.name, self.circrnas, self.diseases, self.file_rows, self.file_columns
        tested = None if self.external is None else self.external.is_new
        return f"{self.fingerprint}-{fingerprint(*labels, str(self.cutoff), tested)[:8]}"

    def subset(self, kept: Bools, name: str) -> Dataset:
        """Keep the marked links, and only the circRNAs and diseases that have one of them."""
        rows, columns = (np.unique(ends) for ends in self.links[kept].T)

        def part(values: Any, chosen: Any) -> Any:
            return None if values is None else values[chosen]

        def among(pairs: Pairs | None, chosen: Ints) -> Pairs | None:
            found = None if pairs is None else restrict(pairs, chosen, chosen)
            return found if found is not None and len(found) else None

        return Dataset(
            name=name,
            circrnas=self.circrnas[rows],
            diseases=self.diseases[columns],
            links=restrict(self.links[kept], rows, columns),
            side=self.side.take(rows, columns),
            pmids=part(self.pmids, kept),
            years=part(self.years, kept),
            synthetic=self.synthetic,
            circrna_keys=tuple(self.circrna_keys[row] for row in rows if self.circrna_keys),
            disease_keys=tuple(self.disease_keys[at] for at in columns if self.disease_keys),
            file_rows=rows if self.file_rows is None else self.file_rows[rows],
            file_columns=columns if self.file_columns is None else self.file_columns[columns],
            twins=among(self.twins, rows),
            sources=self.sources,
            related_diseases=among(self.related_diseases, columns),
            origin=replace(self.origin, file_shape=self.origin.file_shape or self.shape),
            rna=self.rna,
        )

    def is_registered_as(self, name: str | None) -> bool:
        """Whether this is the registered dataset, and not a file or a changed copy of that name."""
        return self.origin.registered == (name, self.fingerprint)


def counts_text(counts: Mapping[str, int], rna: str, last: str = ",") -> str:
    """Put ``Dataset.counts`` in words. ``last`` stands before the number of links."""
    return (
        f"{counts['circrnas']} {kind_named(rna).plural}, {counts['diseases']} diseases{last} "
        f"{counts['links']} links"
    )
