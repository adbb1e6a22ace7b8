"""The matrix models against their equations, written out literally on one row per circRNA."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import cdabench
from cdabench.metrics.ties import Tolerance
from cdabench_plugins.shared.fusion import kernel_fusion
from cdabench_plugins.shared.neighbours import top_k, top_k_counts, top_k_with_ties

DATASET = cdabench.testing.synthetic_dataset(70, 18, 100)
SEED = 7


def divide(top, bottom):
    return top / np.where(bottom == 0, np.inf, bottom)


def by_rows(matrix):
    return divide(matrix, matrix.sum(axis=1, keepdims=True))


def by_columns(matrix):
    return by_rows(matrix.T).T


def sym(matrix):
    return divide(matrix, np.sqrt(np.outer(matrix.sum(axis=0), matrix.sum(axis=0))))


def lp(weights, seeds, alpha):
    return (1 - alpha) * np.linalg.inv(np.eye(len(weights)) - alpha * weights) @ seeds


def lp_both(circrnas, diseases, seeds, alpha):
    return (lp(sym(circrnas), seeds, alpha) + lp(sym(diseases), seeds.T, alpha).T) / 2


def gip(rows):
    return np.exp(-cdist(rows, rows, "sqeuclidean") / rows.sum(axis=1).mean())


def functional(rows, diseases):
    result = np.zeros((len(rows), len(rows)))
    for i, j in product(np.flatnonzero(rows.any(axis=1)), repeat=2):
        block = diseases[rows[i] > 0][:, rows[j] > 0]
        result[i, j] = (block.max(axis=0).sum() + block.max(axis=1).sum()) / sum(block.shape)
    return result


def fill(preferred, fallback):
    return np.where(preferred != 0, preferred, fallback)


def nearest(matrix, k):
    order = np.argsort(-matrix.astype(np.float32), axis=1, kind="stable")
    return np.argsort(order, axis=1) < k


def local(matrix, k):
    return by_rows(matrix * nearest(matrix, k))


def laplacian_terms(similarity, factor, beta):
    return beta * similarity @ factor, beta * np.diag(similarity.sum(axis=1)) @ factor


class Equations:
    """Each model's scores, for training links ``a`` and similarity profiles ``y``."""

    def __init__(self, view):
        self.a = view.links
        self.y = np.zeros(view.shape)
        pairs = view.positives if view._profile_pairs is None else view._profile_pairs
        self.y[tuple(pairs.T)] = 1
        self.m, self.n = view.shape
        self.kc, self.kd = gip(self.y), gip(self.y.T)
        self.side = view.side
        self.rng = np.random.default_rng(SEED)

    def gip_rls(self, sigma=1):
        hat_c, hat_d = (k @ np.linalg.inv(k + sigma * np.eye(len(k))) for k in (self.kc, self.kd))
        return (hat_c @ self.a + self.a @ hat_d) / 2

    def rls_kron(self, sigma=1):
        kernel = np.kron(self.kc, self.kd)
        dual = np.linalg.solve(kernel + sigma * np.eye(len(kernel)), self.a.ravel())
        return (kernel @ dual).reshape(self.a.shape)

    def label_propagation(self, alpha=0.5):
        return lp_both(self.kc, self.kd, self.a, alpha)

    def katzhcda(self, length=2, beta=0.01):
        graph = beta * np.block([[self.kc, self.a], [self.a.T, self.kd]])
        walks = sum(np.linalg.matrix_power(graph, steps) for steps in range(1, length + 1))
        return walks[: self.m, self.m :]

    def rwr(self, jump=0.7, restart=0.5):
        def within(kernel, links):
            return by_rows(kernel) * (1 - jump * links.any(axis=1, keepdims=True))

        walk = np.block(
            [
                [within(self.kd, self.a.T), jump * by_rows(self.a.T)],
                [jump * by_rows(self.a), within(self.kc, self.a)],
            ]
        )
        current = start = np.vstack([np.zeros((self.n, self.n)), by_columns(self.a)])
        while True:
            previous, current = current, (1 - restart) * walk @ current + restart * start
            if np.abs(current - previous).sum() / self.a.size < 1e-6:
                return current[self.n :]

    def _integrated(self, semantic_share):
        semantics = self.side.semantics
        if semantics is None:
            return self.kc, self.kd
        diseases = semantic_share * semantics + (1 - semantic_share) * self.kd
        return fill(functional(self.y, diseases), self.kc), fill(semantics, self.kd)

    def ncpcda(self):
        sc, sd = self._integrated(1)
        x, norm = fill(self.a, 1e-30), np.linalg.norm
        scores = np.empty(x.shape)
        for i, j in np.ndindex(x.shape):
            projected = sc[i] @ x[:, j] / norm(x[:, j]) + x[i] @ sd[:, j] / norm(x[i])
            scores[i, j] = projected / (norm(sc[i]) + norm(sd[:, j]))
        return scores

    def cd_lnlp(self, circrna_weight=1, neighbour_share=0.9):
        def weights(x):
            distances = cdist(x, x) + np.diag(np.full(len(x), np.inf))
            w = nearest(-distances, int(neighbour_share * len(x))) * self.rng.random((len(x),) * 2)
            p = x @ x.T + 6
            for _ in range(50):
                w = divide(w * p, w @ p)
            return by_rows(w)

        down = lp(weights(self.y), self.a, 0.1)
        along = lp(weights(self.y.T), self.a.T, 0.1).T
        return circrna_weight * down + (1 - circrna_weight) * along

    def icircda_mf(self, neighbours=2, beta=0.001):
        filled = local(self.kc, neighbours) @ self.a + self.a @ local(self.kd, neighbours).T
        x = np.maximum(self.a, filled / 2)
        u, v = self.rng.random((self.m, 70)), self.rng.random((self.n, 70))
        for _ in range(300):
            pull, push = laplacian_terms(self.kc, u, beta)
            u = u * (x @ v + pull) / (1.002 * u @ v.T @ v + push + 1e-12)
            pull, push = laplacian_terms(self.kd, v, beta)
            v = v * (x.T @ u + pull) / (1.002 * v @ u.T @ u + push + 1e-12)
        return u @ v.T

    def rnmflp(self, beta=0.001):
        sc, sd = self._integrated(0.5)
        x = np.maximum(sc @ self.a, self.a @ sd)
        x = divide(x - x.min(axis=0), x.max(axis=0) - x.min(axis=0))
        u, v = self.rng.random((self.m, 80)), self.rng.random((self.n, 80))
        for _ in range(4):
            b = np.diag(1 / (2 * np.linalg.norm(x - u @ v.T, axis=1)))
            pull, push = laplacian_terms(sc, u, beta)
            u = u * (b @ x @ v + pull) / (b @ u @ v.T @ v + push)
            pull, push = laplacian_terms(sd, v, beta)
            v = v * (x.T @ b @ u + pull) / (v @ u.T @ b @ u + push)
        return lp_both(sc, sd, (u @ v.T + x) / 2, 0.7)

    def llcdc(self):
        def codes(x, kernel):
            w = np.empty(kernel.shape)
            for i, row in enumerate(x):
                system = (x - row) @ (x - row).T + np.diag(kernel[i] ** 2 + 1e-6)
                w[:, i] = np.linalg.solve(system, np.ones(len(x)))
            w = by_columns(w).clip(0)
            return (w + w.T) / 2

        coded = lp_both(codes(self.y, self.kc), codes(self.y.T, self.kd), self.a, 0.5)
        return (lp_both(self.kc, self.kd, self.a, 0.5) + coded) / 2

    def tcgibmt(self, fusion_neighbours=7, fusion_alpha=0.5, rank=20):
        sc, sd = (tcgibmt_fusion(x, fusion_neighbours, fusion_alpha) for x in (self.y, self.y.T))
        inferred = 0
        for channel in (lambda s: lp(by_columns(s), np.eye(len(s)), 0.85), lambda s: local(s, 5)):
            left, right = sym(channel(sc).T).T, sym(channel(sd).T).T
            previous, y = np.inf, self.a
            while np.abs(y - previous).max() > 1e-10:
                previous, y = y, 0.1 * left @ y @ right + 0.9 * self.a
            inferred += y / 2
        block = np.hstack([sc, inferred])
        return tcgibmt_completion(tcgibmt_completion(block, rank), rank)[:, self.m :]

    def dmccda_like(self, kmer):
        words = ["".join(word) for word in product("ACGT", repeat=kmer)]
        counts = np.zeros((self.m, len(words)))
        for row, sequence in zip(counts, self.side.sequences, strict=True):
            for start in range(len(sequence) - kmer + 1):
                row[words.index(sequence[start : start + kmer])] += 1
        unit = divide(counts, np.linalg.norm(counts, axis=1, keepdims=True))
        smoothed = unit @ unit.T @ self.a, self.a @ self.side.semantics
        ac, ad = (np.maximum(each / each.max(), self.a) for each in smoothed)
        first, second = bnnr(np.hstack([self.kc, ac])), bnnr(np.vstack([self.kd, ad]))
        return (first[:, self.m :] + second[self.n :]) / 2

    def null_mirna_paths(self):
        paths = np.zeros(self.a.shape)
        for circrna, mirna in self.side.mirnas.circrna_mirna:
            for other, disease in self.side.mirnas.mirna_disease:
                paths[circrna, disease] += mirna == other
        return paths


def tcgibmt_fusion(x, k, alpha):
    kernels = gip(x), np.exp(-cdist(x, x) / 2)
    (n1, n2), (start1, start2) = (local(each, k) for each in kernels), map(by_columns, kernels)
    p1, p2, change = start1, start2, np.inf
    while change >= 1e-6:
        new1 = alpha / 2 * n1 @ p2 @ n1.T + (1 - alpha) / 2 * start2
        new2 = alpha / 2 * n2 @ p1 @ n2.T + (1 - alpha) / 2 * start1
        p1, p2, change = new1, new2, max(np.sum((new1 - p1) ** 2), np.sum((new2 - p2) ** 2))
    fused = (p1 + p2) / 2
    return (nearest(fused, k) / 2 + nearest(fused.T, k).T / 2) @ fused


def tcgibmt_completion(h, rank):
    u, _, vt = np.linalg.svd(h, full_matrices=False)
    rank = min(rank, np.linalg.matrix_rank(h, rtol=1e-8))
    leading, seen = u[:, :rank] @ vt[:rank], h != 0
    x, multiplier, mu = h, 0, 15
    while True:
        t = x + (multiplier + 2 * seen * h + leading) / mu
        w = np.clip(t - 2 / (2 + mu) * seen * t, 0, 1)
        u, s, vt = np.linalg.svd(w - multiplier / mu, full_matrices=False)
        shrunk, change = 0, np.inf
        while change >= 1e-6:
            new = np.maximum(0, s - 0.06 * 1.06 / (mu * (0.06 + shrunk) ** 2))
            shrunk, change = new, np.sum((new - shrunk) ** 2)
        x = u @ np.diag(shrunk) @ vt
        multiplier, mu = multiplier + mu * (x - w), 2 * mu
        if np.linalg.norm(x - w) / np.linalg.norm(h) < 1e-3:
            return w


def bnnr(t):
    x, multiplier, seen, changes = t, t, t != 0, [1]
    for _ in range(300):
        q = x + (multiplier + seen * t) / 10
        w = np.clip(q - seen * q / 11, 0, 1)
        u, s, vt = np.linalg.svd(w - multiplier / 10, full_matrices=False)
        previous, x = x, u @ np.diag(np.maximum(s - 0.1, 0)) @ vt
        multiplier = multiplier + 10 * (x - w)
        changes.append(np.linalg.norm(x - previous) / np.linalg.norm(previous))
        if changes[-1] <= 2e-3 and abs(changes[-1] - changes[-2]) <= 1e-5:
            break
    return w


CASES = [
    ("gip-rls", {}),
    ("gip-rls", {"sigma": 0.1}),
    ("rls-kron", {"sigma": 0.2}),
    ("label-propagation", {}),
    ("label-propagation", {"alpha": 0.9}),
    ("katzhcda", {}),
    ("katzhcda", {"length": 4, "beta": 0.05}),
    ("rwr", {}),
    ("rwr", {"jump": 0.2, "restart": 0.1}),
    ("ncpcda", {}),
    ("cd-lnlp", {}),
    ("cd-lnlp", {"circrna_weight": 0.3, "neighbour_share": 0.2}),
    ("icircda-mf", {}),
    ("icircda-mf", {"neighbours": 9, "beta": 0.1}),
    ("rnmflp", {}),
    ("rnmflp", {"beta": 0.1}),
    ("llcdc", {}),
    ("tcgibmt", {}),
    ("tcgibmt", {"fusion_neighbours": 20, "fusion_alpha": 0.1, "rank": 5}),
    ("dmccda-like", {"kmer": 3}),
    ("null-mirna-paths", {}),
]
NAMES = sorted({name for name, _ in CASES})


def fit(name, view, **params):
    return cdabench.get_model(name, **params).score(view, np.random.default_rng(SEED))


@pytest.fixture(scope="module")
def honest():
    """A view with empty rows, two empty columns, repeated rows and a missing sequence."""
    view = cdabench.testing.first_view(DATASET)
    sequences = view.sequences.copy()
    sequences[0] = ""
    positives = view.positives[view.positives[:, 1] > 1]
    return replace(view, positives=positives, side=replace(view.side, sequences=sequences))


@pytest.fixture(scope="module", params=["honest", "leaky"])
def view(request, honest):
    if request.param == "honest":
        return honest
    held_out = honest.validation_pairs[honest.validation_labels]
    return replace(honest, _profile_pairs=np.concatenate([honest.positives, held_out]))


@pytest.mark.parametrize(("name", "params"), CASES, ids=str)
def test_scores_follow_the_equations(name, params, view):
    expected = getattr(Equations(view), name.replace("-", "_"))(**params)
    np.testing.assert_allclose(fit(name, view, **params), expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("name", ["ncpcda", "rnmflp"])
def test_gip_kernels_stand_in_for_missing_semantics(name, honest):
    view = replace(honest, side=cdabench.SideInputs())
    np.testing.assert_allclose(fit(name, view), getattr(Equations(view), name)(), rtol=1e-7)


@pytest.mark.parametrize(
    "name", ["gip-rls", "rls-kron", "label-propagation", "katzhcda", "rwr", "ncpcda", "llcdc"]
)
def test_interchangeable_diseases_tie(name, honest):
    """Two diseases that each have one circRNA of their own look alike to all other circRNAs."""
    own = np.flatnonzero(honest.circrnas.degree == 0)[:2]
    positives = np.concatenate([honest.positives, np.column_stack([own, [0, 1]])])
    scores = fit(name, replace(honest, positives=positives, side=cdabench.SideInputs()))
    others = np.delete(scores, own, axis=0)
    low, high = Tolerance.suiting(np.sort(scores, axis=None)).bounds(others[:, 0])
    assert np.all((low <= others[:, 1]) & (others[:, 1] <= high))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("links", [0, 1])
@pytest.mark.parametrize("name", NAMES)
def test_a_nearly_empty_matrix_gets_finite_scores(name, links, honest):
    scores = fit(name, replace(honest, positives=honest.positives[:links]))
    assert scores.shape == honest.shape
    assert np.isfinite(scores).all()


def test_katz_refuses_a_damping_that_cannot_change_the_ranking():
    with pytest.raises(cdabench.InputError, match="length is over 2"):
        cdabench.get_model("katzhcda", beta=0.1)


def test_the_lower_column_wins_a_tie_despite_rounding():
    row = np.array([[0.1, 0.3, 0.9, 0.1 + 0.2, 0.3]])
    assert np.flatnonzero(top_k(row, 2)).tolist() == [1, 2]
    assert np.flatnonzero(top_k_with_ties(row, 2)).tolist() == [1, 2, 3, 4]
    assert top_k(row, 9).all()


def test_tied_groups_share_the_neighbours_in_node_order():
    counts = top_k_counts(np.array([[0.5, 0.5, 1.0]]), 4, np.array([0, 1, 1, 0, 2, 0]))
    assert counts.tolist() == [[1, 2, 1]]


def test_kernel_fusion_on_groups_follows_the_equations(view):
    axis, kinds, k = view.circrnas, ("functional", "gip"), 9
    p1, p2 = start1, start2 = [by_columns(axis.similarity(kind)) for kind in kinds]
    l1, l2 = local(start1, k), local(start2, k)
    for _ in range(11):
        p1, p2 = 0.1 * l1 @ p2 @ l1.T + 0.9 * start2, 0.1 * l2 @ p1 @ l2.T + 0.9 * start1
    mean = (p1 + p2) / 2
    rounded = mean.astype(np.float32)
    in_row = rounded >= np.sort(rounded, axis=1)[:, [-k]]
    in_column = rounded >= np.sort(rounded, axis=0)[-k]
    expected = mean * (in_row / 2 + in_column / 2)

    kernels = map(axis.group_similarity, kinds)
    fused = kernel_fusion(*kernels, axis.group, k=k, alpha=0.1, rounds=11)
    np.testing.assert_allclose(axis.expand(fused), (expected + expected.T) / 2)
