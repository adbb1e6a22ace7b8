"""Detecting a file's genome and whether its starts count from 0, by the known junctions."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import product

from cdabench.errors import DataError
from cdabench.importing.names.genome import Junctions, identity_at
from cdabench.importing.reading.cells import GENOMES, Locus

CLEAR_SHARE = 0.9


class Locator:
    """``genome`` is the one given, else the one that nearly all matches are on, else ``None``."""

    def __init__(
        self, known: Junctions, loci: Collection[Locus], given: str | None, file: str
    ) -> None:
        self._known, votes, offsets = known, Counter[str](), Counter({0: 0, 1: 0})
        for locus in loci:
            hits = [(g, n) for g, n in product(GENOMES, (0, 1)) if known.matching(g, locus, n)]
            if len({genome for genome, _ in hits}) == 1:
                votes[hits[0][0]] += 1
                offsets.update(offset for _, offset in hits)
        clear = next(
            (g for g, count in votes.items() if count >= CLEAR_SHARE * votes.total()), None
        )
        counts = " and ".join(f"{votes[genome]} on {genome}" for genome in GENOMES)
        if given and clear not in (None, given) and votes[clear or ""] > 2:
            raise DataError(
                f"{file} is not on {given}: its positions match known circRNAs {counts}."
            )
        if votes and not (given or clear):
            raise DataError(
                f"The positions of {file} match known circRNAs {counts}. Give --genome."
            )
        self.genome = given or clear
        self.offsets = [offset for offset, _ in offsets.most_common()]
        # A database collects papers, and a few of them use the other genome.
        self._genomes = [given] if given else sorted(GENOMES, key=lambda genome: genome != clear)
        self._alike: dict[tuple[str, int], list[Locus]] = defaultdict(list)
        for locus in sorted(loci):
            self._alike[locus.chromosome, locus.end].append(locus)

    def readings(self, locus: Locus) -> list[str]:
        """Return the known circRNAs that a position may mean."""
        found: list[str] = []
        for genome in self._genomes:
            found += next(
                filter(None, (self._known.matching(genome, locus, n) for n in self.offsets)), []
            )
            if found and self.genome:
                break
        return list(dict.fromkeys(found))

    def new_identity(self, locus: Locus) -> str:
        """Name an unknown junction alike, with or without its strand and from either start."""
        near = [
            other
            for other in self._alike[locus.chromosome, locus.end]
            if abs(other.start - locus.start) < 2
        ]
        strands = {other.strand for other in near} - {""}
        strand = locus.strand or (min(strands) if len(strands) == 1 else "")
        start = near[0].start - (self.offsets[0] if near[0].start == near[-1].start else 0)
        return identity_at(self.genome, locus._replace(start=start, strand=strand))
