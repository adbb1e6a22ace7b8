"""How diseases are related in MeSH: Wang's similarity, and which are subtypes of which."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from cdabench.arrays import Floats, Pairs
from cdabench.importing.diseases.thesaurus import Thesaurus

DECAY = 0.5
Lineage = Mapping[str, int]
"""A disease's own node at distance 0, and all nodes above it. It is empty if MeSH lacks it."""


def lineages(diseases: Iterable[str], thesaurus: Thesaurus) -> list[Lineage]:
    """Place each named disease in MeSH."""
    found: list[Lineage] = []
    for name in diseases:
        match = thesaurus.match(name)
        above = thesaurus.ancestors(match.heading) if match else {}
        if match and match.how == "model_labelled_broader":
            # A subtype hangs below its heading, so that it is like its parent but not equal to it.
            above = {f"subtype {len(found)}": 0} | {x: steps + 1 for x, steps in above.items()}
        found.append(above)
    return found


def mesh_semantics(diseases: Iterable[str], thesaurus: Thesaurus) -> Floats | None:
    """Return the similarity of named diseases, or ``None`` if MeSH knows fewer than two."""
    found = lineages(diseases, thesaurus)
    return wang_similarity(found) if sum(map(bool, found)) > 1 else None


def wang_similarity(diseases: Sequence[Lineage]) -> Floats:
    """Compare diseases by equations 6 to 8 of MHDA. One without a node is similar only to itself.

    An ancestor contributes ``DECAY`` to the power of its shortest distance.
    """
    below: dict[str, dict[int, float]] = defaultdict(dict)
    totals = np.ones(len(diseases))
    for index, lineage in enumerate(diseases):
        totals[index] = sum(DECAY**steps for steps in lineage.values()) or 1
        for ancestor, steps in lineage.items():
            below[ancestor][index] = DECAY**steps
    shared = np.zeros((len(diseases), len(diseases)))
    for members in below.values():
        values = np.array(list(members.values()))
        shared[np.ix_(list(members), list(members))] += values[:, None] + values
    similarity = shared / (totals[:, None] + totals)
    np.fill_diagonal(similarity, 1.0)
    return similarity


def related_diseases(diseases: Sequence[Lineage]) -> Pairs | None:
    """Pair each disease with those that are the same node of MeSH, or any node above it."""
    at_node = defaultdict(list)
    for index, lineage in enumerate(diseases):
        if lineage:
            at_node[min(lineage, key=lineage.__getitem__)].append(index)
    pairs = {
        (min(index, other), max(index, other))
        for index, lineage in enumerate(diseases)
        for node in lineage
        for other in at_node.get(node, ())
        if other != index
    }
    return np.array(sorted(pairs), dtype=np.int64) if pairs else None
