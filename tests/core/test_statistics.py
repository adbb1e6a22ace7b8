"""Intervals, tests and ranks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import rankdata

import cdabench
import faulty
from calibration import calibrate, record_of
from cdabench import split
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.metrics.resamples import clusterings, resample
from cdabench.protocols.fold import Labelled
from cdabench.stats.inference import estimate, holm, paired
from cdabench.stats.ranks import mean_ranks


def width(estimate):
    return estimate.high - estimate.low


def test_a_resample_equals_the_metric_of_the_links_drawn():
    setting = split("demo", "cold-circrna")  # All test links are in one stratum.
    fold, clusters = setting.folds[0], clusterings(setting)
    scores = np.random.default_rng(0).random(fold.shape)
    found = resample(scores, fold, evaluate_fold(scores, fold).tolerance, clusters, 0.5)
    assert set(found) == {"host genes", "papers"}
    for clustering in clusters:
        for number in range(3):
            drawn = np.repeat(fold.test.links, clustering.weights(fold)[:, number], axis=0)
            again = replace(fold, test=Labelled(drawn, fold.test.negatives), unused=fold.test.links)
            expected = evaluate_fold(scores, again).metrics["matched_auc"]
            assert found[clustering.unit][number] == pytest.approx(expected)


def test_the_planted_signal_is_found_and_repeats_do_not_shrink_its_interval():
    once, often = (estimate(record_of("gip-rls", split("demo", repeats=count))) for count in (1, 8))
    assert once.p < 1e-6
    assert once.low > 0.6
    assert width(often) > 0.8 * width(once)


def test_few_papers_widen_the_interval(demo):
    one_each = replace(demo, pmids=np.arange(720) + 1)
    by_disease = replace(demo, pmids=demo.links[:, 1] % 6 + 1)
    narrow, wide = (estimate(record_of("gip-rls", split(d))) for d in (one_each, by_disease))
    assert wide.unit == "papers"
    assert width(wide) > width(narrow)


def test_pairing_cancels_what_two_models_share():
    setting = split("demo")
    first, second = (record_of(faulty.Votes(power=power), setting) for power in (1, 1.1))
    assert width(paired(first, second)) < width(estimate(first)) / 3
    assert paired(first, second).value == -paired(second, first).value
    assert (paired(first, first).p, width(paired(first, first))) == (1, 0)


def test_nothing_is_found_in_rewired_real_data(real_data):
    for fired, covered in calibrate(real_data("circr2disease"), "by-study", 30).values():
        assert fired <= 4 / 30  # Exceeded once in 60 times if the true rate is 5%.
        assert covered >= 26 / 30


def test_rewiring_keeps_degrees_and_moves_links(demo):
    rewired = cdabench.rewire(demo)
    for axis in (0, 1):
        assert np.array_equal(rewired.matrix().sum(axis), demo.matrix().sum(axis))
    assert (rewired.matrix() & demo.matrix()).sum() < 0.25 * len(demo.links)
    assert sorted(rewired.pmids) == sorted(demo.pmids)


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.01, 0.5], family=3) == pytest.approx([0.03, 1])


def test_overlapping_datasets_count_once_in_mean_ranks():
    small, large = {"a": 0.6, "b": 0.5, "c": 0.5}, {"a": 0.4, "b": 0.7, "c": 0.5}
    found = mean_ranks([*((name, "early", small) for name in "wxyz"), ("v2", "", large)])
    expected = (rankdata([-0.6, -0.5, -0.5]) + rankdata([-0.4, -0.7, -0.5])) / 2
    assert [found.ranks[name] for name in "abc"] == list(expected)
    assert found.blocks == 2
    assert found.critical_difference == pytest.approx(2.394, abs=1e-3)
