"""GMNN2CD's kernels and graphs."""

import numpy as np
from scipy.spatial.distance import cdist

from cdabench import Axis, Floats, TrainingView
from cdabench_plugins.shared.neighbours import squared_distances, top_k
from cdabench_plugins.shared.propagation import reciprocal, symmetric

IDENTICAL = 0.8
"""The authors' similarity of two equal profiles."""


def features(view: TrainingView) -> tuple[Floats, Floats]:
    """Return the group x group features of the circRNAs, and those of the diseases."""
    width = np.sqrt(np.diff(view.diseases.profiles.indptr)).sum()
    circrnas, diseases = (_kernel(axis, width) for axis in (view.circrnas, view.diseases))
    return (circrnas - circrnas.min(axis=0)) * reciprocal(np.ptp(circrnas, axis=0)), diseases


def mutual_graph(axis: Axis, features: Floats, k: int) -> Floats:
    """Join nodes that are among each other's ``k`` nearest, add self-loops and normalise."""
    points = features * np.sqrt(axis.counts)
    closeness = -cdist(points, points, "sqeuclidean")[:, axis.group]
    # The nearest node is skipped. Among equal rows that need not be the node itself.
    chosen = (top_k(closeness, k + 1) & ~top_k(closeness, 1))[axis.group]
    return symmetric((chosen & chosen.T) + np.eye(len(axis)))


def _kernel(axis: Axis, width: float) -> Floats:
    distances = np.sqrt(squared_distances(axis))
    return np.where(distances > 0, np.exp(-width / len(axis) * distances), IDENTICAL)
