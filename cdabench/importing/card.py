"""The card of a dataset: what a reader should know before trusting a figure on it."""

import logging
from collections import Counter
from typing import Any

import numpy as np

from cdabench.arrays import Pairs
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.leak_checks import check_inputs
from cdabench.errors import DataError
from cdabench.files import PathLike
from cdabench.importing.compat import rules_of
from cdabench.importing.download import UnreachableError
from cdabench.importing.matching.correspondence import correspond
from cdabench.importing.registry import dataset_sources, load_dataset
from cdabench.importing.rules import EDITION

logger = logging.getLogger(__name__)


def describe_dataset(
    dataset: str | PathLike | Dataset,
    *,
    workspace: PathLike | None = None,
    overlap: bool = True,
    **read_options: Any,
) -> dict[str, Any]:
    """Return the card as JSON values. ``overlap`` loads, and so downloads, the other datasets."""
    data = load_dataset(dataset, workspace=workspace, **read_options)
    row_degrees, column_degrees = _degrees(data.links, data.shape)
    named = not data.synthetic and all(data.disease_keys)
    return {
        "name": data.name,
        "rna": data.rna,
        "synthetic": data.synthetic,
        **data.card,
        "fingerprint": data.fingerprint,
        "counts": data.counts,
        "one_link_share": float(np.mean(row_degrees == 1)),
        "empty_rows": int(np.sum(row_degrees == 0)),
        "empty_columns": int(np.sum(column_degrees == 0)),
        "papers": _papers(data),
        "mesh": _mesh_coverage(data) if named else None,
        "inputs": check_inputs(data),
        "overlap": _overlap(data, workspace) if overlap and named else {},
    }


def _degrees(links: Pairs, shape: tuple[int, int]) -> list[Any]:
    return [np.bincount(links[:, axis], minlength=shape[axis]) for axis in (0, 1)]


def _papers(data: Dataset) -> dict[str, Any]:
    sizes = Counter(() if data.pmids is None else data.pmids[data.pmids > 0].tolist())
    return {
        "count": len(sizes),
        "links_with_pmid": sizes.total(),
        "links_with_year": 0 if data.years is None else int(np.count_nonzero(data.years)),
        "largest_share": max(sizes.values()) / sizes.total() if sizes else None,
        "cutoff": data.cutoff,
    }


def _mesh_coverage(data: Dataset) -> dict[str, Any] | None:
    try:
        thesaurus = rules_of(data.origin.edition or EDITION)(data.name).thesaurus()
    except UnreachableError as error:
        logger.warning("MeSH coverage is left out. %s", error)
        return None
    matches = [thesaurus.match(name) for name in data.diseases]
    hows = np.array([match.how if match else "unmapped" for match in matches])
    links = Counter(hows[data.links[:, 1]].tolist())
    return {
        "link_coverage": 1 - links["unmapped"] / len(data.links),
        "links": dict(sorted(links.items())),
        "diseases": dict(sorted(Counter(hows.tolist()).items())),
        "broader": {
            name: match.heading
            for name, match in zip(data.diseases, matches, strict=True)
            if match and match.how == "model_labelled_broader"
        },
        "unmapped": data.diseases[hows == "unmapped"].tolist(),
    }


def _overlap(data: Dataset, workspace: PathLike | None) -> dict[str, dict[str, int]]:
    found = {}
    for name, source in dataset_sources(workspace).items():
        if name == data.name or source.rna != data.rna:
            continue
        try:
            other = load_dataset(name, workspace=workspace)
        except DataError as error:
            logger.warning("The overlap is incomplete: %s is left out. %s", name, error)
            if isinstance(error, UnreachableError):
                break  # Each further download would wait for the same timeout.
            continue
        if not other.synthetic and other.rna == data.rna:
            found[name] = correspond(data, other).shared()
    return found
