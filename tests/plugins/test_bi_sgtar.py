"""Bi-SGTAR against its equations on the whole matrix."""

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy, elu, mse_loss

from cdabench_plugins.bi_sgtar import BiSgtar
from cdabench_plugins.bi_sgtar.network import Network
from cdabench_plugins.shared.training import seeded
from plain_autoencoders import CPU, double_precision, small_view

MODEL = BiSgtar(hidden=6, alpha=0.3, gamma=0.2, smoothing=0.05, epochs=8, learning_rate=0.01)


def plain_branch(branch, links):
    inputs = MODEL.smoothing + (1 - 2 * MODEL.smoothing) * links
    gates = torch.sigmoid(inputs @ branch.gate[:-1] + branch.gate[-1])
    code = elu((gates * inputs) @ branch.encoder)
    rebuilt, scores = (torch.sigmoid(code @ head) for head in (branch.decoder, branch.confidence))
    fit = binary_cross_entropy(rebuilt, links) + mse_loss(scores, rebuilt * links)
    return scores, MODEL.beta * fit + (1 - MODEL.beta) * gates.mean()


def plain(network, view):
    links = torch.tensor(view.links)
    rows, row_loss = plain_branch(network.circrnas, links)
    columns, column_loss = plain_branch(network.diseases, links.T)
    scores = MODEL.alpha * rows + (1 - MODEL.alpha) * columns.T
    branches = MODEL.alpha * row_loss + (1 - MODEL.alpha) * column_loss
    return scores, MODEL.gamma * binary_cross_entropy(scores, links) + (1 - MODEL.gamma) * branches


@double_precision()
def test_gradients_are_those_of_the_plain_loss():
    view = small_view()
    network = Network(MODEL, view, CPU)
    expected = torch.autograd.grad(plain(network, view)[1], list(network.parameters()))
    torch.testing.assert_close(network.loss(), plain(network, view)[1].detach())
    network.differentiate()
    found = tuple(parameter.grad for parameter in network.parameters())
    torch.testing.assert_close(found, expected, rtol=1e-7, atol=1e-14)


@pytest.mark.parametrize("leaky", [False, True])
@double_precision()
def test_a_fit_equals_plain_training_whatever_the_profiles(leaky):
    view = small_view()
    with seeded(view, np.random.default_rng(0)):
        network = Network(MODEL, view, CPU)
    optimiser = torch.optim.Adam(network.parameters(), MODEL.learning_rate, weight_decay=1e-8)
    for _ in range(MODEL.epochs):
        optimiser.zero_grad()
        plain(network, view)[1].backward()
        optimiser.step()
    found = MODEL.score(small_view(leaky), np.random.default_rng(0))
    np.testing.assert_allclose(found, plain(network, view)[0].detach(), rtol=1e-8)
