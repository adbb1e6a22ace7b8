"""Similarities against SciPy, their definitions, and another group's reference files."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity

from cdabench import SideInputs, TrainingView

AERF = "Deepthi-K523/AE-RF/e47d8e08ebee28c19e244ed4ad6b5cb60a0071a4/AE-RF"


def view_of(matrix, semantics):
    pairs = np.argwhere(matrix)
    none = pairs[:0]
    return TrainingView(matrix.shape, pairs, none, none, np.empty(0, bool), SideInputs(semantics))


@given(st.integers(0, 10**6))
def test_similarities_follow_their_definitions(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((25, 6)) < 0.2
    half = rng.random((6, 6)) * (rng.random((6, 6)) < 0.4)
    semantics = np.maximum(np.maximum(half, half.T), np.eye(6))
    view = view_of(matrix, semantics)
    for axis, rows in ((view.circrnas, matrix), (view.diseases, matrix.T)):
        gip = np.exp(-cdist(rows, rows, "sqeuclidean") / rows.sum(axis=1).mean())
        linked = np.outer(rows.any(axis=1), rows.any(axis=1))
        assert axis.similarity("gip") == pytest.approx(gip)
        assert axis.similarity("cosine") == pytest.approx(cosine_similarity(rows))
        assert axis.similarity("jaccard") == pytest.approx(
            (1 - cdist(rows, rows, "jaccard")) * linked
        )
    functional = np.zeros((25, 25))
    for i, j in np.argwhere(np.outer(matrix.any(axis=1), matrix.any(axis=1))):
        block = semantics[np.ix_(matrix[i], matrix[j])]
        functional[i, j] = np.r_[block.max(axis=0), block.max(axis=1)].mean()
    assert view.circrnas.similarity("functional") == pytest.approx(functional)


def test_integrated_similarities_reproduce_the_ae_rf_files(mirror):
    folder = mirror / AERF
    matrix = pd.read_excel(
        folder / "Association Matrix.xlsx", "Association Matrix", header=None, engine="calamine"
    ).to_numpy()
    view = view_of(matrix, np.loadtxt(folder / "disease semantic similarity.txt"))
    for axis, name in ((view.diseases, "Disease"), (view.circrnas, "CircRNA ")):
        reference = np.loadtxt(folder / f"integrated {name} Similarity.txt", delimiter=",")
        assert np.abs(axis.similarity("integrated") - reference).max() < 1e-5
        assert (axis.similarity("integrated") == axis.similarity("gip")).mean() > 0.1
