"""Genomic coordinates, however they are written."""

import re
from typing import Literal, NamedTuple, TypeAlias

Genome: TypeAlias = Literal["hg19", "hg38"]
GENOMES: tuple[Genome, ...] = ("hg19", "hg38")
CHROMOSOME = r"(?:\d{1,2}|[XYM]|MT|Un_?[a-z]+\d+(?:v\d)?)"
_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d+)"
_LOCUS = re.compile(
    rf"(?:^|chr)({CHROMOSOME})[:_] ?{_NUMBER} ?(?:[-|_:]|\.\.) ?{_NUMBER}[:_|/ (]*([+-]?)[.)]*$",
    re.IGNORECASE,
)


class Locus(NamedTuple):
    """A back-splice junction. ``strand`` is empty where it is unknown."""

    chromosome: str
    start: int
    end: int
    strand: str = ""

    def __str__(self) -> str:
        return f"chr{self.chromosome}:{self.start}-{self.end}" + f":{self.strand}" * bool(
            self.strand
        )


def parse_locus(text: str) -> Locus | None:
    """Read ``chr11:33307959|33309057``, ``11_33286412_33287511_+`` and the like."""
    if not (found := _LOCUS.search(text)):
        return None
    start, end = sorted(int(each.replace(",", "")) for each in found.group(2, 3))
    return Locus(found[1].upper().replace("MT", "M"), start, end, found[4])
