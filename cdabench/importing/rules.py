"""The rules by which the names in a file are read.

A change here, or in the packages that these rules call, can change the fingerprint of a dataset.
Records open from their snapshots and are not affected. Data that were stored without a snapshot
must still be rebuilt as they were, which is the job of ``compat.py``.
"""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from cdabench.arrays import Floats, Pairs
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.leak_checks import Screening
from cdabench.importing.diseases.semantics import lineages, related_diseases
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.diseases.thesaurus import Thesaurus, load_thesaurus
from cdabench.importing.download import UnreachableError
from cdabench.importing.names import tables
from cdabench.importing.names.circrnas import circbase_id, split_aliases
from cdabench.importing.names.genome import Genes, Junctions
from cdabench.importing.names.identities import alias_rows, possible_twins
from cdabench.importing.names.resolver import Resolution, resolve
from cdabench.importing.reading.cells import GENOMES, clean
from cdabench.importing.reading.links import read_links
from cdabench.importing.reading.listing import Listing, Mention
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.reading.options import ReadOptions
from cdabench.rna import DEFAULT_KIND, RnaKind, kinds
from cdabench.validation import public, resolve_name

logger = logging.getLogger(__name__)
EDITION = 3


@dataclass(frozen=True)
class Rules:
    """The rules for one ``file``.

    Attributes:
        annotate: the manifest asks for links to miRNAs and lncRNAs.
        keep_names: merge no aliases or spellings.
        required: raise if the public tables are out of reach, instead of reading without them.
        offline: never ask for those tables, as for synthetic data.
        before: read only the reports from before this year or PMID.
        kind: the kind of RNA. ``rna_kinds.for_kind`` gives the rules of the others.
    """

    edition: ClassVar[int] = EDITION
    file: str
    annotate: bool = False
    genome: str | None = None
    keep_names: bool = False
    required: bool = False
    offline: bool = False
    before: int | None = None
    kind: RnaKind = field(default_factory=lambda: kinds()[DEFAULT_KIND])

    @property
    def trusts_inputs(self) -> bool:
        """Whether the dataset's built-in inputs are exempt from the leak screen."""
        return False

    @cached_property
    def tables(self) -> tuple[Junctions, Genes]:
        """The public tables of circRNAs and genes, or empty ones."""
        try:
            return (Junctions(), Genes()) if self.offline else tables.load_tables()
        except UnreachableError as error:
            if self.required:
                raise
            logger.warning(
                "The tables of circRNAs and genes are unavailable, so %s is matched by its own "
                "aliases alone, and its results do not compare with those from the tables. %s",
                self.file,
                error,
            )
            return Junctions(), Genes()

    @cached_property
    def mesh(self) -> Thesaurus | None:
        """The thesaurus, if it is within reach."""
        try:
            return None if self.offline else self.thesaurus()
        except UnreachableError:
            if self.required:
                raise
            return None  # Building the semantics gives the warning.

    def thesaurus(self) -> Thesaurus:
        """Return the thesaurus, or raise ``UnreachableError``."""
        return load_thesaurus()

    def read_links(self, path: Path, options: ReadOptions) -> Listing | Matrix:
        """Read a list of pairs or a matrix."""
        return read_links(path, options)

    def resolve(self, mentions: Sequence[Mention]) -> Resolution:
        """Find the circRNA of each mention."""
        return resolve(mentions, *self.tables, self.genome, self.file)

    def standard_name(self, name: str) -> str:
        """Return the name under which the rows of a matrix are joined, apart from letter case."""
        return name

    def complete(
        self, label: str, keys: tuple[str, ...], first: Mention
    ) -> tuple[str, tuple[str, ...], Mention]:
        """Return a row's final label, keys and first report, once all its reports are merged."""
        return label, keys, first

    def twins(
        self,
        keys: Sequence[Sequence[str]],
        genes: Sequence[Collection[str]],
        readings: Sequence[Collection[str]] = (),
    ) -> Pairs | None:
        """Return the pairs of rows that may be one molecule."""
        return possible_twins(keys, genes, readings)

    def catalogues(self, identities: Sequence[Collection[str]]) -> Floats | None:
        """Mark the public lists that each circRNA is on, unless none is on any."""
        marks = self.tables[0].catalogues(identities)
        return marks if marks.any() else None

    def with_relatives(self, dataset: Dataset, twins: Pairs | None = None) -> Dataset:
        """Mark the related diseases, and add alias rows and these ``twins`` to the dataset's.

        A matrix keeps the aliases of one molecule in separate rows.
        """
        genes = dataset.side.host_genes
        found = [dataset.twins, twins]
        if dataset.circrna_keys and all(dataset.circrna_keys):
            found.append(
                alias_rows(
                    dataset.circrna_keys, [""] * len(dataset.circrnas) if genes is None else genes
                )
            )
        pairs = [part for part in found if part is not None]
        related = None
        if all(dataset.disease_keys) and self.mesh:
            related = related_diseases(lineages(dataset.diseases, self.mesh))
        all_twins = np.unique(np.concatenate(pairs), axis=0) if pairs else None
        return replace(dataset, twins=all_twins, related_diseases=related)

    def disease_key(self, name: str) -> str:
        """Return the key that a disease has by its spelling."""
        return disease_key(name)

    def disease_keys(self, name: str) -> tuple[str, ...]:
        """Return all keys of a disease. Names with the same first key are one disease."""
        match = self.mesh and self.mesh.match(name)
        if match and match.how != "model_labelled_broader":
            return f"mesh {match.heading}", self.disease_key(name)
        return (self.disease_key(name),)

    def on_leak(self, screening: Screening, file: str) -> None:
        """Refuse a dataset's own similarity if it leaks."""
        screening.refuse_leak(file)


if TYPE_CHECKING:
    import pandas as pd


@public
def resolve_circrnas(names: Iterable[str], *, genome: str | None = None) -> pd.DataFrame:
    """Return each name's ``circbase`` id, ``position`` (0-based) and ``host_gene``, where known.

    An ambiguous name has no id, and lists its ``readings``.
    """
    import pandas as pd

    given = [names] if isinstance(names, str) else list(names)
    rules = Rules(
        "the list", genome=genome and resolve_name(genome, GENOMES, "genome"), required=True
    )
    found = rules.resolve([Mention(clean(str(name)) or "?") for name in given])
    rows = []
    for name, mention in zip(given, found.mentions, strict=True):
        place = rules.tables[0].position(mention.identity)
        readings = found.doubts.get(split_aliases(mention.circrna)[0], ())
        rows.append(
            (name, circbase_id([mention.identity]), place, mention.host_gene, "; ".join(readings))
        )
    return pd.DataFrame(rows, columns=["input", "circbase", "position", "host_gene", "readings"])
