"""Building a dataset from a manifest or from a user's file."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from cdabench.arrays import Floats
from cdabench.dataset.dataset import Dataset, Origin
from cdabench.dataset.inputs import SIDES
from cdabench.dataset.leak_checks import screen
from cdabench.dataset.side import InputSource, SideInputs
from cdabench.errors import DataError
from cdabench.importing.annotation import rna_links
from cdabench.importing.card_text import tell
from cdabench.importing.cleaning.draft import Circrna, finish, own_inputs, with_sequences
from cdabench.importing.cleaning.layouts import layout_notes
from cdabench.importing.cleaning.matrix import draft_from_matrix
from cdabench.importing.cleaning.pairs import draft_from_pairs, in_order_of
from cdabench.importing.compat import rules_of, with_edition
from cdabench.importing.diseases.ontology import read_terms
from cdabench.importing.diseases.semantics import (
    Lineage,
    mesh_semantics,
    related_diseases,
    wang_similarity,
)
from cdabench.importing.download import UnreachableError, fetch_file
from cdabench.importing.limits import check_limit
from cdabench.importing.manifest import Manifest
from cdabench.importing.names.identities import first_keys
from cdabench.importing.reading import numbering
from cdabench.importing.reading.listing import Listing, Mention
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.reading.options import FileToRead
from cdabench.importing.rna_kinds import of_one_kind
from cdabench.importing.rules import EDITION, Rules
from cdabench.importing.supply import load_input
from cdabench.protocols.splitters import FIRST_PMID_CUTOFF

logger = logging.getLogger(__name__)
MESH = "MeSH 2022"
Files = Mapping[str, FileToRead]
"""A dataset's files by their keys in a manifest, each with its options."""


def build_file(files: Files, edition: int = EDITION, before: int | None = None) -> Dataset:
    """Build from a user's file, and say what was taken from it."""
    path = files["links"].path
    dataset = _build(
        with_edition(path.stem, edition), files, rules_of(edition)(path.name, before=before)
    )
    rows, columns = dataset.shape
    taken = f"{len(dataset.links)} links of {rows} {dataset.kind.plural} and {columns} diseases"
    taken += f" ({dataset.card['took']})"
    for key, file in files.items():
        if key != "links":
            what = key.replace("circrna", dataset.kind.label).replace("_", " ")
            taken += f"; {what} from {file.path.name}"
    tell(path.name, taken, dataset.card["cleaning"], dataset.kind)
    for note in dataset.card.get("notes", ()):
        logger.info("%s: %s", path.name, note)
    sources = {key: file.path.name for key, file in files.items()}
    return replace(dataset, card={**dataset.card, "sources": sources})


def build_manifest(
    manifest: Manifest, folder: Path, edition: int = EDITION, before: int | None = None
) -> Dataset:
    """Build what a manifest describes. Its relative paths start at ``folder``."""
    files = {
        key: FileToRead(fetch_file(file, folder), file.read) for key, file in manifest.files.items()
    }
    pinned = manifest.links.url is not None
    rules = rules_of(edition)(manifest.name, manifest.annotate, required=pinned, before=before)
    dataset = _build(manifest.name, files, rules)
    if not before and manifest.counts and manifest.counts != dataset.counts:
        # A workspace must still open where the tables are out of reach.
        message = f"{manifest.name} has {dataset.counts}, but its manifest says {manifest.counts}."
        if pinned:
            raise DataError(message)
        logger.warning("%s Results on the two are not comparable.", message)
    shown = {"summary", "citation", "licence", "family", "caveat", "notes"}
    card = {**dataset.card, **manifest.model_dump(mode="json", include=shown)}
    card["sources"] = {key: file.url or file.path for key, file in manifest.files.items()}
    origin = replace(dataset.origin, family=manifest.family, caveat=manifest.caveat)
    return replace(dataset, cutoff=manifest.cutoff, card=card, origin=origin)


def _build(name: str, files: Files, rules: Rules) -> Dataset:
    path, options = files["links"]
    rules = replace(rules, genome=options.genome, keep_names=options.keep_names)
    names, lineages = _names(files, rules)
    table = _named(rules.read_links(path, options), names, options.first_index, rules)
    if rules.edition == EDITION:
        table, rules = of_one_kind(table, rules, options.rna)  # type: ignore[type-var]
    elif options.rna:
        raise DataError(f"--rna has no effect on {name}: earlier releases knew only circRNAs.")
    if isinstance(table, Listing):
        draft = in_order_of(draft_from_pairs(table, rules), table, names)
    else:
        draft = draft_from_matrix(table, _export(files, rules), rules)
    check_limit("diseases", draft.shape[1], rules.file)
    check_limit("circRNA-disease pairs", draft.shape[0] * draft.shape[1], rules.file)
    circrnas = [Circrna(*rules.complete(*row)) for row in draft.circrnas or ()]
    draft = replace(draft, circrnas=circrnas or None)
    if "sequences" in files:
        draft = with_sequences(draft, files["sequences"].path)
    side = own_inputs(draft)
    if rules.annotate:
        keys = [first_keys(circrna.first) for circrna in circrnas]
        side = side.updated(rna_links(keys, draft.diseases or ()))
    catalogues = (
        rules.catalogues([[circrna.first.identity] for circrna in circrnas]) if circrnas else None
    )
    side = side.updated(SideInputs(catalogues=catalogues).as_verified())
    similarity = files.get("similarity")
    card = {
        "took": table.took,
        "cleaning": draft.cleaning,
        "semantics": source.path.name if (source := similarity or files.get("ontology")) else MESH,
        "annotated": rules.annotate,
        "edition": rules.edition,
    }
    if notes := layout_notes(table, draft, rules):
        card["notes"] = notes
    origin = Origin(
        edition=rules.edition,
        unordered=tuple(side for side in SIDES if side not in draft.places),
        file_shape=(draft.place(0).total, draft.place(1).total),
        annotated=rules.annotate,
        trusted=rules.trusts_inputs,
    )
    dataset = rules.with_relatives(finish(name, draft, side, rules.kind, card=card, origin=origin))
    semantics = SideInputs()
    if similarity:
        given = InputSource("semantics", similarity.path, similarity.options.model_dump())
        order = partial(_disease_order, table, names.get("disease"), options.first_index)
        supplied = load_input(given, dataset, order)
        rules.on_leak(screen(supplied, dataset.links, dataset.shape), similarity.path.name)
        semantics = SideInputs(semantics=supplied.values)
    elif lineages:
        own = [lineages[disease] for disease in dataset.diseases]
        dataset = replace(dataset, related_diseases=related_diseases(own))
        semantics = SideInputs(semantics=wang_similarity(own))
    elif draft.diseases:
        semantics = SideInputs(semantics=_mesh_if_reachable(dataset, rules)).as_verified()
    return replace(dataset, side=dataset.side.updated(semantics))


def _names(files: Files, rules: Rules) -> tuple[dict[str, list[str]], dict[str, Lineage]]:
    """Read each side's file of names. An ontology turns ids into names, and gives lineages."""
    names: dict[str, list[str]] = {
        side: numbering.read_names(*files[f"{side}_names"], are_ids="ontology" in files)
        for side in SIDES
        if f"{side}_names" in files
    }
    if "ontology" not in files:
        return names, {}
    if "disease" not in names:
        raise DataError(f"The ontology of {rules.file} needs its ids in disease_names.")
    names["disease"], lineages = read_terms(files["ontology"].path, names["disease"])
    return names, lineages


def _named(
    table: Listing | Matrix, names: Mapping[str, list[str]], first: int | None, rules: Rules
) -> Listing | Matrix:
    """Put in the names from their own files. With ``keep_names``, index pairs are a matrix."""
    if isinstance(table, Matrix):
        return numbering.named_matrix(table, names)
    table = replace(table, records=_early(table.records, rules))
    stays_whole = rules.keep_names and rules.edition == EDITION
    if stays_whole and (matrix := numbering.as_matrix(table, names, first)):
        return matrix
    return numbering.named_pairs(table, names, first)


def _disease_order(
    table: Listing | Matrix, names: list[str] | None, first: int | None, count: int
) -> list[str] | None:
    """Name the rows of a similarity that has no names."""
    if isinstance(table, Matrix):
        return None
    if names and len(names) != count:
        raise DataError(
            f"The similarity compares {count} diseases, but there are {len(names)} names."
        )
    if names:
        return names
    if (numbers := numbering.indices(table, "disease")) is None:
        raise DataError(
            "The similarity has no disease names, and a list of pairs has no order of diseases "
            "to go by. Put the names in its first row or column."
        )
    start = numbering.first_index(table, {"disease": count}, first)
    written = {
        number: record.disease for number, record in zip(numbers, table.records, strict=True)
    }
    return [written.get(number, str(number)) for number in range(start, start + count)]


def _export(files: Files, rules: Rules) -> list[Mention]:
    if "papers" not in files:
        return []
    path, options = files["papers"]
    listing = rules.read_links(path, options.model_copy(update={"all_species": True}))
    if not isinstance(listing, Listing):
        raise DataError(f"The papers of {rules.file} must be a list of pairs, not a matrix.")
    return _early(listing.records, rules)


def _early(records: list[Mention], rules: Rules) -> list[Mention]:
    """Drop the later and the undated reports before any name is merged, if the rules ask for it."""
    if rules.before is None:
        return records
    by_year = rules.before < FIRST_PMID_CUTOFF
    return [x for x in records if 0 < (x.year if by_year else x.pmid) < rules.before]


def _mesh_if_reachable(dataset: Dataset, rules: Rules) -> Floats | None:
    """Without semantics a dataset has another fingerprint, so its results are never mixed up."""
    try:
        if (semantics := mesh_semantics(dataset.diseases, rules.thesaurus())) is not None:
            return semantics
        cause = "MeSH knows fewer than two of its diseases; --similarity can supply them."
    except UnreachableError as error:
        if rules.required:
            raise
        cause = str(error)
    logger.warning(
        "Disease semantics are unavailable for %s, so models that need them are skipped. %s",
        rules.file,
        cause,
    )
    return None
