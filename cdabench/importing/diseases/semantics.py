"""Wang's semantic similarity of diseases (equations 6 to 8 of MHDA)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from cdabench.arrays import Floats
from cdabench.importing.diseases.thesaurus import Thesaurus

DECAY = 0.5


def mesh_semantics(diseases: Iterable[str], thesaurus: Thesaurus) -> Floats | None:
    """Return the similarity of named diseases, or ``None`` if MeSH knows fewer than two."""
    parents = dict(thesaurus.parents)
    nodes: list[str | None] = []
    for name in diseases:
        match = thesaurus.match(name)
        if match and match.how == "model_labelled_broader":
            # A subtype hangs below its heading, so that it is like its parent but not equal to it.
            parents[f"subtype {len(nodes)}"] = [match.heading]
            nodes.append(f"subtype {len(nodes)}")
        else:
            nodes.append(match.heading if match else None)
    return wang_similarity(nodes, parents) if len(nodes) - nodes.count(None) > 1 else None


def wang_similarity(nodes: Sequence[str | None], parents: Mapping[str, Sequence[str]]) -> Floats:
    """Compare nodes of a hierarchy. ``None`` is similar to itself alone.

    An ancestor contributes ``DECAY`` to the power of its shortest distance.
    """
    below: dict[str, dict[int, float]] = defaultdict(dict)
    totals = np.ones(len(nodes))
    for index, node in enumerate(nodes):
        if node is not None:
            contributions = ancestors(node, parents)
            totals[index] = sum(contributions.values())
            for ancestor, value in contributions.items():
                below[ancestor][index] = value
    shared = np.zeros((len(nodes), len(nodes)))
    for members in below.values():
        values = np.array(list(members.values()))
        shared[np.ix_(list(members), list(members))] += values[:, None] + values
    similarity = shared / (totals[:, None] + totals)
    np.fill_diagonal(similarity, 1.0)
    return similarity


def ancestors(node: str, parents: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """Return a node and all above it, each with ``DECAY`` to the power of its distance."""
    found: dict[str, float] = {}
    level, value = {node}, 1.0
    while level:
        found |= dict.fromkeys(level, value)
        level = {parent for child in level for parent in parents[child]} - found.keys()
        value *= DECAY
    return found
