"""MeSH's diseases: their entry terms and their hierarchy."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from cdabench.cache import cached
from cdabench.data.mesh.rds import text_columns
from cdabench.data.names.diseases import labels, loose_key, spelling_key
from cdabench.data.references import recipe, reference_file
from cdabench.files import cache_path

logger = logging.getLogger(__name__)
_BRANCHES = ("C", "F03")


class Match(NamedTuple):
    """A disease's heading, and whether MeSH itself or our model-labelled table gave it."""

    heading: str
    how: Literal["entry_term", "model_labelled", "model_labelled_broader"]


@dataclass(frozen=True)
class Thesaurus:
    """``terms`` gives the heading of a normalised term, ``parents`` those above a heading."""

    terms: dict[str, str]
    parents: dict[str, list[str]]

    def match(self, name: str) -> Match | None:
        """Find the heading of a disease. Nothing is guessed from a partial match."""
        label = labels().get(loose_key(name))
        if label is None:
            heading = self.terms.get(spelling_key(name)) or self.terms.get(loose_key(name))
            return Match(heading, "entry_term") if heading else None
        if label.same_as:
            usual = self.match(label.same_as)
            if usual and usual.how == "entry_term":
                return Match(usual.heading, "model_labelled")
            return usual
        return Match(label.heading, "model_labelled_broader" if label.broader else "model_labelled")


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
    _, descriptors, _, _, entries = text_columns(vocabulary, 5)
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
    return Thesaurus(terms, {heading: sorted(parents) for heading, parents in above.items()})
