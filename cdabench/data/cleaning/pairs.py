"""Cleaning a list of pairs: aliases, spellings and repeated reports are merged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from cdabench.data.cleaning.draft import Circrna, Draft, earliest
from cdabench.data.names.circrnas import alias_keys, circbase_id, split_aliases
from cdabench.data.names.diseases import disease_key, loose_key
from cdabench.data.names.identities import Identities, identify
from cdabench.data.reading.listing import Listing, Mention


def draft_from_pairs(listing: Listing, probes: Mapping[str, str], keep_names: bool) -> Draft:
    """Merge records into links. With ``keep_names``, only letter case is ignored."""
    records = listing.records
    identities = _as_written(records) if keep_names else identify(records, probes)
    column_key = str.casefold if keep_names else disease_key
    rows: dict[str, int] = {}
    columns: dict[str, int] = {}
    reports: dict[int, list[Mention]] = defaultdict(list)
    spellings: dict[int, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    links: dict[tuple[int, int], Mention] = {}
    for record in records:
        row = rows.setdefault(identities.of[record.circrna, record.aliases], len(rows))
        column = columns.setdefault(column_key(record.disease), len(columns))
        reports[row].append(record)
        spellings[column][record.disease].add(row)
        known = links.setdefault((row, column), record)
        if known is not record and record.date < known.date:
            links[row, column] = record
    circrnas = []
    for identity, row in rows.items():
        first = earliest(reports[row])
        label = first.circrna if keep_names else split_aliases(first.circrna)[0]
        circrnas.append(Circrna(label, identities.keys[identity], first))
    circrnas = _told_apart(circrnas)
    diseases = [_usual_spelling(each) for each in spellings.values()]
    cleaning = {
        "rows": listing.rows,
        "dropped": dict(listing.dropped),
        "unreadable": dict(listing.unreadable),
        "repeated_links": len(records) - len(links),
        "merged_circrnas": _merged(
            (each.label, {record.circrna for record in found})
            for each, found in zip(circrnas, reports.values(), strict=True)
        ),
        "merged_diseases": _merged(zip(diseases, spellings.values(), strict=True)),
        "ambiguous_names": identities.ambiguous,
    }
    dates = np.array([(each.year, each.pmid) for each in links.values()])
    return Draft(
        (len(rows), len(columns)), circrnas, diseases, np.array(list(links)), dates, cleaning
    )


def _as_written(records: list[Mention]) -> Identities:
    of = {(each.circrna, each.aliases): each.circrna.casefold() for each in records}
    return Identities(of, {name: alias_keys(name) for name in of.values()}, [])


def _told_apart(circrnas: list[Circrna]) -> list[Circrna]:
    """Add the id to a label that two circRNAs of one host gene would share."""
    uses = Counter(each.label.casefold() for each in circrnas)
    return [
        each._replace(label=f"{each.label} ({identity})")
        if uses[each.label.casefold()] > 1 and (identity := circbase_id(each.keys))
        else each
        for each in circrnas
    ]


def _usual_spelling(spellings: Mapping[str, set[int]]) -> str:
    rows: dict[str, set[int]] = defaultdict(set)
    for name, found in spellings.items():
        rows[name.casefold()] |= found

    def rank(name: str) -> tuple[object, ...]:
        folded = name.casefold()
        return loose_key(name) != disease_key(name), -len(rows[folded]), folded, name

    return min(spellings, key=rank)


def _merged(groups: Iterable[tuple[str, Iterable[str]]]) -> list[list[str]]:
    """List the groups of several names, with the label first."""
    merged = []
    for label, names in groups:
        distinct = {name.casefold(): name for name in sorted(names)}
        if len(distinct) > 1:
            distinct.pop(label.casefold(), None)
            merged.append([label, *distinct.values()])
    return sorted(merged)
