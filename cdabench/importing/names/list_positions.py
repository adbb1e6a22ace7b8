"""The positions of a lab's list: one genome and one way of counting, checked by known junctions."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import product

from cdabench.errors import DataError
from cdabench.importing.names.genome import Junctions, identity_at, place_of
from cdabench.importing.names.genome_detection import CLEAR_SHARE, Locator
from cdabench.importing.reading.cells import GENOMES, Locus

logger = logging.getLogger(__name__)
MIN_POSITIONS = 20
"""Fewer positions may all be new by chance, so they get a warning and not a refusal."""
MIN_KNOWN_SHARE = 0.02


class ListPositions:
    """Places the ``loci`` of one list. ``first_base`` is used where no known junction tells it.

    A database collects papers of every convention. A list comes from one pipeline, so two of its
    rows that differ by one base are two junctions.
    """

    def __init__(
        self,
        known: Junctions,
        loci: Collection[Locus],
        given: str | None,
        file: str,
        first_base: int = 0,
    ) -> None:
        self._known, self._file, self._loci = known, file, loci
        self._spans = {Locus(*locus[:3]) for locus in loci}
        self._strands: dict[tuple[str, int, int], set[str]] = defaultdict(set)
        for locus in loci:
            self._strands[locus[:3]].update(locus.strand)
        locator = Locator(known, self._spans, given, file)
        self.genome = locator.genome
        votes = Counter(
            offset
            for span, offset in product(self._spans, (0, 1))
            if place_of(self.genome or "", span, offset) in known.at
        )
        self._matches = self._at_known_sites = votes.total()
        if self._matches < MIN_KNOWN_SHARE * len(self._spans):
            votes = self._by_splice_sites(given)
        self._offset = max((first_base, 1 - first_base), key=votes.__getitem__)

    def _by_splice_sites(self, given: str | None) -> Counter[int]:
        """New circRNAs often share an end with a known one, which tells their genome too."""
        starts, ends = set(), set()
        for place in self._known.at:
            genome, chromosome, start, end = place.split()
            starts.add(f"{genome} {chromosome} {start}")
            ends.add(f"{genome} {chromosome} {end}")
        shared, offsets = Counter[str](), defaultdict[str, Counter[int]](Counter)
        for genome, (chromosome, first, last, _) in product(GENOMES, self._spans):
            found = [n for n in (0, 1) if f"{genome} {chromosome} {first - n}" in starts]
            if found or f"{genome} {chromosome} {last}" in ends:
                shared[genome] += 1
                offsets[genome].update(found)
        best = max(GENOMES, key=shared.__getitem__)
        if shared[best] >= max(3, MIN_KNOWN_SHARE * len(self._spans)):
            if given and shared[given] < (1 - CLEAR_SHARE) * shared[best]:
                raise DataError(
                    f"{self._file} is not on {given}: its positions share splice sites with known "
                    f"circRNAs on {best}. Give --genome {best}."
                )
            self.genome = given or best
        self._at_known_sites = shared[self.genome or ""]
        return offsets[self.genome or ""]

    def check(self, *, may_refuse: bool) -> None:
        """Refuse positions that are not those of human circRNAs, or are on the wrong strands."""
        if not (self._known.at and self._spans):
            return
        count, genome = len(self._spans), self.genome or "hg19 or hg38"
        is_foreign = max(self._matches, self._at_known_sites) < MIN_KNOWN_SHARE * count
        if is_foreign and may_refuse and count >= MIN_POSITIONS:
            raise DataError(
                f"The {count} positions of {self._file} do not fall on the splice sites of known "
                f"human circRNAs on {genome}. They may be of another species or genome, or from "
                "the wrong columns. Name the columns with --chromosome-column, --start-column and "
                "--end-column, or convert the positions to hg19 or hg38."
            )
        if not self._matches:
            logger.warning(
                "No position in %s is a known junction on %s. Check that the list is human and "
                "on that genome.%s",
                self._file,
                genome,
                "" if self.genome else " Give --genome to find host genes by position.",
            )
        self._check_strands()

    def _check_strands(self) -> None:
        on_known = [
            locus.strand in strands
            for locus in self._loci
            if locus.strand
            and (strands := self._known.at.get(place_of(self.genome or "", locus, self._offset)))
        ]
        wrong = on_known.count(False)
        if wrong > 2 and 3 * wrong > len(on_known):
            raise DataError(
                f"{self._file} has {wrong} of its {len(on_known)} known junctions on the wrong "
                "strand. The library may be unstranded or reversed, or the pipeline writes a "
                "constant strand. Give --strand-column none to match by position alone."
            )

    def place(self, locus: Locus) -> tuple[str, Locus]:
        """Return a position's identity, and the position with its strand and a 0-based start."""
        offsets = [self._offset]
        neighbours = (Locus(locus.chromosome, locus.start + step, locus.end) for step in (-1, 1))
        # A list that was typed from several papers mixes both ways of counting.
        if self._spans.isdisjoint(neighbours):
            offsets.append(1 - self._offset)
        for offset in offsets:
            strands = self._known.at.get(place_of(self.genome or "", locus, offset), {})
            fitting = [strand for strand in strands if locus.strand in ("", strand)]
            if len(fitting) == 1:
                (strand,) = fitting
                return strands[strand], locus._replace(start=locus.start - offset, strand=strand)
        stated = self._strands[locus[:3]]
        strand = locus.strand or (min(stated) if len(stated) == 1 else "")
        placed = Locus(locus.chromosome, max(locus.start - self._offset, 0), locus.end, strand)
        return identity_at(self.genome, placed), placed

    def is_known(self, identity: str) -> bool:
        """Whether the public tables have a position for this identity."""
        return identity in self._known.positions

    def near(self, placed: Locus) -> dict[str, str]:
        """Return the known circRNAs on the other strand or one base away, and which it is."""
        found = {}
        for start, end in product((-1, 0, 1), repeat=2):
            place = f"{self.genome} {placed.chromosome} {placed.start + start} {placed.end + end}"
            for strand, identity in self._known.at.get(place, {}).items():
                found[identity] = difference(placed, strand, is_shifted=bool(start or end))
        return found

    def position(self, identity: str) -> str:
        """Return a known circRNA's position on the list's genome, or else on hg19."""
        if self.genome == "hg38" and identity in self._on_hg38:
            return re.sub(r" (\w+) (\d+) (\d+)", r" chr\1:\2-\3", self._on_hg38[identity])
        return self._known.position(identity)

    @cached_property
    def _on_hg38(self) -> dict[str, str]:
        return {
            identity: f"{place}:{strand}"
            for place, strands in self._known.at.items()
            if place.startswith("hg38")
            for strand, identity in strands.items()
        }


def difference(locus: Locus, strand: str, *, is_shifted: bool) -> str:
    """Say how a junction on ``strand`` differs from one that is at most a base away."""
    if {locus.strand, strand} == {"+", "-"}:
        return "on the other strand"
    return "one base away" if is_shifted else "at the same position"
