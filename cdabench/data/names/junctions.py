"""The circRNAs that public tables know, by each system of names and by position."""

from dataclasses import dataclass, field

from cdabench.data.names.circrnas import JUNCTION
from cdabench.data.names.loci import Locus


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
