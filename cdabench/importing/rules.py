"""The rules by which one file's names are read. A manifest's version says which edition applies.

| Edition | A circRNA is known by | A disease is known by |
|---|---|---|
| 1 | Stated ids, and the Arraystar table if ``annotate`` | Its spelling and ``diseases.tsv`` |
| 2 | All that the resolver knows | Also ``diseases-2.tsv`` and its MeSH concept |
"""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from cdabench.importing.annotation import Probes, load_probes
from cdabench.importing.diseases import thesaurus
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.download import UnreachableError
from cdabench.importing.manifest import VERSION
from cdabench.importing.names import tables
from cdabench.importing.names.circrnas import alias_keys, circbase_id, split_aliases
from cdabench.importing.names.genome import Genes, Junctions
from cdabench.importing.names.resolver import Resolution, resolve
from cdabench.importing.reading.cells import GENOMES, clean
from cdabench.importing.reading.listing import Mention
from cdabench.validation import public, resolve_name

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rules:
    """Unless the tables are ``required``, a file is read without those that are out of reach.

    ``offline`` never asks for them, as for synthetic data. With ``keep_names``, nothing merges.
    """

    file: str
    edition: int = VERSION
    annotate: bool = False
    genome: str | None = None
    keep_names: bool = False
    required: bool = False
    offline: bool = False

    @cached_property
    def probes(self) -> Probes:
        """The Arraystar table of edition 1."""
        return load_probes() if self.annotate and self.edition == 1 else Probes({}, {})

    @cached_property
    def tables(self) -> tuple[Junctions, Genes]:
        """The public tables, or empty ones."""
        try:
            return (Junctions(), Genes()) if self.offline else tables.load_tables()
        except UnreachableError as error:
            if self.required:
                raise
            logger.warning(
                "The tables of circRNAs are unavailable, so %s is matched by its own aliases "
                "alone, and its results do not compare with those from the tables. %s",
                self.file,
                error,
            )
            return Junctions(), Genes()

    def resolve(self, mentions: Sequence[Mention]) -> Resolution:
        """Find the circRNA of each mention."""
        if self.edition > 1:
            return resolve(mentions, *self.tables, self.genome, self.file)
        keys = (alias_keys(each.circrna, each.aliases) for each in mentions)
        ids = (
            circbase_id(each) or next(filter(None, map(self.probes.ids.get, each)), "")
            for each in keys
        )
        return Resolution(
            [each._replace(identity=i) for each, i in zip(mentions, ids, strict=True)]
        )

    def disease_keys(self, name: str) -> tuple[str, ...]:
        """Return a disease's keys. Names with the same first key are one disease."""
        own = disease_key(name, self.edition)
        match = self.mesh and self.mesh.match(name)
        return (f"mesh {match.heading}", own) if match and "broader" not in match.how else (own,)

    @cached_property
    def mesh(self) -> thesaurus.Thesaurus | None:
        """The thesaurus, if these rules use it and it is in reach."""
        try:
            return None if self.offline or self.edition == 1 else thesaurus.load_thesaurus()
        except UnreachableError:
            if self.required:
                raise
            return None  # Building the semantics says so.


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
    for name, each in zip(given, found.mentions, strict=True):
        place = rules.tables[0].position(each.identity)
        readings = found.doubts.get(split_aliases(each.circrna)[0], ())
        rows.append(
            (name, circbase_id([each.identity]), place, each.host_gene, "; ".join(readings))
        )
    return pd.DataFrame(rows, columns=["input", "circbase", "position", "host_gene", "readings"])
