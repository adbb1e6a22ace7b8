"""DGL for plugin authors: the training view as a heterograph. It needs the ``dgl`` extra."""

from __future__ import annotations

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import Pairs
from cdabench.errors import ModelError

if TYPE_CHECKING:
    from cdabench.models.view import TrainingView


def dgl_unavailable() -> str | None:
    """Say how to install DGL if it is missing, or return ``None``. Imports nothing."""
    if find_spec("dgl"):
        return None
    return (
        'DGL is not installed. Run `pip install ".[dgl]"` in a clone of cdabench '
        "(Python 3.11 only, on Linux or macOS)."
    )


def import_dgl() -> ModuleType:
    """Import DGL with torch as its backend, or raise ``ModelError`` with the install command."""
    if reason := dgl_unavailable():
        raise ModelError(reason)
    # Without this, DGL prints a notice and writes a configuration file in the home folder.
    os.environ["DGLBACKEND"] = "pytorch"
    return import_module("dgl")


def heterograph(view: TrainingView) -> Any:
    """Return the training links, and the side links that the view has, as a graph on the CPU.

    The node types are ``circrna`` and ``disease``, with ``mirna`` and ``lncrna`` where the model
    declares them. Nodes are numbered as in the view, those without links included. Each link is
    an edge in both directions, of types named like ``circrna-disease`` and ``disease-circrna``.
    """
    dgl = import_dgl()
    import torch

    counts = {"circrna": view.shape[0], "disease": view.shape[1]}
    links: dict[tuple[str, str], Pairs] = {
        ("circrna", "disease"): np.column_stack(view.sparse_links().nonzero())
    }
    if mirnas := view.side.mirnas:
        counts["mirna"] = mirnas.count
        links["circrna", "mirna"] = mirnas.circrna_mirna
        links["mirna", "disease"] = mirnas.mirna_disease
    if lncrnas := view.side.lncrnas:
        counts["lncrna"] = lncrnas.count
        links["lncrna", "disease"] = lncrnas.lncrna_disease
        if mirnas:
            links["mirna", "lncrna"] = lncrnas.mirna_lncrna
    edges = {}
    for (left, right), pairs in links.items():
        first, second = (torch.tensor(column.copy(), dtype=torch.int64) for column in pairs.T)
        edges[left, f"{left}-{right}", right] = first, second
        edges[right, f"{right}-{left}", left] = second, first
    return dgl.heterograph(edges, num_nodes_dict=counts)
