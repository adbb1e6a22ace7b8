"""MeSH's diseases: their entry terms and their hierarchy."""

import gzip
import logging
import struct
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from cdabench.cache import cached
from cdabench.files import cache_path
from cdabench.importing.diseases.spelling import Label, label_of, loose_key, spelling_key
from cdabench.importing.download import recipe, reference_file

logger = logging.getLogger(__name__)
_BRANCHES = ("C", "F03")


class Match(NamedTuple):
    """A disease's heading or concept, and whether MeSH or our model-labelled table gave it."""

    heading: str
    how: Literal["entry_term", "model_labelled", "model_labelled_broader"]


@dataclass(frozen=True)
class Thesaurus:
    """``terms`` gives the heading of a normalised term, and ``parents`` the nodes above a node.

    ``numbers`` gives the tree numbers of a heading, and ``headings`` the heading of a tree number.

    A heading's entry terms include narrower concepts. ``concepts`` gives the node of a term: its
    heading, or such a concept below it.
    """

    terms: dict[str, str]
    parents: dict[str, list[str]]
    concepts: dict[str, str]
    numbers: dict[str, list[str]] = field(default_factory=dict)
    headings: dict[str, str] = field(default_factory=dict)

    def ancestors(self, node: str) -> dict[str, int]:
        """Return a node and all nodes above it, each with its shortest distance.

        A heading can stand in several trees. Its ancestors are the prefixes of its own tree
        numbers, and not those of its parents' other numbers.
        """
        above = []
        if node in self.numbers:
            for number in self.numbers[node]:
                parts = number.split(".")
                prefixes = (".".join(parts[:-steps]) for steps in range(1, len(parts)))
                above += [(self.headings[x], steps) for steps, x in enumerate(prefixes, 1)]
        else:
            for parent in self.parents[node]:
                above += [(x, steps + 1) for x, steps in self.ancestors(parent).items()]
        found = {node: 0}
        for ancestor, steps in above:
            found[ancestor] = min(steps, found.get(ancestor, steps))
        return found

    def match(self, name: str) -> Match | None:
        """Find the node of a disease. Nothing is guessed from a partial match.

        Databases invert names in their own way, as in "Carcinoma, Lung, Non-Small-Cell".
        """
        uninverted = " ".join(name.removesuffix("[unspecific]").split(",")[::-1]).strip()
        return self.match_as_written(name) or self.match_as_written(uninverted)

    def match_as_written(self, name: str) -> Match | None:
        """Find the node of a disease whose words are in the order of MeSH or of our tables."""
        label = self.label(name)
        if label is None:
            node = self.node(name)
            return Match(node, "entry_term") if node else None
        if label.same_as:
            usual = self.match_as_written(label.same_as)
            if usual and usual.how == "entry_term":
                return Match(usual.heading, "model_labelled")
            return usual
        node = label.heading
        if node not in self.parents:
            node = self.concepts.get(loose_key(label.heading))
        if not node:
            return None
        return Match(node, "model_labelled_broader" if label.broader else "model_labelled")

    def label(self, name: str) -> Label | None:
        """Return what our own tables say of a name."""
        return label_of(name)

    def node(self, name: str) -> str | None:
        """Return the node that MeSH itself gives a name."""
        return self.concepts.get(loose_key(name))


def load_thesaurus() -> Thesaurus:
    """Return the thesaurus, which is downloaded and converted on first use."""
    return _load(cache_path())


@lru_cache(maxsize=1)
def _load(_folder: Path) -> Thesaurus:
    return cached("mesh", recipe(), _convert)


def _convert() -> Thesaurus:
    trees, vocabulary = reference_file("mesh_trees"), reference_file("mesh_terms")
    logger.info("Preparing the MeSH disease terms. This is done once.")
    lines = (line.rpartition(";") for line in trees.read_text(encoding="utf-8").splitlines())
    headings = {number: heading for heading, _, number in lines if number.startswith(_BRANCHES)}
    above: dict[str, set[str]] = defaultdict(set)
    for number, heading in headings.items():
        parent = headings.get(number.rpartition(".")[0])
        above[heading].update([parent] if parent else [])
    _, descriptors, concepts, _, entries = text_columns(vocabulary, 5)
    wanted = {heading.encode(): heading for heading in above}
    pairs = [(heading, heading) for heading in above] + [
        (entry.decode(), wanted[descriptor])
        for descriptor, entry in zip(descriptors, entries, strict=True)
        if descriptor in wanted
    ]
    terms: dict[str, str] = {}
    # A term as MeSH spells it outranks one that fits only once "carcinoma" reads "cancer".
    for key in (spelling_key, loose_key):
        for term, heading in pairs:
            if key is spelling_key or "arcinoma" in term:
                terms.setdefault(key(term), heading)
    parents = {heading: sorted(found) for heading, found in above.items()}
    names = defaultdict(list)
    for descriptor, concept, entry in zip(descriptors, concepts, entries, strict=True):
        if descriptor in wanted:
            names[wanted[descriptor], concept].append(entry.decode())
    nodes: dict[str, str] = {}
    for rank, heading, found in sorted(
        (_rank(key[0], found), key[0], found) for key, found in names.items()
    ):
        node = heading if rank < 2 else f"{found[0]} ({heading})"
        parents.setdefault(node, [heading])
        for term in found:
            nodes.setdefault(loose_key(term), node)
    numbers = defaultdict(list)
    for number, heading in headings.items():
        numbers[heading].append(number)
    return Thesaurus(terms, parents, nodes, dict(numbers), headings)


def _rank(heading: str, terms: list[str]) -> int:
    """0 for a heading's own concept, 1 for what the field takes for it, and 2 for narrower ones.

    MeSH has no heading for gastric cancer, say: papers on it are filed under Stomach Neoplasms.
    """
    if heading in terms:
        return 0
    names_an_organ = any(term.startswith("Cancer of ") for term in terms)
    if heading.endswith(" Neoplasms") and names_an_organ:
        return 1
    return 1 if heading.replace("Neoplasms", "Cancer") in terms else 2


_TWO_INTS = struct.Struct(">ii")


def text_columns(path: Path, count: int) -> list[list[bytes]]:
    """Return the first ``count`` columns of a gzipped version 3 ``.rds``, which must be text.

    A general reader builds an object for each of the thesaurus's two million cells, which takes
    half a minute. The file is pinned by checksum, so only its one layout needs reading.
    """
    data = gzip.decompress(path.read_bytes())
    unpack = _TWO_INTS.unpack_from
    # The format mark and three versions, the name of the encoding, then the list's own header.
    position = 18 + int.from_bytes(data[14:18]) + _TWO_INTS.size
    columns = []
    for _ in range(count):
        length = unpack(data, position)[1]
        position += 8
        column = []
        for _ in range(length):
            start = position + 8
            size = unpack(data, position)[1]
            position = start + size if size > 0 else start
            column.append(data[start:position])
        columns.append(column)
    return columns
