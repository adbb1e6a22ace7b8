"""A user's list of circRNAs, or a disease, placed in a dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import SideInputs
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.card_text import tell
from cdabench.importing.cleaning.pairs import draft_from_pairs
from cdabench.importing.diseases.semantics import mesh_semantics
from cdabench.importing.diseases.spelling import meanings
from cdabench.importing.matching.correspondence import (
    Finder,
    column_keys,
    find_disease,
    matching_diseases,
    row_keys,
    rules_for,
)
from cdabench.importing.matching.extension import grown
from cdabench.importing.names.circrnas import circbase_id
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.links import read_circrnas
from cdabench.importing.reading.listing import Typed
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.rna_kinds import of_one_kind
from cdabench.validation import resolve_name


class Listed(NamedTuple):
    """A circRNA of a user's list: its rows there, and what the resolver made of them."""

    typed: list[Typed]
    position: str
    host_gene: str


def with_circrnas(
    dataset: Dataset, file: PathLike, **read_options: Any
) -> tuple[Dataset, dict[int, Listed]]:
    """Return the dataset with the file's unseen circRNAs appended, and all it lists by their rows.

    These are in the file's order. Appended rows come last, sorted by name, and have no links. A
    circRNA that the dataset has keeps the dataset's own side inputs.
    """
    if not all(row_keys(dataset)):
        raise InputError(f"{dataset.name} has no circRNA names, so a list cannot be matched to it.")
    path, options = Path(file).expanduser(), ReadOptions.parse(read_options)
    rules = rules_for(dataset, path.name, options.genome)
    rules = replace(rules, keep_names=options.keep_names)
    listing, rules = of_one_kind(read_circrnas(path, options), rules, dataset.rna)
    draft = draft_from_pairs(listing, rules)
    listed, finder = draft.circrnas or [], Finder(dataset.circrnas, row_keys(dataset))
    rows = [next(iter(finder.find_mention(circrna.first, circrna.keys)), -1) for circrna in listed]
    unseen = [at for at, row in enumerate(rows) if row < 0]
    unseen.sort(key=lambda at: listed[at].label.casefold())
    for row, at in enumerate(unseen, dataset.shape[0]):
        rows[at] = row
    counts = (
        f"{len(set(rows))} circRNAs ({listing.took}), {len(unseen)} of them new to {dataset.name}"
    )
    tell(path.name, counts, draft.cleaning, dataset.kind)
    extended, known = grown(dataset, [listed[at] for at in unseen]), rules.tables[0]
    keys, found = row_keys(extended), dict[int, Listed]()
    for typed, at in zip(listing.typed, draft.record_rows, strict=True):
        if (row := rows[at]) not in found:
            first = listed[at].first
            position = known.position(first.identity) or known.position(circbase_id(keys[row]))
            found[row] = Listed([], position, first.host_gene)
        found[row].typed.append(typed)
    return extended, found


def with_disease(dataset: Dataset, name: str) -> tuple[Dataset, int]:
    """Return the column of a disease. One that only MeSH knows is appended, without links."""
    name, rules = clean(name), rules_for(dataset, repr(name))
    if matching_diseases(dataset, name) or rules.mesh is None:
        return dataset, find_disease(dataset, name)
    if not rules.mesh.match(name):
        names = {term.casefold(): term for term in (*rules.mesh.terms.values(), *dataset.diseases)}
        hint = f"Neither {dataset.name} nor MeSH has a disease of that name."
        name = resolve_name(name, list(names.values()), "disease", hint)
    extended, column = grown(dataset, [], meanings(name) or [name]), dataset.shape[1]
    side, keys = extended.side, (*column_keys(dataset), rules.disease_keys(name))
    by_mesh = None if side.semantics is None else mesh_semantics(extended.diseases, rules.mesh)
    if side.semantics is not None and by_mesh is not None:
        by_mesh[:column, :column] = side.semantics[:column, :column]
        side = SideInputs.of(
            side.updated(SideInputs(semantics=by_mesh)).stored, side.shape, side.verified
        )
    return replace(extended, side=side, disease_keys=keys), column
