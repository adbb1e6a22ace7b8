"""A map of the vectors that a model kept for each circRNA or disease."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.sparse.linalg import svds

from cdabench.arrays import Floats, Ints
from cdabench.protocols.splits import Split
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import key_entry, sheet
from cdabench.reports.figures.series import COLOURS, MARKERS

NAMED = 5


def is_embedding(array: NDArray[Any], shape: tuple[int, int]) -> bool:
    """Whether an array has a finite vector for each circRNA, or each disease, not all the same."""
    return bool(
        array.ndim == 2
        and len(array) in shape
        and array.shape[1] >= 2
        and np.isfinite(array).all()
        and (array != array[0]).any()
    )


def principal_plane(vectors: NDArray[Any]) -> tuple[Floats, Floats]:
    """Return each vector's first two principal components, and their shares of the variance."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    if min(centred.shape) > 200:
        left, values, _ = svds(centred, 2, v0=np.cos(np.arange(min(centred.shape))))
        left, values = left[:, ::-1], values[::-1]
    else:
        left, values, _ = np.linalg.svd(centred, full_matrices=False)
    plane = left[:, :2] * values[:2]
    # A component's sign is arbitrary, so fix it, or the map could flip between machines.
    plane *= np.where(plane[np.abs(plane).argmax(axis=0), (0, 1)] < 0, -1, 1)
    return plane, values[:2] ** 2 / np.square(centred).sum()


@style.styled
def embedding_figure(vectors: NDArray[Any], split: Split, *, of_diseases: bool) -> Figure:
    """Draw vectors of the first fold, marked by the diseases with the most training links."""
    plane, shares = principal_plane(vectors)
    fold, names = split.folds[0], split.dataset.diseases
    test = fold.test.links
    counts = np.bincount(fold.fitted.links[:, 1])
    largest = np.argsort(-counts, kind="stable")[: min(NAMED, np.count_nonzero(counts))]
    look: list[dict[str, Any]] = [
        {"color": c, "marker": m, "ls": ""} for c, m in zip(COLOURS, MARKERS, strict=False)
    ]
    rest: dict[str, Any] = {"color": style.PALE, "marker": ".", "ls": ""}
    key = [key_entry(names[each], **x) for each, x in zip(largest, look, strict=False)]
    key.append(key_entry(f"other {'diseases' if of_diseases else 'circRNAs'}", **rest))
    figure, (axes,) = sheet(3.4, left=0.7, key=key)
    axes.plot(*plane.T, ms=5, **rest)
    for disease, each in zip(largest, look, strict=False):
        if of_diseases:
            axes.plot(*plane[disease], ms=7, **each)
        else:
            _draw(axes, plane, fold.fitted.links, disease, ms=4, mew=0, alpha=0.75, **each)
            _draw(axes, plane, test, disease, ms=6, mew=0.9, mfc="none", **each)
    axes.set_xlabel(f"First principal component ({shares[0]:.0%} of the variance)")
    axes.set_ylabel(f"Second principal component ({shares[1]:.0%})")
    return figure


def _draw(axes: Axes, plane: Floats, links: Ints, disease: int, **look: Any) -> None:
    axes.plot(*plane[links[links[:, 1] == disease, 0]].T, **look)
