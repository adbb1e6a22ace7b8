"""Cleaning a matrix: it stays as published, and its raw export adds papers and host genes."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from cdabench.arrays import Ints, restrict
from cdabench.importing.cleaning.draft import Circrna, Draft, Places, earliest
from cdabench.importing.diseases.spelling import export_key
from cdabench.importing.names.circrnas import KeyIndex, alias_keys
from cdabench.importing.names.identities import identify
from cdabench.importing.reading.listing import Mention
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.rules import Rules


def draft_from_matrix(matrix: Matrix, export: list[Mention], rules: Rules) -> Draft:
    """Join the rows, or columns, that have one name, unless ``keep_names``. Aliases stay apart."""
    used = np.setdiff1d(np.arange(matrix.shape[0]), list(matrix.skipped))
    all_columns = np.arange(matrix.shape[1])
    given = matrix.circrnas and [rules.standard_name(matrix.circrnas[row]) for row in used]
    rows, names = _distinct(given, len(used), rules.keep_names)
    columns, diseases = _distinct(matrix.diseases, matrix.shape[1], rules.keep_names)
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    pairs = restrict(matrix.links, used, all_columns)
    cells = np.unique(rows[pairs[:, 0]] * shape[1] + columns[pairs[:, 1]])
    links = np.column_stack(np.divmod(cells, shape[1]))
    repeated = {"row": len(rows) - shape[0], "column": len(columns) - shape[1]}
    joined = {f"{what} joined to one of the same name": n for what, n in repeated.items() if n}
    cleaning = {"rows": matrix.shape[0], "dropped": {**matrix.dropped, **joined}}
    if len(links) < len(pairs):
        cleaning["repeated_links"] = len(pairs) - len(links)
    keys = list(map(rules.disease_keys, diseases)) if diseases else None
    places = {
        "circrna": Places.of(rows, used, matrix.shape[0]),
        "disease": Places.of(columns, all_columns, matrix.shape[1]),
    }
    draft = Draft(shape, None, diseases, links, np.zeros_like(links), cleaning, keys, places=places)
    return _traced(draft, names, export, rules) if names else draft


def _distinct(names: list[str] | None, count: int, keep: bool) -> tuple[Ints, list[str] | None]:
    if names is None or keep:
        return np.arange(count), names
    labels: dict[str, str] = {}
    for name in names:
        labels[name.casefold()] = min(name, labels.get(name.casefold(), name))
    position = {key: index for index, key in enumerate(labels)}
    return np.array([position[name.casefold()] for name in names]), list(labels.values())


def _traced(draft: Draft, names: list[str], export: list[Mention], rules: Rules) -> Draft:
    """Find each row's reports by its exact name, else by alias, and date each link by them."""
    by_name = defaultdict(list)
    for record in export:
        by_name[record.circrna.casefold()].append(record)
    index = KeyIndex(alias_keys(record.circrna, record.aliases) for record in export)
    columns = [export_key(name) for name in draft.diseases or ()]
    of_row = defaultdict(list)
    for position, (row, column) in enumerate(draft.links.tolist() if export else ()):
        of_row[row].append((position, columns[column]))
    dates, firsts = draft.dates.copy(), []
    for row, name in enumerate(names):
        exact, related = by_name[name.casefold()], [export[i] for i in index.find(alias_keys(name))]
        reports = []
        for position, disease in of_row[row]:
            found = _about(exact, disease) or _about(related, disease)
            if found:
                reports.append(earliest(found))
                dates[position] = reports[-1].year, reports[-1].pmid
        firsts.append(earliest(reports or exact or [Mention(name)])._replace(circrna=name))
    resolved = rules.resolve([*firsts, *export])
    identities = identify(resolved.mentions)
    circrnas = [
        Circrna(first.circrna, identities.keys[identities.of[first.form]], first)
        for first in resolved.mentions[: len(firsts)]
    ]
    groups = defaultdict(list)
    for circrna in circrnas:
        groups[circrna.keys].append(circrna.label)
    unmerged = sorted(sorted(labels) for labels in groups.values() if len(labels) > 1)
    cleaning = draft.cleaning | {"unmerged_circrnas": unmerged, "doubts": resolved.doubts}
    return replace(draft, circrnas=circrnas, dates=dates, cleaning=cleaning)


def _about(records: list[Mention], disease: str) -> list[Mention]:
    return [record for record in records if export_key(record.disease) == disease]
