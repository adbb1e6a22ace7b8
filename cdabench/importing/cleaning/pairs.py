"""Cleaning a list of pairs: aliases, spellings and repeated reports are merged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from cdabench.arrays import Ints, Pairs
from cdabench.dataset.inputs import SIDES
from cdabench.errors import DataError
from cdabench.importing.cleaning.draft import Circrna, Draft, Places, earliest
from cdabench.importing.diseases.spelling import loose_key, spelling_key
from cdabench.importing.names.circrnas import alias_keys, is_identity, split_aliases
from cdabench.importing.names.identities import Identities, identify
from cdabench.importing.names.resolver import Resolution
from cdabench.importing.reading.listing import Listing, Mention
from cdabench.importing.rules import Rules


def draft_from_pairs(listing: Listing, rules: Rules, resolved: Resolution | None = None) -> Draft:
    """Merge records into links. With ``keep_names``, only letter case is ignored.

    The rules resolve the records, unless they are ``resolved`` already.
    """
    resolved, keep_names = resolved or rules.resolve(listing.records), rules.keep_names
    records = resolved.mentions
    identities = _as_written(records) if keep_names else identify(records)
    keys_of = cache(rules.disease_keys)
    rows: dict[str, int] = {}
    columns: dict[str, int] = {}
    reports: dict[int, list[Mention]] = defaultdict(list)
    spellings: dict[int, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    links: dict[tuple[int, int], Mention] = {}
    record_rows = [rows.setdefault(identities.of[record.form], len(rows)) for record in records]
    record_columns = []
    for record, row in zip(records, record_rows, strict=True):
        column = columns.setdefault(
            record.disease.casefold() if keep_names else keys_of(record.disease)[0], len(columns)
        )
        record_columns.append(column)
        reports[row].append(record)
        spellings[column][record.disease].add(row)
        known = links.setdefault((row, column), record)
        if known is not record and record.date < known.date:
            links[row, column] = record
    circrnas = []
    for identity, row in rows.items():
        first = earliest(reports[row])
        label = first.circrna if keep_names else split_aliases(first.circrna)[0]
        circrnas.append(
            Circrna(
                label,
                (*identities.keys[identity], *sorted(resolved.stated.get(identity, ()))),
                first,
            )
        )
    circrnas = _told_apart(circrnas)
    diseases = [_usual_spelling(names, rules) for names in spellings.values()]
    cleaning = {
        "rows": listing.rows,
        "dropped": dict(listing.dropped),
        "unreadable": dict(listing.unreadable),
        "repeated_links": len(records) - len(links),
        "merged_circrnas": _merged(
            (circrna.label, {record.circrna for record in found})
            for circrna, found in zip(circrnas, reports.values(), strict=True)
        ),
        "merged_diseases": _merged(zip(diseases, spellings.values(), strict=True)),
        "ambiguous_names": identities.ambiguous,
    }
    twins = None
    if any(diseases):
        twins = _twins(circrnas, list(reports.values()), resolved.doubts, rules)
        pairs = [] if twins is None else twins.tolist()
        labels = ([circrnas[row].label for row in pair] for pair in pairs)
        cleaning["possible_twins"] = sorted(map(sorted, labels))
    cleaning |= {"doubts": resolved.doubts, "genome": resolved.genome}
    dates = np.array([(report.year, report.pmid) for report in links.values()])
    keys = [
        tuple(sorted({key for name in names for key in keys_of(name)}))
        for names in spellings.values()
    ]
    shape = len(rows), len(columns)
    draft = Draft(shape, circrnas, diseases, np.array(list(links)), dates, cleaning, keys, twins)
    return replace(draft, record_rows=record_rows, record_columns=record_columns)


def in_order_of(draft: Draft, listing: Listing, names: Mapping[str, list[str]]) -> Draft:
    """Give the rows and columns the positions that they have in files of names."""
    places: dict[str, Places] = {}
    for side, merged in zip(SIDES, (draft.record_rows, draft.record_columns), strict=True):
        if side in names:
            written = [getattr(record, side) for record in listing.records]
            positions = _positions(written, names[side], side)
            places[side] = Places.of(np.array(merged), positions, len(names[side]))
    return replace(draft, places=places)


def _positions(written: list[str], listed: list[str], side: str) -> Ints:
    """Find each name in a list, as it is written or else apart from its punctuation."""
    numbered = list(enumerate(listed))[::-1]
    exact = {name: at for at, name in numbered}
    loose = {spelling_key(name): at for at, name in numbered}
    found = {
        name: exact.get(name, loose.get(spelling_key(name))) for name in dict.fromkeys(written)
    }
    if absent := [name for name, at in found.items() if at is None]:
        raise DataError(f"The file of --{side}-names lacks {absent[0]!r}.")
    return np.array([found[name] for name in written])


def _twins(
    circrnas: list[Circrna],
    reports: list[list[Mention]],
    doubts: Mapping[str, list[str]],
    rules: Rules,
) -> Pairs | None:
    genes = [{report.host_gene for report in found} for found in reports]
    names = ((split_aliases(report.circrna)[0] for report in found) for found in reports)
    readings = [{one for name in found for one in doubts.get(name, ())} for found in names]
    return rules.twins([circrna.keys for circrna in circrnas], genes, readings)


def _as_written(records: list[Mention]) -> Identities:
    """In a lab's list, which has no diseases, one name may stand for several junctions."""
    of = {x.form: x.circrna.casefold() + ("" if x.disease else f" {x.identity}") for x in records}
    keys = {
        name: (*filter(None, form[2:]), *alias_keys(form[0].casefold()))
        for form, name in sorted(of.items())
    }
    return Identities(of, keys, [])


def _told_apart(circrnas: list[Circrna]) -> list[Circrna]:
    """Add the id to a label that two circRNAs of one host gene would share."""
    uses = Counter(circrna.label.casefold() for circrna in circrnas)
    return [
        circrna._replace(label=f"{circrna.label} ({identity})")
        if uses[circrna.label.casefold()] > 1
        and (identity := next(filter(is_identity, circrna.keys), ""))
        else circrna
        for circrna in circrnas
    ]


def _usual_spelling(spellings: Mapping[str, set[int]], rules: Rules) -> str:
    rows: dict[str, set[int]] = defaultdict(set)
    for name, found in spellings.items():
        rows[name.casefold()] |= found

    def rank(name: str) -> tuple[object, ...]:
        folded = name.casefold()
        return loose_key(name) != rules.disease_key(name), -len(rows[folded]), folded, name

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
