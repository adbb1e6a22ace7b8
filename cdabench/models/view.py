"""The training view: all that a model may see of a fold."""

from __future__ import annotations

import os
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import (
    Bools,
    Floats,
    Pairs,
    Texts,
    incidence,
    lock_arrays,
    read_only,
    sort_pairs,
)
from cdabench.dataset.inputs import LncrnaLinks, MirnaLinks, Names
from cdabench.dataset.side import SideInputs
from cdabench.errors import ModelError
from cdabench.models.axis import Axis
from cdabench.models.journal import Explainer, Journal

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class TrainingView:
    """Training links and declared side inputs, read-only, with rows and columns shuffled.

    Nothing reachable from a view holds a test link.

    Attributes:
        shape: the numbers of circRNAs and diseases.
        positives: the training links, as labelled examples. Build a graph from ``links``.
        negatives: unknown pairs, sampled for models that need labelled negatives. There are as
            many as links, unless the split asks for another ratio.
        validation_pairs, validation_labels: held-out links (True) and unknown pairs (False), which
            must not be fitted. They are empty under most protocols: see :meth:`for_selection`.
        side: the side inputs that the model declares and the dataset has. ``side[name]`` is
            any of them as a table.
        device: where a torch model should compute: ``auto``, ``cpu`` or ``cuda``.
    """

    shape: tuple[int, int]
    positives: Pairs
    negatives: Pairs
    validation_pairs: Pairs
    validation_labels: Bools
    side: SideInputs = field(default_factory=SideInputs)
    device: str = "cpu"
    _journal: Journal = field(default_factory=Journal)
    _selection: TrainingView | None = None
    # The audit alone sets these, to leak links into the similarities or the graph on purpose.
    _profile_pairs: Pairs | None = None
    _graph_pairs: Pairs | None = None

    def __post_init__(self) -> None:
        lock_arrays(self)

    def __repr__(self) -> str:
        return f"<TrainingView {self.shape[0]} x {self.shape[1]}, {len(self.positives)} links>"

    @cached_property
    def links(self) -> Floats:
        """The training links as a dense 0/1 circRNA x disease matrix."""
        matrix = np.zeros(self.shape)
        matrix[tuple(self._graph().T)] = 1
        return read_only(matrix)

    def sparse_links(self) -> csr_array:
        """Return the training links as a new sparse matrix."""
        return incidence(self._graph(), self.shape)

    @cached_property
    def circrnas(self) -> Axis:
        """The rows: their degrees, groups and similarities."""
        return Axis("circrna", self.sparse_links(), self._profiles(), self.side.semantics)

    @property
    def rnas(self) -> Axis:
        """The same as ``circrnas``, for a model of another kind of RNA."""
        return self.circrnas

    @cached_property
    def diseases(self) -> Axis:
        """The columns: their degrees and similarities."""
        links = self.sparse_links().T.tocsr()
        profiles = self._profiles().T.tocsr()
        return Axis("disease", links, profiles, self.side.semantics)

    @property
    def semantics(self) -> Floats:
        """The ``semantics`` input: a disease x disease similarity that ignores the links."""
        return _declared("semantics", self.side.semantics)

    @property
    def names(self) -> Names:
        """The ``names`` input."""
        return _declared("names", self.side.names)

    @property
    def host_genes(self) -> Texts:
        """The ``host_genes`` input: a gene symbol per circRNA, empty where unknown."""
        return _declared("host_genes", self.side.host_genes)

    @property
    def sequences(self) -> Texts:
        """The ``sequences`` input: A, C, G and T for each circRNA, empty where unknown."""
        return _declared("sequences", self.side.sequences)

    @property
    def mirnas(self) -> MirnaLinks:
        """The ``mirnas`` input."""
        return _declared("mirnas", self.side.mirnas)

    @property
    def lncrnas(self) -> LncrnaLinks:
        """The ``lncrnas`` input."""
        return _declared("lncrnas", self.side.lncrnas)

    def for_selection(self) -> TrainingView:
        """Return the view with the validation pairs held back, for choosing epochs and settings.

        Choose on that view, then fit this one. Under ``5fold``, ``10fold`` and ``loocv`` it is this
        very view, so one fit is enough. So it is where no links are set aside for validation, as in
        ``predict``, and its validation pairs are then empty.
        """
        if self._selection is None:
            return self
        return replace(
            self._selection,
            side=self.side,
            device=self.device,
            _journal=self._journal,
            _profile_pairs=self._profile_pairs,
            _graph_pairs=self._graph_pairs,
        )

    def log(self, step: int, **numbers: Any) -> None:
        """Add a point to each named training curve, as in ``view.log(epoch, loss=0.3)``."""
        for name, number in numbers.items():
            self._journal.log(step, name, number)

    def keep(self, name: str, array: Any, axes: Sequence[str | None] | None = None) -> None:
        """Store an array or tensor with the fold. ``cdabench.load_kept`` gives it back.

        An axis as long as the circRNAs, or the diseases, is put in the dataset's order. ``axes``
        says so outright, as in ``("circrna", None)``.
        """
        self._journal.keep(name, array, axes, self.shape)

    def explain(self, reasons: Explainer) -> None:
        """Offer the reasons for the scores: ``reasons(row, column)`` returns ``Reason`` objects.

        It is called after ``score`` returns, and only for the pairs that ``predict`` lists.
        """
        self._journal.explainer = reasons

    def to_dgl(self) -> Any:
        """Return the training links and side links as a DGL heterograph, if DGL is installed."""
        return _heterograph(self)

    def _graph(self) -> Pairs:
        return self.positives if self._graph_pairs is None else self._graph_pairs

    def _profiles(self) -> csr_array:
        pairs = self.positives if self._profile_pairs is None else self._profile_pairs
        return incidence(pairs, self.shape)


def with_validation_fitted(view: TrainingView) -> TrainingView:
    """Return the view whose training pairs include this one's validation pairs."""
    pairs = view.validation_pairs
    labels = view.validation_labels
    if not len(labels):
        return view
    return replace(
        view,
        positives=sort_pairs(np.concatenate([view.positives, pairs[labels]])),
        negatives=sort_pairs(np.concatenate([view.negatives, pairs[~labels]])),
        validation_pairs=np.empty_like(pairs[:0]),
        validation_labels=np.empty_like(labels[:0]),
        _selection=view,
    )


def _declared[T](name: str, value: T | None) -> T:
    if value is None:
        raise ModelError(
            f"The view has no {name}. Add {name!r} to the model's `inputs`, or list it in "
            f"`optional_inputs` and check that `view.side.{name}` is not None."
        )
    return value


def dgl_unavailable() -> str | None:
    """Say how to install DGL if it is missing, or return ``None``. Imports nothing."""
    if find_spec("dgl"):
        return None
    return (
        "DGL is not installed. It has no wheel for this Python, but its last one for 3.11 works. "
        "Run: pip install --no-deps --python-version 3.11 --target "
        f'"{sysconfig.get_path("purelib")}" dgl==1.1.3'
    )


def import_dgl() -> ModuleType:
    """Import DGL with torch as its backend, or raise ``ModelError`` with the install command."""
    if reason := dgl_unavailable():
        raise ModelError(reason)
    # Without this, DGL prints a notice and writes a configuration file in the home folder.
    os.environ["DGLBACKEND"] = "pytorch"
    return import_module("dgl")


def _heterograph(view: TrainingView) -> Any:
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
