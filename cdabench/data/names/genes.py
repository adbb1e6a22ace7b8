"""Genes: their current symbols, and which of them holds a position."""

import re
from dataclasses import dataclass, field

from cdabench.data.names.loci import Locus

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
    other approved ones, and else 0.
    """

    symbols: dict[str, str] = field(default_factory=dict)
    spans: dict[tuple[str, str, int], list[tuple[int, int, str, int, str]]] = field(
        default_factory=dict
    )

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
        for each in (short, rest, bare):
            if len(each) > 2 and each.upper() in self.symbols:
                return self.symbols[each.upper()]
        words = (word for word in re.split(r"[\W_]+", rest.upper()) if len(word) > 2)
        return next((word for word in words if self.symbols.get(word) == word), "")

    def at(self, genome: str, locus: Locus) -> str:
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
        return best[-1]
