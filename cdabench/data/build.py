"""Building a dataset from a manifest or from a user's file."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cdabench.arrays import Floats
from cdabench.data.annotation import Probes, load_probes, rna_links
from cdabench.data.cleaning import inputs
from cdabench.data.cleaning.draft import Draft, finish, own_inputs
from cdabench.data.cleaning.matrix import draft_from_matrix
from cdabench.data.cleaning.pairs import draft_from_pairs
from cdabench.data.dataset import Dataset
from cdabench.data.download import UnreachableError, fetch_file
from cdabench.data.limits import check_limit
from cdabench.data.manifest import Manifest
from cdabench.data.mesh.semantics import mesh_semantics
from cdabench.data.reading.links import read_links
from cdabench.data.reading.listing import Listing, Mention
from cdabench.data.reading.matrix import Matrix
from cdabench.data.reading.options import ReadOptions
from cdabench.errors import DataError

logger = logging.getLogger(__name__)


def build_file(path: Path, read_options: Mapping[str, Any]) -> Dataset:
    """Build from a user's file. Its rows and links never depend on a download."""
    options, similarity = split_options(read_options)
    table = read_links(path, options)
    draft = _draft(table, [], {}, options, path.name)
    _tell(path.name, draft.cleaning)
    if similarity is None:
        semantics, origin = _mesh_if_reachable(draft, path.name), "MeSH 2022"
    else:
        matrix = table if isinstance(table, Matrix) else None
        semantics = inputs.supplied_similarity(similarity, ReadOptions(), draft, matrix)
        origin = similarity.name
    card = {"sources": {"links": path.name}, "cleaning": draft.cleaning, "semantics": origin}
    return finish(path.stem, draft, replace(own_inputs(draft), semantics=semantics), card=card)


def build_manifest(manifest: Manifest, folder: Path) -> Dataset:
    """Build what a manifest describes. Its relative paths start at ``folder``."""
    paths = {key: fetch_file(file, folder) for key, file in manifest.files.items()}
    table = read_links(paths["links"], manifest.links.read)
    probes = load_probes() if manifest.annotate else Probes({}, {})
    draft = _draft(table, _export(manifest, paths), probes.ids, manifest.links.read, manifest.name)
    draft = inputs.with_probes(draft, probes)
    if manifest.sequences:
        draft = inputs.with_sequences(draft, paths["sequences"])
    side, origin = own_inputs(draft), "MeSH 2022"
    semantics: Floats | None
    if manifest.similarity:
        matrix = table if isinstance(table, Matrix) else None
        path, origin = paths["similarity"], paths["similarity"].name
        semantics = inputs.supplied_similarity(path, manifest.similarity.read, draft, matrix)
    elif manifest.links.url is None:
        semantics = _mesh_if_reachable(draft, manifest.name)
    else:
        semantics = mesh_semantics(draft.diseases or ())
    if manifest.annotate:
        keys = [inputs.first_keys(each, probes) for each in draft.circrnas or ()]
        mirnas, lncrnas = rna_links(keys, draft.diseases or ())
        side = replace(side, mirnas=mirnas, lncrnas=lncrnas)
    described = {"summary", "citation", "licence", "family", "notes"}
    card = manifest.model_dump(mode="json", include=described) | {
        "sources": {key: file.url or file.path for key, file in manifest.files.items()},
        "cleaning": draft.cleaning,
        "semantics": origin,
        "annotated": manifest.annotate,
    }
    side = replace(side, semantics=semantics)
    dataset = finish(manifest.name, draft, side, cutoff=manifest.cutoff, card=card)
    if manifest.counts and manifest.counts != dataset.counts:
        # A workspace must still open after a release that cleans names differently.
        message = f"{manifest.name} has {dataset.counts}, but its manifest says {manifest.counts}."
        if manifest.links.url is not None:
            raise DataError(message)
        logger.warning("%s Results on the two are not comparable.", message)
    return dataset


def split_options(read_options: Mapping[str, Any]) -> tuple[ReadOptions, Path | None]:
    """Separate the similarity file from the options for the file of links."""
    given = dict(read_options)
    similarity = given.pop("similarity", None)
    return ReadOptions.parse(given), Path(similarity).expanduser() if similarity else None


def _export(manifest: Manifest, paths: Mapping[str, Path]) -> list[Mention]:
    if manifest.papers is None:
        return []
    options = manifest.papers.read.model_copy(update={"all_species": True})
    listing = read_links(paths["papers"], options)
    if not isinstance(listing, Listing):
        raise DataError(f"The papers of {manifest.name} must be a list of pairs, not a matrix.")
    return listing.records


def _draft(
    table: Listing | Matrix,
    export: list[Mention],
    probes: Mapping[str, str],
    options: ReadOptions,
    name: str,
) -> Draft:
    if isinstance(table, Listing):
        draft = draft_from_pairs(table, probes, options.keep_names)
    else:
        draft = draft_from_matrix(table, export, probes, options.keep_names)
    check_limit("diseases", draft.shape[1], name)
    check_limit("circRNA-disease pairs", draft.shape[0] * draft.shape[1], name)
    return draft


def _mesh_if_reachable(draft: Draft, name: str) -> Floats | None:
    """Without semantics a dataset has another fingerprint, so its results are never mixed up."""
    if draft.diseases is None:
        return None
    try:
        if (semantics := mesh_semantics(draft.diseases)) is not None:
            return semantics
        cause = "MeSH knows fewer than two of its diseases; --similarity can supply them."
    except UnreachableError as error:
        cause = str(error)
    logger.warning(
        "Disease semantics are unavailable for %s, so models that need them are skipped. %s",
        name,
        cause,
    )
    return None


def _tell(name: str, cleaning: Mapping[str, Any]) -> None:
    done = [f"dropped {count} rows ({why})" for why, count in cleaning["dropped"].items()]
    for key, what in (("merged_circrnas", "circRNAs"), ("merged_diseases", "diseases")):
        if groups := cleaning.get(key):
            done.append(f"merged the names of {len(groups)} {what}")
    if done:
        level = logging.WARNING if cleaning["dropped"] else logging.INFO
        logger.log(
            level, "%s: %s. `cdabench datasets show` has the details.", name, ", ".join(done)
        )
    for what, count in cleaning.get("unreadable", {}).items():
        logger.warning("%s: %d cells of the %s column hold no valid %s.", name, count, what, what)
