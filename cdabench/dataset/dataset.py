"""The dataset: known links, the papers behind them, and side inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from cdabench.arrays import Bools, Ints, Pairs, Texts, fingerprint, lock_arrays, pair_order
from cdabench.dataset.side import BUILT_IN, Names, SideInputs
from cdabench.dataset.sources import InputSource
from cdabench.dataset.validity import checked_numbers, checked_pairs, checked_texts
from cdabench.errors import DataError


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
        file_rows, file_columns: each row's and column's position in the source file.
        twins: pairs of rows that may be one molecule. Splits never test a link of one while
            the other has the same disease in training.
        sources: further inputs, which are read when a model declares them.
        card: what ``cdabench datasets show`` says of the source and its cleaning.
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

    def __post_init__(self) -> None:
        keep = partial(object.__setattr__, self)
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
            if self.twins is not None:
                keep(
                    "twins",
                    np.unique(
                        np.sort(checked_pairs("twins", self.twins, self.shape[:1] * 2)), axis=0
                    ),
                )
            keep("side", self.side.checked(self.shape))
        except ValueError as error:
            raise DataError(f"{self.name} is not a valid dataset: {error}.") from None
        lock_arrays(self)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {what}" for what, count in self.counts.items())
        return f"<Dataset {self.name}: {counts}>"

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
            if (value := getattr(self.side, name)) is None:
                continue
            if isinstance(value, Names):
                parts += [name, [each.casefold() for each in (*value.circrnas, *value.diseases)]]
            elif name == "semantics":
                # Single precision hides the last bits, which differ between BLAS builds.
                parts += [name, value.astype(np.float32)]
            else:
                parts += [name, *(vars(value).values() if is_dataclass(value) else [value])]
        return fingerprint(*parts, *([] if self.twins is None else [self.twins]))
