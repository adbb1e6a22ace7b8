"""Checking whether a side input gives the labels away."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from cdabench.arrays import Bools, incidence
from cdabench.data.dataset import Dataset

RESTATES_AUC = 0.9
_NOTES = {
    "semantics": "From MeSH, or screened against the links.",
    "names": "One paper's circRNAs share a name format, which random splits reward.",
    "host_genes": "Describes the circRNA alone, as first reported.",
    "sequences": "Describes the circRNA alone. Aliases share one.",
    "mirnas": "Measured by counting miRNAs that a circRNA and a disease share.",
    "lncrnas": "Measured by counting paths through a miRNA and a lncRNA.",
}


def check_inputs(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """Describe each side input.

    ``path_auc`` is how well paths alone, with no link, rank the links above unknown pairs.
    ``mean_links`` compares circRNAs with and without the input, as its presence can be a hint.
    """
    side, (height, width) = dataset.side, dataset.shape
    report: dict[str, dict[str, Any]] = {
        name: {"note": _NOTES.get(name, ""), "restates_labels": False} for name in side.available
    }
    for name, values in (("host_genes", side.host_genes), ("sequences", side.sequences)):
        if values is not None:
            report[name] |= _presence(dataset, values != "")
    if mirnas := side.mirnas:
        binding = incidence(mirnas.circrna_mirna, (height, mirnas.count))
        report["mirnas"] |= _presence(dataset, binding.sum(axis=1) > 0)
        to_disease = incidence(mirnas.mirna_disease, (mirnas.count, width))
        report["mirnas"] |= _paths(dataset, binding @ to_disease)
        if lncrnas := side.lncrnas:
            to_lncrna = incidence(lncrnas.mirna_lncrna, (mirnas.count, lncrnas.count))
            to_disease = incidence(lncrnas.lncrna_disease, (lncrnas.count, width))
            report["lncrnas"] |= _paths(dataset, binding @ (to_lncrna @ to_disease))
    return report


def _presence(dataset: Dataset, present: Bools) -> dict[str, Any]:
    degrees = np.bincount(dataset.links[:, 0], minlength=len(present))
    groups = {"with": degrees[present], "without": degrees[~present]}
    means = {name: float(each.mean()) if len(each) else None for name, each in groups.items()}
    return {"circrna_coverage": float(present.mean()), "mean_links": means}


def _paths(dataset: Dataset, paths: csr_array) -> dict[str, Any]:
    counts, linked = paths.toarray(), dataset.matrix()
    links, unknown = counts[linked], np.sort(counts[~linked])
    if not len(unknown):
        return {}
    lower, upper = np.searchsorted(unknown, links, "left"), np.searchsorted(unknown, links, "right")
    auc = float((lower + upper).mean() / 2 / len(unknown))
    return {
        "links_with_path": float(np.mean(links > 0)),
        "unknown_with_path": float(np.mean(unknown > 0)),
        "path_auc": auc,
        "restates_labels": auc >= RESTATES_AUC,
    }
