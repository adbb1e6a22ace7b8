"""Deciding which reports are of one circRNA.

A junction, as the resolver finds it, is an identity.
A common name such as circHIPK3 only names the host gene, which
can have several circRNAs, so it never joins two ids.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cdabench.arrays import Pairs
from cdabench.importing.names.circrnas import (
    CIRCBASE,
    alias_keys,
    circbase_id,
    circrna_key,
    is_identity,
    majority,
)
from cdabench.importing.reading.listing import Mention

Form = tuple[str, str, str]


@dataclass(frozen=True)
class Identities:
    """The identity of each ``Mention.form``, the keys of each identity, and names left apart."""

    of: dict[Form, str]
    keys: dict[str, tuple[str, ...]]
    ambiguous: list[str]


def first_keys(first: Mention) -> tuple[str, ...]:
    """The keys of a circRNA's first report. Side inputs are looked up by no later alias."""
    if circbase_id([first.identity]):
        return (first.identity,)
    return alias_keys(first.circrna, first.aliases)


def identify(records: Collection[Mention]) -> Identities:
    """Group resolved mentions.

    A name without an identity joins the one that a large majority of its reports with one give.
    """
    keys = {name: alias_keys(*name[:2]) for name in {record.form for record in records}}
    for record in records:
        # "cDENND4C" is circDENND4C, which only its host gene can show.
        name, gene = record.form, circrna_key(record.host_gene)
        if gene and keys[name][0] == f"c{gene}":
            keys[name] = tuple(dict.fromkeys((gene, *keys[name])))
    ids = {name: name[2] for name in keys}
    reports: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for record in records:
        if identity := ids[name := record.form]:
            for key in keys[name]:
                if not key.startswith(CIRCBASE):
                    reports[key].add((identity, record.pmid))
    owners = {key: majority(Counter(owner for owner, _ in found)) for key, found in reports.items()}
    ids |= _place({name: found for name, found in keys.items() if not ids[name]}, owners)
    known: dict[str, set[str]] = defaultdict(set)
    for name, identity in ids.items():
        known[identity].update(key for key in keys[name] if not key.startswith(CIRCBASE))
    claims = Counter(key for found in known.values() for key in found)
    own = {
        identity: (
            identity,
            *sorted(k for k in found - {identity} if claims[k] == 1 or owners.get(k) == identity),
        )
        for identity, found in known.items()
    }
    return Identities(ids, own, sorted(key for key, owner in owners.items() if not owner))


def _place(names: Mapping[Form, tuple[str, ...]], owners: Mapping[str, str]) -> dict[Form, str]:
    """Give names without an id that of their own aliases, else the only one of their group."""
    groups = _group_by_name(names)
    ids = {name: next(filter(None, map(owners.get, keys)), "") for name, keys in names.items()}
    of_group = defaultdict(set)
    for name, identity in ids.items():
        if identity:
            of_group[groups[name]].add(identity)
    for name, keys in names.items():
        if not ids[name]:
            found, ambiguous = of_group[groups[name]], keys[0] in owners
            ids[name] = min(found) if len(found) == 1 and not ambiguous else groups[name]
    return ids


def _group_by_name(names: Mapping[Form, tuple[str, ...]]) -> dict[Form, str]:
    """Join names without ids where one's alias is another's main name."""
    parent = {keys[0]: keys[0] for keys in names.values()}

    def root(key: str) -> str:
        while parent[key] != key:
            parent[key] = parent[parent[key]]
            key = parent[key]
        return key

    for main, *others in names.values():
        for other in others:
            if other in parent:
                first, second = sorted((root(main), root(other)))
                parent[second] = first
    return {name: root(keys[0]) for name, keys in names.items()}


def possible_twins(
    keys: Sequence[Sequence[str]],
    genes: Sequence[Collection[str]],
    readings: Sequence[Collection[str]] = (),
) -> Pairs | None:
    """Pair each row that has only a common name with the other rows of its host genes.

    A row is also paired with the rows that have one of its other ``readings`` as a key.
    """
    rows_with = defaultdict(list)
    for row, marks in enumerate(zip(keys, genes, strict=True)):
        for mark in (*filter(is_identity, marks[0]), *filter(None, marks[1])):
            rows_with[mark].append(row)
    vague = [(row, genes[row]) for row, own in enumerate(keys) if not any(map(is_identity, own))]
    pairs = {
        (min(row, other), max(row, other))
        for row, marks in (*vague, *enumerate(readings))
        for mark in marks
        for other in rows_with.get(mark, ())
        if other != row
    }
    return np.array(sorted(pairs), dtype=np.int64) if pairs else None


def alias_rows(keys: Sequence[Sequence[str]], genes: Iterable[str]) -> Pairs | None:
    """Pair the rows that have the same main key, and those of :func:`possible_twins`."""
    rows_with = defaultdict(list)
    for row, own in enumerate(keys):
        rows_with[own[0]].append(row)
    pairs = {pair for rows in rows_with.values() for pair in combinations(rows, 2)}
    if (vague := possible_twins(keys, [[gene] for gene in genes])) is not None:
        pairs.update(map(tuple, vague.tolist()))
    return np.array(sorted(pairs), dtype=np.int64) if pairs else None
