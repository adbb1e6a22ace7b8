"""Every metric against scikit-learn, a brute-force count or a worked example."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import cdabench
from cdabench.metrics import matched
from cdabench.metrics.evaluation import evaluate_fold, pool
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Undefined
from cdabench.protocols.fold import Fold, Labelled
from cdabench.testing import synthetic_dataset

SMALL = synthetic_dataset(60, 18, 130)
FOLDS = [cdabench.split(SMALL, name).folds[0] for name in ("5fold", "cold-circrna", "cold-disease")]


@st.composite
def scored_folds(draw):
    """A fold, and scores with anything from all ties to none."""
    fold = draw(st.sampled_from(FOLDS))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    levels = draw(st.sampled_from([1, 2, 5, 10**6]))
    return fold, (rng.integers(levels, size=fold.shape) - levels // 2) / 7


def at(scores, pairs):
    return scores[pairs[:, 0], pairs[:, 1]]


@given(scored_folds())
def test_auc_and_aupr_equal_scikit_learns(case):
    fold, scores = case
    found = evaluate_fold(scores, fold).metrics
    links = at(scores, fold.test.links)
    for suffix, rivals in (
        ("", at(scores, fold.test.negatives)),
        ("_all", scores[fold.candidates()]),
    ):
        labels, values = np.r_[np.ones(len(links)), np.zeros(len(rivals))], np.r_[links, rivals]
        assert found["auc" + suffix] == pytest.approx(sk.roc_auc_score(labels, values))
        assert found["aupr" + suffix] == pytest.approx(sk.average_precision_score(labels, values))


@given(scored_folds())
def test_calls_equal_scikit_learns_at_a_threshold_that_sees_no_test_label(case):
    fold, scores = case
    values, labels = at(scores, fold.validation.pairs), fold.validation.labels

    def f1(threshold):
        return 2 * labels[values >= threshold].sum() / ((values >= threshold).sum() + labels.sum())

    called = at(scores, fold.test.pairs) >= max(np.unique(values)[::-1], key=f1)
    if fold.refit:
        pool = np.r_[scores[fold.candidates()], at(scores, fold.test.links)]
        called = at(scores, fold.test.pairs) > np.quantile(pool, 0.75, method="lower")
    found = evaluate_fold(scores, fold).metrics
    assert found["f1"] == pytest.approx(sk.f1_score(fold.test.labels, called))
    assert found["recall"] == pytest.approx(sk.recall_score(fold.test.labels, called))
    assert found["accuracy"] == pytest.approx(sk.accuracy_score(fold.test.labels, called))
    if called.any() and not called.all():
        assert found["precision"] == pytest.approx(sk.precision_score(fold.test.labels, called))
        assert found["mcc"] == pytest.approx(sk.matthews_corrcoef(fold.test.labels, called))
    else:
        assert isinstance(found["mcc"], Undefined)


@given(scored_folds())
def test_rank_metrics_equal_the_mean_over_tie_orders(case):
    fold, scores = case
    candidates, expected = fold.candidates(), []
    for row, column in fold.test.links:
        rivals, own = scores[candidates[:, column], column], scores[row, column]
        ranks = 1 + (rivals > own).sum() + np.arange((rivals == own).sum() + 1)
        expected.append([(1 / ranks).mean(), (ranks <= 10).mean(), (ranks <= 50).mean()])
    found = evaluate_fold(scores, fold).metrics
    names = ("mrr", "recall_at_10", "recall_at_50")
    assert [found[name] for name in names] == pytest.approx(np.mean(expected, axis=0))


@given(scored_folds())
def test_rank_auc_equals_counting_at_every_cut_off(case):
    fold, scores = case
    candidates, is_test = fold.candidates(), np.zeros(fold.shape, dtype=bool)
    is_test[tuple(fold.test.links.T)] = True
    hits = np.zeros((2, fold.shape[0]))
    for column in range(fold.shape[1]):
        listed = candidates[:, column] | is_test[:, column]
        values, labels = scores[listed, column], is_test[listed, column]
        for place, value in enumerate(np.sort(values)[::-1]):
            share = labels[values == value].mean()
            hits[:, place] += share, 1 - share
    tpr, fpr = np.cumsum(hits, axis=1) / hits.sum(axis=1, keepdims=True)
    assert evaluate_fold(scores, fold).metrics["rank_auc"] == pytest.approx(np.trapezoid(tpr, fpr))


def brute_matched(scores, fold, links):
    candidates = fold.candidates()
    parts = [fold.fitted] if fold.refit else [fold.train, fold.validation]
    degrees = {
        c: (fold.provenance[c], *((part.links[:, 0] == c).sum() for part in parts))
        for c, _ in links
    }
    signs = {}
    wins, total = 0.0, 0.0
    for (c, d), (c2, d2) in permutations(links, 2):
        if degrees[c] == degrees[c2] and candidates[c2, d] and candidates[c, d2]:
            weight = 1 / sum(degrees[other] == degrees[c] for other, _ in links)
            wins += weight * (np.sign(scores[c, d] - scores[c2, d]) + 1) / 2
            total += weight
            signs.setdefault((c, d), {})[c2] = np.sign(scores[c2, d] - scores[c, d])
    # Ten sub-places for each place among the rivals, of which the first tenth are the top.
    tops = [
        np.mean(10 * own.count(1) + np.arange(10 * own.count(0) + 10) < len(own) + 1)
        for own in (list(by_rival.values()) for by_rival in signs.values())
    ]
    return (wins / total if total else None), tops


@given(scored_folds(), st.sampled_from([7, 1 << 20]))
def test_matched_metrics_equal_a_brute_force_count(case, block):
    fold, scores = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matched, "BLOCK_CELLS", block)
        found = evaluate_fold(scores, fold).metrics
    links = fold.test.links.tolist()
    value, tops = brute_matched(scores, fold, links)
    assert found["matched_auc"] == pytest.approx(value)
    assert found["matched_coverage"] == len(tops) / len(links)
    assert found["matched_top_tenth"] == pytest.approx(np.mean(tops))
    rows, columns = map(set, fold.fitted.links.T.tolist())
    for name, is_warm in (("matched_auc_warm", True), ("matched_auc_cold", False)):
        chosen = [(c, d) for c, d in links if (c in rows and d in columns) == is_warm]
        value, _ = brute_matched(scores, fold, chosen)
        if value is None:
            assert "training can be matched" in found[name].reason
        else:
            assert found[name] == pytest.approx(value)


def test_a_worked_example():
    def part(links, negatives):
        return Labelled(np.array(links), np.array(negatives))

    train, validation = part([[2, 0]], [[2, 1]]), part([[3, 0]], [[3, 1]])
    test = part([[0, 0], [1, 1]], [[0, 1], [1, 0]])
    fold = Fold((4, 2), 0, 0, 0, train, validation, test, np.empty((0, 2), dtype=int))
    scores = np.array([[0.9, 0.4], [0.2, 0.4], [9.0, 9.0], [0.5, 0.1]])
    found = evaluate_fold(scores, fold).metrics
    assert found["matched_auc"] == 0.75  # 0.9 beats 0.2, and 0.4 ties with 0.4
    assert found["auc"] == 3.5 / 4
    assert found["aupr"] == pytest.approx((1 + 2 / 3) / 2)
    assert found["mrr"] == pytest.approx((1 + 0.75) / 2)
    assert (found["precision"], found["recall"]) == (1, 0.5)  # the threshold is 0.5


@given(st.sampled_from(FOLDS), st.integers(0, 10**6))
def test_a_circrna_effect_plus_a_disease_effect_is_exactly_at_chance(fold, seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(fold.shape[0], 1)) + rng.normal(size=fold.shape[1])
    assert evaluate_fold(scores, fold).metrics["matched_auc"] == 0.5


@pytest.mark.parametrize("name", ["demo", "circr2disease"])
def test_equivalent_forms_of_one_score_agree_despite_rounding(name, request):
    dataset = request.getfixturevalue("demo" if name == "demo" else "real_data")
    dataset = dataset if name == "demo" else dataset(name)
    fold = cdabench.split(dataset, "5fold").folds[0]
    view = fold.view(dataset.side, ())
    kernel = view.circrnas.similarity("gip")
    ridge = kernel + np.eye(len(kernel))
    one = kernel @ np.linalg.solve(ridge, view.links)
    other = view.links - np.linalg.inv(ridge) @ view.links
    assert not np.array_equal(one, other)
    first, second = (evaluate_fold(fold.restore(each), fold).metrics for each in (one, other))
    assert first == pytest.approx(second, abs=1e-6)


def test_single_precision_noise_is_a_tie_even_when_widened():
    fold, rng = FOLDS[0], np.random.default_rng(0)
    exact = rng.integers(1, 4, size=fold.shape).astype(np.float32) / np.float32(7)
    noisy = np.where(rng.random(fold.shape) < 0.5, np.nextafter(exact, np.float32(9)), exact)
    assert evaluate_fold(noisy.astype(float), fold).metrics == evaluate_fold(exact, fold).metrics


@pytest.mark.parametrize(
    "transform",
    [
        lambda s: np.exp(30 * s - 40).astype(np.float32),
        lambda s: s * 1e-30,
        lambda s: np.where(s < -0.98, -1e12 + s * 1e10, s),
        lambda s: s.ravel().argsort().argsort().reshape(s.shape) + 1e7,
    ],
    ids=["tiny probabilities", "tiny scale", "masked by a huge number", "large counts"],
)
def test_real_differences_are_not_ties(transform):
    fold = FOLDS[0]
    scores = np.random.default_rng(0).permutation(np.linspace(-1, 1, 60 * 18)).reshape(fold.shape)
    assert evaluate_fold(transform(scores), fold).metrics == evaluate_fold(scores, fold).metrics


def test_roc_curve_has_the_area_of_the_auc():
    fold = cdabench.split(synthetic_dataset(), "5fold").folds[0]
    scores = np.random.default_rng(0).integers(4, size=fold.shape) + synthetic_dataset().matrix()
    found = evaluate_fold(scores.astype(float), fold)
    area = np.trapezoid(found.curves["roc"], dx=1 / 50)
    assert area == pytest.approx(found.metrics["auc"], abs=0.005)
    assert np.mean(found.curves["pr"]) == pytest.approx(found.metrics["aupr"], abs=0.02)


def test_pooling_never_compares_scores_of_different_fits():
    folds = cdabench.split(SMALL, "loocv").folds[:40]
    rng = np.random.default_rng(0)
    scores = [rng.random(SMALL.shape) + SMALL.matrix() / 4 for _ in folds]
    plain, _ = pool(list(map(evaluate_fold, scores, folds, strict=True)))
    rescaled, _ = pool(
        [
            evaluate_fold(s * 10**k, f)
            for s, f, (k, _) in zip(scores, folds, product(range(8), range(5)), strict=True)
        ]
    )
    assert plain == rescaled
    own_fit = [
        (s[tuple(f.test.links[0])] > s[f.candidates()]).mean()
        for s, f in zip(scores, folds, strict=True)
    ]
    assert plain["auc_all"] == pytest.approx(np.mean(own_fit))
    assert isinstance(plain["matched_auc"], Undefined)


def test_scores_of_one_sign_get_no_absolute_tolerance():
    assert Tolerance.suiting(np.array([0.0, 0.1, 0.7])).absolute == 0
    assert Tolerance.suiting(np.array([-1e-17, 0.1, 0.7])).absolute > 1e-17


def test_the_top_tenth_is_at_chance_where_a_row_has_many_test_links():
    dataset = cdabench.testing.synthetic_dataset(60, 300, 2400)
    folds = cdabench.split(dataset, "5fold", repeats=4).folds
    shares = [
        evaluate_fold(fold.rng().random(fold.shape), fold).metrics["matched_top_tenth"]
        for fold in folds
    ]
    assert np.mean(shares) == pytest.approx(0.1, abs=0.01)
