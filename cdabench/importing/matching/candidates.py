"""A user's list of circRNAs, or a disease, placed in a dataset."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import SideInputs
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.card_text import tell
from cdabench.importing.cleaning.draft import Circrna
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
from cdabench.importing.matching.list_checks import (
    check_anything_is_known,
    check_lines,
    check_species,
    only_human,
)
from cdabench.importing.matching.list_twins import TwinFinder
from cdabench.importing.names.circrnas import circbase_id, is_identity
from cdabench.importing.names.list_resolver import ListResolution, resolve_list
from cdabench.importing.reading.cells import Locus, clean
from cdabench.importing.reading.lab_list import read_circrnas
from cdabench.importing.reading.listing import Typed
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.rna_kinds import of_one_kind
from cdabench.validation import resolve_name

logger = logging.getLogger(__name__)
_SHOWN = 5


class Listed(NamedTuple):
    """A circRNA of a user's list: its rows there, and what the resolver made of them.

    Attributes:
        position: the list's genome and the position on it, with a 0-based start. An id that has
            no position on that genome, or whose list has no genome, is given on hg19.
        notes: the known circRNAs on the other strand or one base away, each as a clause.
    """

    typed: list[Typed]
    position: str
    host_gene: str
    notes: tuple[str, ...] = ()


def with_circrnas(
    dataset: Dataset, file: PathLike, **read_options: Any
) -> tuple[Dataset, dict[int, Listed]]:
    """Return the dataset with the file's unseen circRNAs appended, and all it lists by their rows.

    These are in the file's order. Appended rows come last, sorted by name, and have no links. A
    circRNA that the dataset has keeps the dataset's own side inputs. An appended row is a twin of
    each of the dataset's rows that it may be.
    """
    if not all(row_keys(dataset)):
        raise InputError(f"{dataset.name} has no circRNA names, so a list cannot be matched to it.")
    path, options = Path(file).expanduser(), ReadOptions.parse(read_options)
    rules = rules_for(dataset, path.name, options.genome)
    rules = replace(rules, keep_names=options.keep_names)
    finder = Finder(dataset.circrnas, row_keys(dataset))
    listing, rules = of_one_kind(read_circrnas(path, options), rules, dataset.rna)
    check_lines(listing, path.name)
    if not options.all_species:
        listing = only_human(listing, lambda name: finder.labelled(name) is not None, path.name)
    found = resolve_list(listing, *rules.tables, options.genome, path.name)
    check_species(listing, found, path.name, allowed=options.all_species)
    found.positions.check(may_refuse=not options.all_species)
    draft = draft_from_pairs(listing, rules, found.resolved)
    loci = {at: locus for at, locus in zip(draft.record_rows, found.loci, strict=True) if locus}
    written = draft.circrnas or []
    listed = [_without_own_keys(circrna, found) for circrna in written]
    # The lab's own numbers match those in its own links, and never those of a published dataset.
    rows = _rows_in(dataset, finder, listed if dataset.card.get("citation") else written)
    if not (options.keep_names or dataset.synthetic):
        check_anything_is_known(listing, found, rows, path.name)
    unseen = [at for at, row in enumerate(rows) if row < 0]
    unseen.sort(key=lambda at: listed[at].label.casefold())
    for row, at in enumerate(unseen, dataset.shape[0]):
        rows[at] = row
    counts = (
        f"{len(set(rows))} circRNAs ({listing.took}), {len(unseen)} of them new to {dataset.name}"
    )
    tell(path.name, counts, draft.cleaning, dataset.kind)
    twin_finder = TwinFinder(dataset, found)
    twins = [] if dataset.twins is None else dataset.twins.tolist()
    notes = {}
    for at in unseen:
        others, notes[at] = twin_finder.find(listed[at], loci.get(at))
        twins += [[other, rows[at]] for other in others]
    _tell_notes(path.name, [f"{listed[at].label}: {x}" for at in unseen for x in notes[at]])
    extended = grown(dataset, [listed[at] for at in unseen])
    extended = replace(extended, twins=np.array(twins) if twins else None)
    keys, entries = row_keys(extended), dict[int, Listed]()
    for typed, at in zip(listing.typed, draft.record_rows, strict=True):
        if (row := rows[at]) not in entries:
            first = listed[at].first
            position = _position(found, loci.get(at), first.identity, circbase_id(keys[row]))
            entries[row] = Listed([], position, first.host_gene, tuple(notes.get(at, ())))
        entries[row].typed.append(typed)
    return extended, entries


def _without_own_keys(circrna: Circrna, found: ListResolution) -> Circrna:
    keys = tuple(key for key in circrna.keys if key not in found.own_keys)
    return circrna._replace(keys=keys or (circrna.first.identity,))


def _rows_in(dataset: Dataset, finder: Finder, listed: Sequence[Circrna]) -> list[int]:
    """Return each circRNA's row, or -1. A row that several junctions fit only by name gets none."""
    keys = row_keys(dataset)
    rows = [next(iter(finder.find_mention(circrna.first, circrna.keys)), -1) for circrna in listed]
    identities = [circrna.first.identity for circrna in listed]
    junctions = {pair for pair in zip(rows, identities, strict=True) if is_identity(pair[1])}
    claims = Counter(row for row, _ in junctions)
    return [
        row if row < 0 or claims[row] < 2 or identity in keys[row] else -1
        for row, identity in zip(rows, identities, strict=True)
    ]


def _position(found: ListResolution, locus: Locus | None, *identities: str) -> str:
    if locus:
        return f"{found.positions.genome or 'unknown genome'} {locus}"
    return next(filter(None, map(found.positions.position, identities)), "")


def _tell_notes(file: str, notes: list[str]) -> None:
    if notes:
        more = f"; and {len(notes) - _SHOWN} more" if len(notes) > _SHOWN else ""
        shown = "; ".join(notes[:_SHOWN])
        logger.warning("%s: some new junctions may be known ones. %s%s.", file, shown, more)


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
