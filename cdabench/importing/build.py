"""Building a dataset from a manifest or from a user's file."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Floats
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import SIDES, InputTable
from cdabench.dataset.leak_checks import screen
from cdabench.dataset.side import SideInputs
from cdabench.errors import DataError
from cdabench.importing.annotation import rna_links
from cdabench.importing.card_text import tell
from cdabench.importing.cleaning import draft as inputs
from cdabench.importing.cleaning.draft import Draft, finish, own_inputs
from cdabench.importing.cleaning.matrix import draft_from_matrix
from cdabench.importing.cleaning.pairs import draft_from_pairs
from cdabench.importing.diseases.semantics import mesh_semantics
from cdabench.importing.download import UnreachableError, fetch_file
from cdabench.importing.limits import check_limit
from cdabench.importing.manifest import VERSION, Manifest
from cdabench.importing.reading import numbering
from cdabench.importing.reading.links import read_links
from cdabench.importing.reading.listing import Listing, Mention
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.reading.options import ReadOptions, companions, dealt
from cdabench.importing.rules import Rules

logger = logging.getLogger(__name__)
Files = Mapping[str, tuple[Path, ReadOptions]]
"""A dataset's files by their keys in a manifest, each with its options."""


def files_of(path: Path, read_options: Mapping[str, Any]) -> Files:
    """Gather a user's file, the files that its options name, and the options of each."""
    paths = {"dataset": path} | companions(read_options)
    options = dealt(read_options, paths)
    return {
        role.replace("dataset", "links"): (each, ReadOptions.parse(options[role]))
        for role, each in paths.items()
    }


def build_file(path: Path, read_options: Mapping[str, Any], edition: int = VERSION) -> Dataset:
    """Build from a user's file, and say what was taken from it."""
    files = files_of(path, read_options)
    draft, side, card = _build(files, Rules(path.name, edition))
    counts = "{} links of {} circRNAs and {} diseases".format(len(draft.links), *draft.shape)
    others = "".join(
        f"; {key.replace('_', ' ')} from {files[key][0].name}" for key in files if key != "links"
    )
    tell(path.name, f"{counts} ({card['took']}){others}", draft.cleaning)
    card["sources"] = {key: each.name for key, (each, _) in files.items()}
    return finish(path.stem + "@1" * (edition == 1), draft, side, card=card)


def build_manifest(manifest: Manifest, folder: Path) -> Dataset:
    """Build what a manifest describes. Its relative paths start at ``folder``."""
    files = {key: (fetch_file(file, folder), file.read) for key, file in manifest.files.items()}
    pinned = manifest.links.url is not None
    draft, side, card = _build(
        files, Rules(manifest.name, manifest.version, manifest.annotate, required=pinned)
    )
    if manifest.annotate:
        keys = list(map(inputs.first_keys, draft.circrnas or ()))
        mirnas, lncrnas = rna_links(keys, draft.diseases or ())
        side = replace(side, mirnas=mirnas, lncrnas=lncrnas)
    card |= manifest.model_dump(
        mode="json", include={"summary", "citation", "licence", "family", "notes"}
    )
    card["sources"] = {key: file.url or file.path for key, file in manifest.files.items()}
    dataset = finish(manifest.name, draft, side, cutoff=manifest.cutoff, card=card)
    if manifest.counts and manifest.counts != dataset.counts:
        # A workspace must still open where the tables are out of reach.
        message = f"{manifest.name} has {dataset.counts}, but its manifest says {manifest.counts}."
        if pinned:
            raise DataError(message)
        logger.warning("%s Results on the two are not comparable.", message)
    return dataset


def _build(files: Files, rules: Rules) -> tuple[Draft, SideInputs, dict[str, Any]]:
    path, options = files["links"]
    rules = replace(rules, genome=options.genome, keep_names=options.keep_names)
    table = read_links(path, options, strict=rules.edition > 1)
    names: dict[str, list[str]] = {
        s: numbering.read_names(*files[f"{s}_names"]) for s in SIDES if f"{s}_names" in files
    }
    if isinstance(table, Listing):
        table = numbering.named_pairs(table, names, options.first_index) if names else table
        draft = draft_from_pairs(table, rules)
    else:
        table = numbering.named_matrix(table, names)
        draft = draft_from_matrix(table, _export(files, rules), rules)
    check_limit("diseases", draft.shape[1], rules.file)
    check_limit("circRNA-disease pairs", draft.shape[0] * draft.shape[1], rules.file)
    draft = inputs.with_probes(draft, rules.probes)
    if "sequences" in files:
        draft = inputs.with_sequences(draft, files["sequences"][0])
    semantics: Floats | None
    if "similarity" in files:
        order = partial(_disease_order, table, names.get("disease"), options.first_index)
        semantics = inputs.supplied_similarity(*files["similarity"], draft, order)
        _screen(semantics, draft, files["similarity"][0].name, rules.edition)
    else:
        semantics = _mesh_if_reachable(draft, rules)
    card = {
        "took": table.took,
        "cleaning": draft.cleaning,
        "semantics": files["similarity"][0].name if "similarity" in files else "MeSH 2022",
        "annotated": rules.annotate,
        "edition": rules.edition,
    }
    return draft, replace(own_inputs(draft), semantics=semantics), card


def _screen(similarity: Floats, draft: Draft, name: str, edition: int) -> None:
    table = InputTable("disease", "similarity", similarity, np.ones(len(similarity), dtype=bool))
    found = screen(table, draft.links, draft.shape)
    if edition > 1:
        found.refuse_leak(name)
    elif found.evidence:  # What 0.1.0 stored must open.
        logger.warning("%s leaks test links: %s.", name, found.evidence)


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
    written = {number: each.disease for number, each in zip(numbers, table.records, strict=True)}
    return [written.get(number, str(number)) for number in range(start, start + count)]


def _export(files: Files, rules: Rules) -> list[Mention]:
    if "papers" not in files:
        return []
    path, options = files["papers"]
    listing = read_links(
        path, options.model_copy(update={"all_species": True}), strict=rules.edition > 1
    )
    if not isinstance(listing, Listing):
        raise DataError(f"The papers of {rules.file} must be a list of pairs, not a matrix.")
    return listing.records


def _mesh_if_reachable(draft: Draft, rules: Rules) -> Floats | None:
    """Without semantics a dataset has another fingerprint, so its results are never mixed up."""
    if draft.diseases is None:
        return None
    try:
        if (semantics := mesh_semantics(draft.diseases, rules.edition)) is not None:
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
