"""The models that classify pairs cope with sparse side inputs."""

from dataclasses import replace

import numpy as np
import pytest

from cdabench import MirnaLinks, SideInputs, get_model, testing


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
