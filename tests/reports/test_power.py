"""The lead that a board could detect, and the test links that it rests on."""

import numpy as np
import pytest
from scipy.stats import ttest_1samp

import cdabench
from cdabench.records.schema import Resamples
from cdabench.reports.power import board_power, detectable_lead
from cdabench.stats import Estimate
from published_records import copy, table


def run(name, spread, clusters=21):
    """A run with half of its 720 test links in a match, whose resamples have this spread."""
    record = copy(name, skill=0.5)
    assert sum(record.split.facts["test_links"].values()) == 720
    coverage = record.metrics["matched_coverage"].model_copy(update={"mean": 0.5})
    values = 0.5 + np.resize([-spread, spread], 500)
    fields = {
        "metrics": record.metrics | {"matched_coverage": coverage},
        "resamples": {"papers": Resamples.pack(values, clusters)},
    }
    return record.model_copy(update=fields)


def test_a_worked_example():
    # Student's t with 20 degrees of freedom has 0.860 at 0.8, 2.086 at 0.975, 2.845 at 0.995 and
    # 3.153 at 0.9975. Five models make ten pairs.
    intervals = [Estimate(0.5, 0.5 - half, 0.5 + half, 1, "papers") for half in (0.01, 0.0626)]
    power = board_power(run("a", 0.01), intervals, models=5)
    assert power.matched_links == 360
    assert power.lead_over_chance == pytest.approx(0.03 * (2.845 + 0.860), rel=1e-3)
    assert power.lead_between_models == pytest.approx(0.03 * 2**0.5 * (3.153 + 0.860), rel=1e-3)
    assert detectable_lead(1 / 1.96, 1e6, tests=1) == pytest.approx(1.43, abs=0.005)


@pytest.mark.parametrize(("clusters", "tests"), [(15, 1), (100, 24), (100, 276)])
def test_that_lead_is_detected_four_times_in_five(clusters, tests):
    lead = detectable_lead(clusters**-0.5, clusters - 1, tests)
    draws = np.random.default_rng(0).normal(lead, 1, (4000, clusters))
    detected = ttest_1samp(draws, 0, axis=1).pvalue < 0.05 / tests
    assert detected.mean() == pytest.approx(0.8, abs=0.025)


def test_models_that_tie_most_pairs_do_not_flatter_the_board():
    tied = [run(name, 0.001) for name in "abcd"]
    untied = [run(name, 0.04) for name in "efghi"]
    assert table(*tied, untied[0]).power == table(*untied).power
    least = (1 / 12 / 360) ** 0.5 * (2.086 + 0.860)
    assert table(tied[0]).power.lead_over_chance == pytest.approx(least, rel=1e-3)


def test_a_part_of_a_board_gives_the_figures_of_the_whole():
    narrow = run("narrow", 0.02)
    whole = table(narrow, run("wide", 0.04))
    part = whole.only([narrow.id])
    assert part.power == whole.power != table(narrow).power
    text = cdabench.render_leaderboard([part], "markdown")
    assert "about 360 of the 720 test links" in text
    assert f"{whole.power.lead_over_chance:.3f} over chance" in text
    assert f"{whole.power.lead_between_models:.3f} between two models" in text


def test_a_board_without_tests_names_no_lead():
    text = cdabench.render_leaderboard([table(run("a", 0.02, clusters=2))], "markdown")
    assert "about 360 of the 720 test links" in text
    assert "smallest lead" not in text
