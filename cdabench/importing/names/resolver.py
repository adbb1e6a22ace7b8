"""The one resolver: which circRNA each mention means, and what its host gene is.

In falling order, a mention is known by a circBase id that it states, by its position, by what the
same file states of its name elsewhere, and by the public tables. Common names are left to
:mod:`identities`.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cdabench.importing.names.circrnas import (
    PROBE,
    UNSURE,
    circbase_id,
    circrna_key,
    majority,
    split_aliases,
)
from cdabench.importing.names.genome import Genes, Junctions
from cdabench.importing.names.genome_detection import Locator
from cdabench.importing.reading.cells import Locus, parse_locus
from cdabench.importing.reading.listing import Mention

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resolution:
    """The mentions with their identities and current host genes.

    Attributes:
        doubts: the readings of each name that is ambiguous, or that its position contradicts.
        stated: for each identity, the keys of the six-digit names that the file itself gives it.
    """

    mentions: list[Mention]
    genome: str | None = None
    doubts: dict[str, list[str]] = field(default_factory=dict)
    stated: dict[str, set[str]] = field(default_factory=dict)


class _Parsed(NamedTuple):
    aliases: tuple[str, ...]
    own: str
    locus: Locus | None
    named_by_locus: bool


def stated_key(alias: str) -> str:
    """The key of a six-digit name, which keeps apart the two systems that write such names."""
    key = circrna_key(alias)
    return (
        f"{'array' if 'rna' in alias.casefold() else 'old'} {key}" if key.startswith(PROBE) else ""
    )


def resolve(
    mentions: Sequence[Mention],
    known: Junctions,
    genes: Genes,
    genome: str | None,
    file: str,
    *,
    by_name: bool = False,
) -> Resolution:
    """Resolve the mentions of one file together. ``by_name`` leaves their positions unread."""
    forms = [
        (x.circrna, x.aliases, x.position, x.host_gene, x.human and not by_name) for x in mentions
    ]
    parsed = {form: _parse(*form) for form in dict.fromkeys(forms)}
    resolver = _Resolver(list(parsed.values()), known, genes, genome, file)
    found = {form: resolver.resolve(parts, form[3]) for form, parts in parsed.items()}
    resolved = [
        mention._replace(identity=found[form][0], host_gene=found[form][1])
        for mention, form in zip(mentions, forms, strict=True)
    ]
    stated = defaultdict(set)
    for key, votes in resolver.votes.items():
        if isinstance(key, str) and (identity := majority(votes)):
            stated[identity].add(key)
    return Resolution(
        resolved, resolver.locator.genome, dict(sorted(resolver.doubts.items())), dict(stated)
    )


def _parse(name: str, others: str, position: str, _gene: str, placed: bool) -> _Parsed:
    aliases = split_aliases(name) + split_aliases(others)
    named = next(filter(None, map(parse_locus, aliases)), None) if placed else None
    given = parse_locus(position) if position and placed else None
    if named and given and not named.strand and named.end == given.end:
        named = named._replace(strand=given.strand)
    return _Parsed(aliases, circbase_id(map(circrna_key, aliases)), named or given, bool(named))


class _Resolver:
    def __init__(
        self, parsed: list[_Parsed], known: Junctions, genes: Genes, genome: str | None, file: str
    ) -> None:
        self._known, self._genes = known, genes
        self.locator = Locator(
            known, {parts.locus for parts in parsed if parts.locus}, genome, file
        )
        self.doubts: dict[str, list[str]] = {}
        self.votes: dict[str | tuple[str], Counter[str]] = defaultdict(Counter)
        self._names_at: dict[str, set[str]] = defaultdict(set)
        for parts in parsed:
            placed = self.locator.readings(parts.locus) if parts.locus else []
            if identity := parts.own or (placed[0] if len(placed) == 1 else ""):
                for key in filter(None, map(stated_key, parts.aliases)):
                    self.votes[key][identity] += 1
            if parts.locus and not placed:
                place = self.locator.new_identity(parts.locus)
                self._names_at[place].add(circrna_key(parts.aliases[0]))
                if parts.own:
                    self.votes[place,][parts.own] += 1
        mostly_placed = 2 * sum(parts.named_by_locus for parts in parsed) > len(parsed)
        if known.at and not self.locator.genome and mostly_placed:
            logger.warning(
                "No position in %s is that of a known circRNA, so its genome is unclear. "
                "Give --genome to find host genes by position.",
                file,
            )

    def resolve(self, parsed: _Parsed, gene_cell: str) -> tuple[str, str]:
        """Return a mention's identity, if it has one, and its host gene."""
        gene = self._genes.current(gene_cell) if gene_cell else ""
        readings = self._readings(parsed, gene)
        identity = readings[0] if readings else ""
        if len(readings) > 1:
            self.doubts[parsed.aliases[0]] = readings
            identity = parsed.own or UNSURE + circrna_key(parsed.aliases[0])
        gene = gene or self._known.genes.get(identity, "")
        gene = gene or next(filter(None, map(self._genes.in_name, parsed.aliases)), "")
        if not gene and parsed.locus and self.locator.genome:
            gene = self._genes.at(self.locator.genome, parsed.locus)
        return identity, gene or gene_cell

    def _readings(self, parsed: _Parsed, gene: str) -> list[str]:
        placed = self.locator.readings(parsed.locus) if parsed.locus else []
        if parsed.own:
            return [parsed.own, *(placed if parsed.own not in placed else ())]
        if placed:
            return self._of_gene(placed, gene) or placed
        place = self.locator.new_identity(parsed.locus) if parsed.locus else ""
        for key in (*map(stated_key, parsed.aliases), (place,)):
            if key in self.votes and (identity := majority(self.votes[key])):
                return [identity]
        for alias in parsed.aliases:
            if found := self._in_tables(alias, gene):
                return found
        # Beside a name, a position that no table knows may be a slip, or the whole gene's.
        return [place] if parsed.named_by_locus or len(self._names_at.get(place, ())) > 1 else []

    def _in_tables(self, alias: str, gene: str) -> list[str]:
        """Six digits mean two circRNAs. The host gene settles it, or else an exact spelling."""
        text, key = alias.casefold(), circrna_key(alias)
        if not key.startswith(PROBE):
            return self._known.others.get(text.replace(" ", ""), [])
        old, array = (
            table.get(key[-6:]) for table in (self._known.old_names, self._known.array_names)
        )
        both = list(dict.fromkeys(filter(None, (old, array))))
        if len(of_gene := self._of_gene(both, gene)) == 1:
            return of_gene
        prefix = text[:-6].replace("has", "hsa")
        if prefix == "hsa_circrna_":
            return [array] if array else []
        # Papers also write the array's numbers in the old style.
        return [old] if old and prefix == "hsa_circ_" else both

    def _of_gene(self, identities: list[str], gene: str) -> list[str]:
        return [
            identity for identity in identities if gene and self._known.genes.get(identity) == gene
        ]
