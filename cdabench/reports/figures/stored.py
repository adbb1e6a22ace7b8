"""Figures of what a workspace keeps of each fold: ranked lists of scores, and embeddings."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.sparse.linalg import svds

from cdabench.arrays import Floats, Ints, generator
from cdabench.metrics.retrieval import Standing, auc_of_disease, recall_at
from cdabench.protocols.splits import Split
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import Rows, key_entry, key_of, sheet
from cdabench.stats import CHANCE

type Standings = Mapping[str, list[Standing]]
"""The standing of each run in each fold, by the run's name."""
_LONGEST_LIST = 100
_LISTED_DISEASES = 12
_MARKED_DISEASES = 5
PERPLEXITY = 30


@style.styled
def recall_figure(runs: Standings, controls: Standings) -> Figure:
    """Draw the share of test links in the top k of their disease, with the highest control."""
    cutoffs = range(1, _LONGEST_LIST + 1)
    curves = _measured(lambda folds: [recall_at(k, folds) for k in cutoffs], runs, controls)
    looks = [*style.looks(len(runs)), style.CONTROL]
    figure, (axes,) = sheet(2.6, left=0.7, key=key_of(curves, looks))
    for values, look in zip(curves.values(), looks, strict=False):
        axes.plot(cutoffs, values, clip_on=False, **look)
    axes.set(xlim=(0, _LONGEST_LIST), ylim=(0, None), xlabel="k", ylabel="Recall at k")
    return figure


@style.styled
def diseases_figure(split: Split, runs: Standings, controls: Standings) -> Figure:
    """Draw each run's AUC within the diseases that have the most test links."""
    tested = np.concatenate([fold.test.links for fold in split.folds if fold.repeat == 0])
    counts = _most_linked(tested, _LISTED_DISEASES)
    aucs = _measured(lambda folds: [auc_of_disease(x, folds) for x in counts], runs, controls)
    looks: list[style.Look] = [look | {"ls": ""} for look in style.looks(len(runs), marked=True)]
    looks.append({"color": style.INK, "marker": "x", "ms": 4, "ls": ""})
    rows = Rows([f"{split.dataset.diseases[x]} ({count})" for x, count in counts.items()])
    figure, (axes,) = rows.sheet(key=key_of(aucs, looks))
    # Marks step down within their row, so that equal values do not hide each other.
    offsets = np.linspace(-0.05, 0.05, len(aucs)) if len(aucs) > 1 else np.zeros(1)
    for values, look, offset in zip(aucs.values(), looks, offsets, strict=False):
        axes.plot(values, np.add(rows.y, offset), clip_on=False, **look)
    axes.axvline(CHANCE, **style.CHANCE_LINE)
    axes.set(xlim=(max(axes.get_xlim()[0] - 0.02, 0), 1), xlabel="AUC within the disease")
    return figure


def _measured(
    measure: Callable[[list[Standing]], list[float]], runs: Standings, controls: Standings
) -> dict[str, list[float]]:
    """Return the values of each run, and those of the control whose sum is the highest."""
    found = {name: measure(folds) for name, folds in runs.items()}
    if others := {f"{name} (control)": measure(folds) for name, folds in controls.items()}:
        best = max(others, key=lambda name: float(np.nansum(others[name])))
        found[best] = others[best]
    return found


def _most_linked(links: Ints, most: int) -> dict[int, int]:
    """Return the diseases with the most links, each with its number of them."""
    counts = np.bincount(links[:, 1])
    return {int(x): int(counts[x]) for x in np.argsort(-counts, kind="stable")[:most] if counts[x]}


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


def tsne_plane(vectors: NDArray[Any], seed: int) -> Floats:
    """Return each vector's place in a t-SNE map. Equal vectors get one place."""
    from sklearn.manifold import TSNE

    distinct, index = np.unique(vectors, axis=0, return_inverse=True)
    perplexity = min(PERPLEXITY, max((len(distinct) - 1) / 3, 1))
    state = int(generator(seed, "tsne").integers(2**32))
    plane: Floats = TSNE(perplexity=perplexity, random_state=state).fit_transform(
        distinct.astype(np.float64)
    )
    return plane[index]


@style.styled
def embedding_figure(
    vectors: NDArray[Any], split: Split, *, of_diseases: bool, tsne: bool
) -> Figure:
    """Draw vectors of the first fold, marked by the diseases with the most training links."""
    if tsne:
        plane = tsne_plane(vectors, split.options.seed)
        titles = "t-SNE 1", "t-SNE 2"
    else:
        plane, shares = principal_plane(vectors)
        titles = (
            f"First principal component ({shares[0]:.0%} of the variance)",
            f"Second principal component ({shares[1]:.0%})",
        )
    fold = split.folds[0]
    largest = _most_linked(fold.fitted.links, _MARKED_DISEASES)
    kinds = zip(style.COLOURS, style.MARKERS, strict=False)
    looks: list[style.Look] = [{"color": c, "marker": m, "ls": ""} for c, m in kinds]
    rest: style.Look = {"color": style.PALE, "marker": ".", "ls": ""}
    key = key_of((split.dataset.diseases[disease] for disease in largest), looks)
    key.append(key_entry(f"other {'diseases' if of_diseases else 'circRNAs'}", **rest))
    figure, (axes,) = sheet(3.4, left=0.7, key=key)
    axes.plot(*plane.T, ms=5, **rest)
    for disease, look in zip(largest, looks, strict=False):
        if of_diseases:
            axes.plot(*plane[disease], ms=7, **look)
        else:
            seen, tested = (x[x[:, 1] == disease, 0] for x in (fold.fitted.links, fold.test.links))
            axes.plot(*plane[seen].T, ms=4, mew=0, alpha=0.75, **look)
            axes.plot(*plane[tested].T, ms=6, mew=0.9, mfc="none", **look)
    axes.set(xlabel=titles[0], ylabel=titles[1])
    if tsne:
        axes.set(xticks=[], yticks=[])  # Its coordinates mean nothing.
    return figure
