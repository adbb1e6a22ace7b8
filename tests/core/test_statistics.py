"""Intervals, tests and ranks."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import rankdata, ttest_1samp
from sklearn.metrics import average_precision_score, roc_auc_score

import cdabench
import faulty
from calibration import calibrate, quick_record, record_of
from cdabench import split
from cdabench.dataset.rewiring import shuffle_papers
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.metrics.resamples import clusterings, resample
from cdabench.protocols.fold import Labelled
from cdabench.stats import estimate, holm, mean_ranks, paired


def width(estimate):
    return estimate.high - estimate.low


def test_a_resample_equals_the_metric_of_the_links_drawn(demo):
    # All test links are in one stratum.
    setting = split(replace(demo, side=demo.side.select(["host_genes"])), "cold-circrna")
    fold, clusters = setting.folds[0], clusterings(setting)
    scores = np.random.default_rng(0).integers(9, size=fold.shape) / 7
    found = resample(scores, fold, evaluate_fold(scores, fold), clusters)
    assert set(found["auc"]) == {"host genes", "papers"}
    count = len(fold.test.negatives)
    times = fold.rng("resample").poisson(1, (count, 500))[fold.rng("groups").permutation(count)]
    for clustering, number in product(clusters, range(3)):
        links = np.repeat(fold.test.links, clustering.weights(fold)[:, number], axis=0)
        drawn = Labelled(links, np.repeat(fold.test.negatives, times[:, number], axis=0))
        values = scores[tuple(drawn.pairs.T)]
        again = evaluate_fold(scores, replace(fold, test=drawn, unused=fold.test.links))
        for name, expected in {
            "matched_auc": again.metrics["matched_auc"],
            "auc": roc_auc_score(drawn.labels, values),
            "aupr": average_precision_score(drawn.labels, values),
        }.items():
            assert found[name][clustering.unit][number] == pytest.approx(expected, abs=1e-6)


def test_the_planted_signal_is_found_and_repeats_narrow_its_interval_only_so_far():
    once, often = (estimate(record_of("gip-rls", split("demo", repeats=count))) for count in (1, 8))
    assert once.p < 1e-6
    assert once.low > 0.6
    assert width(once) / 8**0.5 < width(often) < 0.9 * width(once)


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


RESAMPLING = """
import numpy as np
from cdabench import split
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.metrics.resamples import clusterings, resample

setting = split("demo")
fold = setting.folds[0]
scores = np.random.default_rng(0).random(fold.shape)
found = resample(scores, fold, evaluate_fold(scores, fold), clusterings(setting))
"""


def test_another_process_draws_the_same_resamples():
    # Each model is fitted in a process of its own, so only equal draws make a test paired.
    here = {}
    exec(RESAMPLING, here)
    script = RESAMPLING + "import json; print(json.dumps(found))"
    there = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert json.loads(there.stdout) == here["found"]
    assert len(set(here["found"]["matched_auc"]["papers"])) > 400


@pytest.mark.parametrize("null", ["papers", "rewired"])
def test_nothing_is_found_in_null_data(null, real_data):
    models = [cdabench.get_model("gip-rls")]
    records = calibrate(real_data("circr2disease"), "by-study", null, models, range(15))["gip-rls"]
    found = list(map(estimate, records))
    assert sum(each.p < 0.05 for each in found) <= 2
    assert np.mean([each.value for each in found]) == pytest.approx(0.5, abs=0.01)


def test_the_calibration_measures_the_interval_of_a_record():
    model, setting = cdabench.get_model("gip-rls"), split("demo", "by-study", repeats=2)
    quick = estimate(quick_record(model, setting, record_of("null-random", setting)))
    whole = estimate(record_of(model, setting))
    assert (quick.low, quick.high) == pytest.approx((whole.low, whole.high), abs=1e-5)


def test_shuffled_papers_stay_whole(demo):
    one_block_each = replace(demo, pmids=1 + demo.links[:, 1] + 100 * (demo.links[:, 0] % 3))
    shuffled = shuffle_papers(one_block_each)
    assert len(set(zip(shuffled.pmids, shuffled.links[:, 1], strict=True))) == len(
        set(shuffled.pmids)
    )
    assert (shuffled.matrix() & demo.matrix()).sum() < 0.25 * len(demo.links)
    assert len(shuffled.links) > 0.9 * len(demo.links)


def test_rewiring_keeps_degrees_and_moves_links(demo):
    rewired = cdabench.rewire(demo)
    for axis in (0, 1):
        assert np.array_equal(rewired.matrix().sum(axis), demo.matrix().sum(axis))
    assert (rewired.matrix() & demo.matrix()).sum() < 0.25 * len(demo.links)
    assert sorted(rewired.pmids) == sorted(demo.pmids)


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.01, 0.5], tests=3) == pytest.approx([0.03, 1])


def test_overlapping_datasets_count_once_in_mean_ranks():
    small, large = {"a": 0.6, "b": 0.5, "c": 0.5}, {"a": 0.4, "b": 0.7, "c": 0.5}
    found = mean_ranks([*((name, "early", small) for name in "wxyz"), ("v2", "", large)])
    expected = (rankdata([-0.6, -0.5, -0.5]) + rankdata([-0.4, -0.7, -0.5])) / 2
    assert [found.ranks[name] for name in "abc"] == list(expected)
    assert found.blocks == 2
    assert found.critical_difference == pytest.approx(2.394, abs=1e-3)


def test_a_handful_of_warm_matches_gets_no_interval(real_data):
    record = record_of("gip-rls", split(real_data("circr2disease")))
    assert record.mean("matched_auc_warm") is not None
    assert estimate(record, "matched_auc_warm") is None
    assert estimate(record, "matched_auc_cold") is not None


class Lucky(cdabench.Model):
    """Its seed decides whether its votes point the right way."""

    name = "lucky"

    def score(self, view, rng):
        return rng.choice([-1, 1]) * (view.links @ view.links.T @ view.links)


def test_under_temporal_the_interval_includes_the_variation_between_seeds():
    record = record_of(Lucky, split("demo", "temporal"))
    seeds = np.array(record.metrics["matched_auc"].folds)
    assert len(seeds) == 5
    assert seeds.min() < 0.3 < 0.7 < seeds.max()
    found = estimate(record)
    # The seeds outweigh the resamples, so this is nearly a t test of five values.
    low, high = ttest_1samp(seeds, 0.5).confidence_interval()
    assert found.high == pytest.approx(high, abs=0.02)
    steady = record_of("null-mirna-paths", split("demo", "temporal"))
    assert paired(record, steady).high - paired(record, steady).low > 0.9 * (high - low)
