"""Diseases that are given by their ids in an ontology, such as the Disease Ontology."""

from collections.abc import Sequence
from pathlib import Path

from cdabench.errors import DataError
from cdabench.importing.diseases.semantics import Lineage


def read_terms(path: Path, ids: Sequence[str]) -> tuple[list[str], dict[str, Lineage]]:
    """Return the name of each id in an OBO file, and the lineage of each name.

    An id may lack its prefix. One that the ontology lacks is its own name, and has no lineage.
    """
    import networkx
    import obonet

    try:
        graph = obonet.read_obo(path)
    except (ValueError, KeyError) as error:
        raise DataError(f"{path.name} is not an ontology in OBO format: {error}.") from None
    graph.remove_edges_from([edge for edge in graph.edges(keys=True) if edge[2] != "is_a"])
    terms = {
        other.rpartition(":")[2]: term
        for term, about in graph.nodes(data=True)
        for other in (*about.get("alt_id", ()), term)
    }
    names: list[str] = []
    lineages: dict[str, Lineage] = {}
    for given in ids:
        term = terms.get(given.rpartition(":")[2])
        names.append(graph.nodes[term].get("name", term) if term else f"term {given}")
        lineages[names[-1]] = (
            networkx.single_source_shortest_path_length(graph, term) if term else {}
        )
    return names, lineages
