"""The quick product, optimiser and dropout against torch's and NumPy's own."""

import copy
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch import nn

from cdabench_plugins.shared import dense
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.convolution import Dropout, random_words

LAYOUTS = {
    "rows": lambda rows, columns: torch.randn(rows, columns),
    "columns": lambda rows, columns: torch.randn(columns, rows).T,
    "gaps": lambda rows, columns: torch.randn(rows, columns + 3)[:, 2:-1],
    "repeated": lambda rows, columns: torch.randn(columns).expand(rows, columns),
}


@pytest.fixture(autouse=True)
def _small_products_count_as_large(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(dense, "LEAST_WORK", 1)


@pytest.mark.parametrize("sizes", [(37, 19, 23), (60, 50, 3), (1, 7, 1), (5, 1, 9), (0, 4, 3)])
@pytest.mark.parametrize("first", LAYOUTS)
@pytest.mark.parametrize("second", LAYOUTS)
def test_a_product_and_its_gradients_are_those_in_double_precision(first, second, sizes):
    factors = [LAYOUTS[first](*sizes[:2]), LAYOUTS[second](*sizes[1:])]
    left, right = (factor.requires_grad_() for factor in factors)
    found, expected = dense.times(left, right), (left.double() @ right.double()).float()
    torch.testing.assert_close(found, expected)
    pull = torch.randn_like(expected)
    torch.testing.assert_close(*(torch.autograd.grad(x, factors, pull) for x in (found, expected)))


@pytest.fixture
def operator_is(monkeypatch):
    """Return a function that replaces torch's private operator, which is then checked anew."""

    def replace(operator):
        dense._onednn_works.cache_clear()
        monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**operator), raising=False)

    for library in torch.backends.mkl, torch.backends.mkldnn:
        monkeypatch.setattr(library, "is_available", lambda: True)
    yield replace
    dense._onednn_works.cache_clear()


BROKEN_OPERATORS = {
    "missing": {},
    "other arguments": {"_linear_pointwise": lambda left, weight: left @ weight.T},
    "wrong values": {"_linear_pointwise": lambda left, weight, *_: left @ weight},
    "wrong shape": {"_linear_pointwise": lambda left, weight, *_: (left @ weight.T)[None]},
}


@pytest.mark.parametrize("fault", BROKEN_OPERATORS)
def test_products_are_right_if_the_private_operator_is_broken(fault, operator_is):
    operator_is(BROKEN_OPERATORS[fault])
    layer, inputs = dense.Linear(6, 6), torch.randn(4, 6)
    torch.testing.assert_close(dense.times(inputs, layer.weight), inputs @ layer.weight)
    torch.testing.assert_close(layer(inputs), nn.Linear.forward(layer, inputs))


def test_a_sound_private_operator_is_checked_once_and_then_used(operator_is):
    operator = Mock(side_effect=lambda left, weight, *_: left @ weight.T)
    operator_is({"_linear_pointwise": operator})
    dense.times(torch.ones(4, 6), torch.ones(6, 2))
    operator.reset_mock()
    dense.times(torch.ones(4, 6), torch.ones(6, 2))
    operator.assert_called_once()


@pytest.mark.parametrize("shape", [(7,), (5, 7), (2, 5, 7)])
@pytest.mark.parametrize("bias", [False, True])
def test_the_dense_layer_is_torchs(shape, bias):
    layer, inputs = dense.Linear(7, 3, bias=bias), torch.randn(shape, requires_grad=True)
    outputs = layer(inputs), nn.Linear.forward(layer, inputs)
    torch.testing.assert_close(*outputs)
    leaves = [inputs, *layer.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(x.square().sum(), leaves) for x in outputs))


def test_adam_takes_torchs_steps_when_rates_change_and_gradients_are_missing():
    ours = [nn.Parameter(torch.randn(4, 3)) for _ in range(3)]
    theirs = copy.deepcopy(ours)
    quick = Adam(ours[:2], 0.1)
    quick.add_group(ours[2:], 0.02, 0.3)
    groups = [{"params": theirs[:2]}, {"params": theirs[2:], "lr": 0.02, "weight_decay": 0.3}]
    for optimiser, parameters in (quick, ours), (torch.optim.Adam(groups, 0.1), theirs):
        for step in range(9):
            optimiser.param_groups[0]["lr"] *= 0.9
            optimiser.zero_grad()
            sum(weight.sin().sum() for weight in parameters[: 1 + step % 3]).backward()
            optimiser.step()
    torch.testing.assert_close(ours, theirs)


def test_a_mask_of_one_half_is_the_generators_bits():
    mask = Dropout(0.5, np.random.default_rng(0)).mask((7, 11), torch.device("cpu"))
    bits = np.unpackbits(random_words(np.random.default_rng(0), 77).view(np.uint8), count=77)
    np.testing.assert_array_equal(mask, 2 * bits.reshape(7, 11))
