"""The circRNAs and genes that public tables know, by name and by position."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from cdabench.arrays import Floats
from cdabench.dataset.side import CATALOGUES
from cdabench.importing.names.circrnas import JUNCTION
from cdabench.importing.reading.cells import Locus


@dataclass(frozen=True)
class Junctions:
    """Each maps to identities: a circBase id, or else a position from :func:`identity_at`.

    Attributes:
        at: by ``genome chromosome start end``, with a 0-based start, then by strand.
        positions: each identity's position on hg19, and ``genes`` its host gene.
        old_names, array_names: by the six digits of ``hsa_circ_001569``, ``hsa_circRNA_001569``.
        others: the readings of a probe id, circAtlas id or exon name, in lower case.
    """

    at: dict[str, dict[str, str]] = field(default_factory=dict)
    positions: dict[str, str] = field(default_factory=dict)
    genes: dict[str, str] = field(default_factory=dict)
    old_names: dict[str, str] = field(default_factory=dict)
    array_names: dict[str, str] = field(default_factory=dict)
    others: dict[str, list[str]] = field(default_factory=dict)

    def catalogues(self, identities: Iterable[Collection[str]]) -> Floats:
        """Mark the ``CATALOGUES`` that list each circRNA, which is given by its identities."""
        array = self.array_names
        # The names on the array's first version start with 1 or 4.
        first_version = {identity for digits, identity in array.items() if digits[0] in "14"}
        listed = set(array.values()), first_version, set(self.old_names.values())
        marks = [[not members.isdisjoint(own) for members in listed] for own in identities]
        return np.array(marks, dtype=float).reshape(-1, len(CATALOGUES))

    def position(self, identity: str) -> str:
        """Return a circRNA's genome and position, with a 0-based start, or nothing."""
        if identity in self.positions:
            return f"hg19 {self.positions[identity]}"
        return identity.removeprefix(JUNCTION) if identity.startswith(JUNCTION) else ""

    def matching(self, genome: str, locus: Locus, offset: int) -> list[str]:
        """Return the circRNAs at a position whose start counts from ``offset``."""
        strands = self.at.get(place_of(genome, locus, offset))
        return [v for k, v in strands.items() if locus.strand in ("", k)] if strands else []


def place_of(genome: str, locus: Locus, offset: int = 0) -> str:
    """Return the key of a position in ``Junctions.at``."""
    return f"{genome} {locus.chromosome} {locus.start - offset} {locus.end}"


def identity_at(genome: str | None, locus: Locus) -> str:
    """Return the identity of a circRNA that has no circBase id."""
    return f"{JUNCTION}{genome or 'unknown genome'} {locus}"


BIN = 100_000
_ENSEMBL = re.compile(r"ENSG\d{11}")
_PREFIX = re.compile(
    r"^(?:(?:hsa|has)[-_ ]*)?(?:circ(?:ular)?|cir(?=[-_ ])|ci(?=rna))?[-_ .]*(?:rna)?[-_ .]*", re.I
)
_SUFFIX = re.compile(r"\s*\(.*|[-_.]\d+$")


@dataclass(frozen=True)
class Genes:
    """``symbols`` gives the current symbol of an approved one, an Ensembl id or a unique alias.

    ``spans`` lists the genes that reach into each ``(genome, chromosome, position // BIN)``, as
    ``(start, end, strand, rank, symbol)``. The rank is 2 for approved protein-coding genes, 1 for
    other approved ones, and else 0. ``biotypes`` gives Ensembl's type of a symbol's gene.
    """

    symbols: dict[str, str] = field(default_factory=dict)
    spans: dict[tuple[str, str, int], list[tuple[int, int, str, int, str]]] = field(
        default_factory=dict
    )
    biotypes: dict[str, str] = field(default_factory=dict)

    def biotype(self, name: str) -> str:
        """Return the type of the gene that has exactly this name or id, or nothing."""
        return self.biotypes.get(self.symbols.get(name.upper(), name.upper()), "")

    def current(self, cell: str) -> str:
        """Return the symbol of the first known gene in a cell, or nothing."""
        text = cell.upper()
        parts = [text, *_ENSEMBL.findall(text), *re.split(r"[\s,;/|()]+", text)]
        return next(filter(None, map(self.symbols.get, parts)), "")

    def in_name(self, name: str) -> str:
        """Return the gene that a name such as ``circHIPK3(2)`` or ``hsa-HIPK3_0001`` tells."""
        rest = _PREFIX.sub("", name)
        bare = _SUFFIX.sub("", rest)
        # A lower-case c is short for circ, as in cSMARCA5.
        short = bare[1:] if bare[:1] == "c" and bare[1:2].isupper() else ""
        for spelling in (short, rest, bare):
            if len(spelling) > 2 and spelling.upper() in self.symbols:
                return self.symbols[spelling.upper()]
        words = (word for word in re.split(r"[\W_]+", rest.upper()) if len(word) > 2)
        return next((word for word in words if self.symbols.get(word) == word), "")

    def at(self, genome: str, locus: Locus, *, either_strand: bool = True) -> str:
        """Return the gene that overlaps most, preferring the same strand, then coding genes."""
        best = (False, -1, 0, 0, "")
        for place in {locus.start // BIN, locus.end // BIN}:
            for start, end, strand, rank, symbol in self.spans.get(
                (genome, locus.chromosome, place), ()
            ):
                if (overlap := min(end, locus.end) - max(start, locus.start)) > 0:
                    best = max(
                        best, (locus.strand in ("", strand), rank, overlap, start - end, symbol)
                    )
        return best[-1] if best[0] or either_strand else ""
