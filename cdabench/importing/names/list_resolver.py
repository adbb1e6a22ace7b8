"""Which circRNA each row of a lab's list means.

A list differs from a database of papers. Its positions are exact, and its names may be the lab's
own numbers. So here a position outranks a name.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from cdabench.errors import DataError
from cdabench.importing.names.circrnas import (
    MAJORITY,
    PROBE,
    circrna_key,
    is_identity,
    split_aliases,
)
from cdabench.importing.names.genome import Genes, Junctions, identity_at
from cdabench.importing.names.list_positions import ListPositions
from cdabench.importing.names.resolver import Resolution, resolve
from cdabench.importing.reading.cells import Locus, find_locus, parse_locus
from cdabench.importing.reading.listing import Listing, Mention

logger = logging.getLogger(__name__)
OWN = "own "
"""Starts the identity of a circRNA that has only the lab's own number."""
_RUNNING_NUMBER = re.compile(r"(novel)?(circ(rna)?)?\d+")
_CIRCRNADB_ID = re.compile(r"hsa_circ_\d{5}", re.IGNORECASE)
_NO_GENE = re.compile(r"(not|un)[\W_]?annotated|intergenic([\W_]region)?|no[\W_]?gene", re.I)
_MIN_ROWS = 5
type Placed = tuple[str, Locus]
"""The identity of a position, and that position with a 0-based start."""


@dataclass(frozen=True)
class ListResolution:
    """The resolved rows of a list.

    Attributes:
        loci: each row's position with a 0-based start, where it states one.
        own_keys: the keys of the names that mean nothing outside this list.
    """

    resolved: Resolution
    positions: ListPositions
    loci: list[Locus | None]
    own_keys: set[str]


def resolve_list(
    listing: Listing, known: Junctions, genes: Genes, genome: str | None, file: str
) -> ListResolution:
    """Resolve the rows of one list together."""
    records = [_without_placeholder(record) for record in listing.records]
    loci = [parse_locus(record.position) for record in records]
    named_rows = [at for at, x in enumerate(records) if x.aliases or not find_locus(x.circrna)]
    by_name = resolve([records[at] for at in named_rows], known, genes, None, file, by_name=True)
    named = dict(zip(named_rows, by_name.mentions, strict=True))
    own_keys = _own_keys(by_name.mentions)
    human = {locus for locus, x in zip(loci, records, strict=True) if locus and x.human}
    positions = ListPositions(known, human, genome, file, listing.first_base)
    placed = [
        locus and (positions.place(locus) if x.human else (identity_at(None, locus), locus))
        for locus, x in zip(loci, records, strict=True)
    ]
    if _ids_are_better(named, placed, positions, known):
        logger.warning(
            "The positions in %s are near the circRNAs that it names, but are not their junctions. "
            "Only the names are used.",
            file,
        )
        placed = [None] * len(records)
        positions = ListPositions(known, (), genome, file)
    rows = _Rows(known, genes, positions, own_keys, by_name.doubts)
    for at, found in enumerate(placed):
        if found:
            rows.claim(found, named.get(at))
    mentions = [
        rows.by_position(record, named.get(at, record), found)
        if (found := placed[at])
        else rows.by_name(record, named.get(at, record))
        for at, record in enumerate(records)
    ]
    unplaced = [(x, y) for x, y, found in zip(records, mentions, placed, strict=True) if not found]
    _check_genes_of_ids(unplaced, known, genes, file)
    resolved = Resolution(mentions, positions.genome, rows.doubts, {} if human else by_name.stated)
    return ListResolution(resolved, positions, [x and x[1] for x in placed], own_keys)


@dataclass
class _Rows:
    """Settles each row, given the ``named`` mention that its name alone resolves to."""

    known: Junctions
    genes: Genes
    positions: ListPositions
    own_keys: set[str]
    ambiguous: dict[str, list[str]]
    doubts: dict[str, list[str]] = field(default_factory=dict)
    claims: dict[str, set[Locus]] = field(default_factory=lambda: defaultdict(set))

    def claim(self, placed: Placed, named: Mention | None) -> None:
        """Note that a row puts its identities at a position."""
        for identity in (placed[0], named.identity) if named else placed[:1]:
            self.claims[identity].add(placed[1])

    def by_position(self, record: Mention, named: Mention, placed: Placed) -> Mention:
        """Resolve a row that has a position. Its id stands only where nothing contradicts it."""
        (identity, locus), name = placed, split_aliases(record.circrna)[0]
        stated = named.identity if is_identity(named.identity) else ""
        if stated and stated != identity:
            if len(self.claims[stated]) == 1 and _fits(stated, placed, self.positions):
                identity = stated
            elif _is_beside(stated, locus, self.known):
                self.doubts[name] = [identity, stated]
        if named is not record and stated != identity and circrna_key(name).startswith(PROBE):
            self.own_keys.add(circrna_key(name))
        gene = _gene(record, identity, self.known, self.genes)
        if not gene and self.positions.genome and record.human:
            gene = self.genes.at(self.positions.genome, locus, either_strand=False)
        return record._replace(identity=identity, host_gene=gene or record.host_gene)

    def by_name(self, record: Mention, named: Mention) -> Mention:
        """Resolve a row that has no position."""
        name = split_aliases(record.circrna)[0]
        if (key := circrna_key(name)) in self.own_keys and not _has_other_id(named):
            gene = self.genes.current(record.host_gene) or record.host_gene
            return record._replace(identity=OWN + key, host_gene=gene, position="")
        if name in self.ambiguous:
            self.doubts[name] = self.ambiguous[name]
        return named._replace(position="")


def _without_placeholder(record: Mention) -> Mention:
    return record._replace(host_gene="") if _NO_GENE.fullmatch(record.host_gene) else record


def _own_keys(mentions: Sequence[Mention]) -> set[str]:
    """Return the keys of running numbers. Six digits are such if the tables lack many of them."""
    own, six_digits = set(), {}
    for mention in mentions:
        for alias in split_aliases(mention.circrna) + split_aliases(mention.aliases):
            key = circrna_key(alias)
            if _RUNNING_NUMBER.fullmatch(key) and not _CIRCRNADB_ID.fullmatch(alias):
                own.add(key)
            elif key.startswith(PROBE) and alias.casefold().startswith("circ"):
                six_digits[key] = bool(mention.identity)
    if len(six_digits) >= 2 * _MIN_ROWS and sum(six_digits.values()) < MAJORITY * len(six_digits):
        own.update(six_digits)
    return own


def _has_other_id(mention: Mention) -> bool:
    has_other_name = mention.aliases or len(split_aliases(mention.circrna)) > 1
    return bool(has_other_name) and is_identity(mention.identity)


def _fits(stated: str, placed: Placed, positions: ListPositions) -> bool:
    """Whether a row's id stands, as nothing that is known of its position speaks against it."""
    identity, locus = placed
    if positions.is_known(identity):
        return False
    on_genome = positions.position(stated).startswith(positions.genome or "hg19")
    return not on_genome or stated in positions.near(locus)


def _is_beside(stated: str, locus: Locus, known: Junctions) -> bool:
    """An id on another chromosome is no slip of a position: it is somebody else's number."""
    return known.positions.get(stated, f"chr{locus.chromosome}:").startswith(
        f"chr{locus.chromosome}:"
    )


def _ids_are_better(
    named: dict[int, Mention],
    placed: Sequence[Placed | None],
    positions: ListPositions,
    known: Junctions,
) -> bool:
    """Whether the positions beside known ids are those of their genes, or of another genome."""
    both = [
        (mention.identity, *found)
        for at, mention in named.items()
        if (found := placed[at]) and positions.is_known(mention.identity)
    ]
    beside = sum(
        not positions.is_known(identity) and _is_beside(stated, locus, known)
        for stated, identity, locus in both
    )
    return beside >= MAJORITY * len(placed)


def _gene(record: Mention, identity: str, known: Junctions, genes: Genes) -> str:
    gene = genes.current(record.host_gene) if record.host_gene else ""
    gene = gene or known.genes.get(identity, "")
    if gene or (not record.aliases and parse_locus(record.circrna)):
        return gene
    aliases = split_aliases(record.circrna) + split_aliases(record.aliases)
    return next(filter(None, map(genes.in_name, aliases)), "")


def _check_genes_of_ids(
    rows: Sequence[tuple[Mention, Mention]], known: Junctions, genes: Genes, file: str
) -> None:
    """Refuse ids that mostly belong to other genes than those that the list gives them."""
    compared = [
        (record.circrna, stated, own)
        for record, mention in rows
        if record.host_gene
        and (own := known.genes.get(mention.identity))
        and (stated := genes.current(record.host_gene))
    ]
    agree = Counter(stated == own for _, stated, own in compared)
    if len(compared) >= _MIN_ROWS and agree[False] > MAJORITY * len(compared):
        name, stated, own = next(row for row in compared if row[1] != row[2])
        raise DataError(
            f"Most ids in {file} contradict their genes: {name} is a circRNA of {own}, not of "
            f"{stated}. If the ids are your own numbers, give the positions instead. If the "
            "column does not hold host genes, give --host-gene-column none."
        )
