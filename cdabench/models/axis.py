"""One side of a training view: the circRNAs or the diseases, and their similarities."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import numpy as np

from cdabench import similarity
from cdabench.arrays import Floats, Ints, lock_arrays, read_only
from cdabench.errors import ModelError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Kind = Literal["gip", "jaccard", "cosine", "functional", "semantic", "integrated"]


class Axis:
    """The circRNAs, or the diseases, of a training view.

    Most circRNAs have the same links as many others, so they are gathered in groups, and a
    model may work on one row per group: ``similarity(kind)`` equals
    ``group_similarity(kind)[group][:, group]``. Each disease is a group of its own.

    Attributes:
        degree: the number of training links of each node.
        group: each node's group. Groups are numbered in the order of their first nodes.
        counts: the number of nodes in each group.
        first: the first node of each group.
        links: each group's training links, a sparse 0/1 matrix with one row per group.
        profiles: the rows that similarities are computed from. They equal ``links`` except in
            an audit, so build a kernel of your own from these.
    """

    def __init__(
        self,
        name: Literal["circrna", "disease"],
        links: csr_array,
        profiles: csr_array,
        semantics: Floats | None,
    ) -> None:
        self.name = name
        self.degree: Ints = np.diff(links.indptr).astype(np.int64)
        self.group = _groups(links, profiles) if name == "circrna" else np.arange(links.shape[0])
        _, self.first, self.counts = np.unique(self.group, return_index=True, return_counts=True)
        self.links = _locked(links[self.first])
        self.profiles = _locked(profiles[self.first])
        self._semantics = semantics
        self._computed: dict[str, Floats] = {}
        lock_arrays(self)

    def __len__(self) -> int:
        return len(self.group)

    def similarity(self, kind: Kind) -> Floats:
        """Return a read-only node x node similarity, computed from the training links.

        Both sides have ``gip``, ``jaccard``, ``cosine`` and ``integrated``. circRNAs also have
        ``functional`` and diseases ``semantic``; ``integrated`` is that one where positive and
        ``gip`` elsewhere. Those three need the ``semantics`` input.
        """
        return read_only(self.expand(self.group_similarity(kind)))

    def group_similarity(self, kind: Kind) -> Floats:
        """Return a read-only group x group similarity; see :meth:`similarity`."""
        if kind not in self._computed:
            self._computed[kind] = read_only(self._compute(kind))
        return self._computed[kind]

    def expand(self, matrix: Floats) -> Floats:
        """Turn a group x group matrix into a node x node one."""
        return matrix[self.group][:, self.group]

    def _compute(self, kind: Kind) -> Floats:
        own: Kind = "functional" if self.name == "circrna" else "semantic"
        if kind == "gip":
            return similarity.gip(self.profiles, self.counts)
        if kind == "jaccard":
            return similarity.jaccard(self.profiles)
        if kind == "cosine":
            return similarity.cosine(self.profiles)
        if kind not in (own, "integrated"):
            raise ModelError(
                f"There is no {self.name} similarity {kind!r}. "
                f"Choose from gip, jaccard, cosine, {own} and integrated."
            )
        if self._semantics is None:
            raise ModelError(f"The {kind} similarity needs `inputs = ('semantics',)` in the model.")
        if kind == "functional":
            return similarity.functional(self.profiles, self._semantics)
        if kind == "semantic":
            return self._semantics
        return similarity.integrate(self.group_similarity(own), self.group_similarity("gip"))


def _groups(*matrices: csr_array) -> Ints:
    """Number the rows so that two share a number if they agree in every matrix."""
    keys = zip(*map(_rows_as_bytes, matrices), strict=True)
    numbers: dict[tuple[bytes, ...], int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _rows_as_bytes(matrix: csr_array) -> list[bytes]:
    indices = matrix.indices.tobytes()
    ends = (matrix.indptr * matrix.indices.itemsize).tolist()
    return [indices[start:end] for start, end in pairwise(ends)]


def _locked(matrix: csr_array) -> csr_array:
    # SciPy would otherwise try to put the locked arrays in canonical form later, in place.
    matrix.sum_duplicates()
    lock_arrays(matrix)
    return matrix
