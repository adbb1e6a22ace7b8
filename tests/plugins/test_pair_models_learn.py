"""The models that classify pairs find planted structure, and cope with sparse side inputs."""

from dataclasses import replace

import numpy as np
import pytest

from cdabench import MirnaLinks, SideInputs, get_model, split, testing

SHORT_FITS = {
    "gatcl2cd": {"epochs": 25, "learning_rate": 1e-3, "heads": 2},
    "hgecda-like": {"epochs": 6, "walks": 4},
    "kgancda": {"epochs": 8, "classifier_epochs": 10, "classifier_rate": 5e-3},
    "kgetcda": {"epochs": 8, "triple_steps": 3, "classifier_rate": 5e-3},
}


@pytest.mark.parametrize("name", SHORT_FITS)
def test_a_short_fit_finds_the_planted_themes(name, demo):
    fold = split(demo, "5fold").folds[0]
    metrics = testing.measure_fold(get_model(name, **SHORT_FITS[name]), demo, fold)
    assert metrics["matched_auc"] > 0.65


@pytest.mark.parametrize("name", ["hgecda-like", "kgancda", "kgetcda"])
@pytest.mark.parametrize("count", [0, 1])
def test_scores_are_finite_with_hardly_any_side_link(name, count):
    links = np.zeros((count, 2), dtype=np.int64)
    side = SideInputs(mirnas=MirnaLinks(count, links, links[:0]))
    view = replace(testing.first_view(testing.synthetic_dataset(20, 6, 24)), side=side)
    scores = get_model(name, **get_model(name).quick).score(view, np.random.default_rng(0))
    assert scores.shape == view.shape
    assert scores.dtype == np.float32
    assert np.isfinite(scores).all()
