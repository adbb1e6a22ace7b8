"""Sparse products and dropout, and the autoencoders built on them at the edges of their input."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from cdabench import get_model
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.sparse import Sparse
from plain_autoencoders import CPU, double_precision, small_view


@double_precision()
def test_a_sparse_product_adds_repeated_entries_and_has_the_right_gradient():
    matrix = Sparse(np.array([2, 0, 2]), np.array([1, 0, 1]), (4, 3), CPU, np.array([1.0, 2, 3]))
    scaled = matrix.scaled(torch.tensor([10.0, 0, 1]))
    assert (matrix @ torch.eye(3)).tolist() == [[2, 0, 0], [0, 0, 0], [0, 4, 0], [0, 0, 0]]
    assert (scaled @ torch.eye(3)).tolist() == [[0, 0, 0], [0, 0, 0], [0, 13, 0], [0, 0, 0]]
    assert torch.autograd.gradcheck(scaled.__matmul__, torch.randn(3, 2, requires_grad=True))


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_afresh_and_keeps_the_mean(rate):
    dropout, ones = Dropout(rate, np.random.default_rng(0)), torch.ones(301, 333)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(rate, abs=0.005)
    assert (first + second == 0).float().mean() == pytest.approx(rate**2, abs=0.005)
    assert first.max() == pytest.approx(1 / (1 - rate), rel=1e-3)
    assert dropout.eval()(ones) is ones


@pytest.mark.parametrize("name", ["bi-sgtar", "cda-skag", "crpgcn", "gamclda", "gmnn2cd"])
@pytest.mark.parametrize("links", [0, 1])
def test_scores_are_finite_with_almost_no_links(name, links):
    view, model = small_view(), get_model(name)
    view = replace(view, positives=view.positives[:links])
    scores = get_model(model, **model.quick).score(view, np.random.default_rng(0))
    assert (scores.shape, scores.dtype) == (view.shape, np.float32)
    assert np.isfinite(scores).all()
