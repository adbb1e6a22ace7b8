"""Every model on a pretend CUDA device, and the faults that this check must catch."""

from dataclasses import replace
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
import torch

import cdabench
from cdabench.models.registry import registered_models
from cdabench.testing import first_view, synthetic_dataset
from cdabench_plugins.shared import dense, sparse
from cdabench_plugins.shared.training import seeded
from pretend_cuda import PlacementError, pretend_cuda


@pytest.fixture(scope="module")
def view():
    return first_view(synthetic_dataset(60, 18, 150))


@pytest.fixture(autouse=True)
def _small_products_count_as_large(monkeypatch):
    """Only large products go to oneDNN, which a model must not call on the device."""
    monkeypatch.setattr(dense, "LEAST_WORK", 1)


def check_on_device(model, view):
    """Fit with ``device="cuda"``, check the fit, and return whether it used the device."""
    with pretend_cuda() as operators:
        scores = model.score(replace(view, device="cuda"), np.random.default_rng(0))
    if not operators:
        return False  # The model does not use torch.
    assert operators["cuda"] > operators["cpu"], "Most of the work stayed on the CPU."
    expected = model.score(view, np.random.default_rng(0))
    np.testing.assert_allclose(scores, expected, atol=1e-3 * expected.std())
    return True


def other_choices(model):
    """Yield each change of one parameter that chooses between parts of the model."""
    for name, field in type(model).model_fields.items():
        if field.annotation is bool:
            yield {name: not field.default}
        elif get_origin(field.annotation) is Literal:
            choices = get_args(field.annotation)
            yield from ({name: choice} for choice in choices if choice != field.default)


def quick_model(name):
    if reason := registered_models()[name].unavailable():
        pytest.skip(reason)
    return cdabench.get_model(name, **registered_models()[name].quick)


@pytest.mark.parametrize("name", registered_models())
def test_a_model_that_uses_torch_computes_on_the_device(name, view):
    model = quick_model(name)
    if check_on_device(model, view):
        for change in other_choices(model):
            assert check_on_device(cdabench.get_model(model, **change), view), change


@pytest.mark.parametrize("dense_from", [0, 2], ids=["dense", "sparse"])
def test_both_forms_of_a_graph_work_on_the_device(dense_from, view, monkeypatch):
    monkeypatch.setattr(sparse, "DENSE_FROM", dense_from)
    assert check_on_device(quick_model("cda-skag"), view)


def model_with(layer):
    """Return a model that applies ``layer`` to its outputs, and takes a step of training."""

    class Small(cdabench.Model):
        name = "small"

        def score(self, view, rng):
            with seeded(view, rng) as device:
                links = torch.tensor(view.links, dtype=torch.float32, device=device)
                weight = torch.eye(view.shape[1], device=device, requires_grad=True)
                layer(links @ weight).square().mean().backward()
                return (links @ (weight - weight.grad)).detach().cpu().numpy()

    return Small()


class ForgetsTheDeviceBackwards(torch.autograd.Function):
    @staticmethod
    def forward(context, outputs):
        return outputs.clone()

    @staticmethod
    def backward(context, gradient):
        return gradient * torch.ones(gradient.shape)


FAULTS = {
    "a constant on the CPU": lambda x: x + torch.ones(x.shape),
    "a constant with one value": lambda x: x * torch.ones(1),
    "a layer that was not moved": lambda x: torch.nn.Linear(x.shape[1], 2)(x),
    "a list of tensors": lambda x: torch.cat([x, torch.ones(x.shape)]),
    "a stack of single numbers": lambda x: torch.stack([x.sum(), torch.tensor(1.0)]),
    "a total on the CPU": lambda x: torch.zeros(()).add_(x.sum()),
    "index_select with CPU indices": lambda x: x.index_select(0, torch.arange(2)),
    "device indices into the CPU": lambda x: torch.ones(x.shape)[x.argmax(0)],
    "numpy()": lambda x: x * x.detach().numpy().sum(),
    "np.asarray": lambda x: x * np.asarray(x.detach()).sum(),
    "a CPU generator": lambda x: x + torch.rand(1, device=x.device, generator=torch.Generator()),
    "oneDNN": lambda x: x.to_mkldnn().to_dense(),
    "a backward pass": ForgetsTheDeviceBackwards.apply,
}
ALLOWED = {
    "a single number on the CPU": lambda x: x * torch.tensor(2.0),
    "CPU indices in brackets": lambda x: x[torch.arange(2)][[0, 1]][np.arange(2)],
    "a copy from the CPU": lambda x: x * torch.empty_like(x).copy_(torch.ones(x.shape)),
    "a trip to the CPU and back": lambda x: x.cpu().to(x.device),
    "Python numbers": lambda x: x * x.max().item() * len(x[0].tolist()),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_of_placement_is_caught(fault, view):
    with pytest.raises(PlacementError):
        check_on_device(model_with(FAULTS[fault]), view)


@pytest.mark.parametrize("use", ALLOWED)
def test_what_cuda_allows_is_accepted(use, view):
    assert check_on_device(model_with(ALLOWED[use]), view)


def test_a_model_that_ignores_the_device_is_caught(view):
    class StaysOnTheCpu(cdabench.Model):
        name = "stays-on-the-cpu"

        def score(self, view, rng):
            return torch.tensor(view.links).softmax(1).numpy()

    with pytest.raises(AssertionError, match="stayed on the CPU"):
        check_on_device(StaysOnTheCpu(), view)


def test_a_model_that_names_cuda_gets_the_device():
    with pretend_cuda():
        made = torch.ones(2, device="cuda"), torch.ones(2).to("cuda:0"), torch.ones(2).cuda()
        layer = torch.nn.Linear(2, 1).to(torch.device("cuda"))
        assert not layer(sum(made)).is_cpu
