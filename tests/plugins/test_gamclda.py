"""GAMCLDA against its equations on the dense graph of all nodes."""

from dataclasses import replace

import pytest
import torch
from torch.nn.functional import binary_cross_entropy

from cdabench import SideInputs
from cdabench_plugins.gamclda import Gamclda
from cdabench_plugins.gamclda.network import Network
from plain_autoencoders import CPU, assert_same_gradients, double_precision, normalised, small_view


@pytest.mark.parametrize("leaky", [False, True])
@pytest.mark.parametrize("kind", ["integrated", "gip"])
@double_precision()
def test_gradients_and_scores_are_those_of_the_plain_network(kind, leaky):
    view = small_view(leaky)
    if kind == "gip":
        view = replace(view, side=SideInputs())
    network = Network(Gamclda(projection=12, hidden=8, embedding=4), view, CPU)
    links, rows = torch.tensor(view.links), view.shape[0]
    graph = torch.eye(sum(view.shape))
    graph[:rows, rows:], graph[rows:, :rows] = links, links.T
    graph = normalised(graph)
    circrnas = torch.tensor(view.circrnas.similarity("gip")) @ network.circrna_projection
    diseases = torch.tensor(view.diseases.similarity(kind)) @ network.disease_projection
    nodes = torch.cat([circrnas, diseases]).relu()
    embedded = graph @ torch.relu(graph @ nodes @ network.first.weight) @ network.second.weight
    logits = embedded[:rows] @ embedded[rows:].T

    loss = binary_cross_entropy(logits.sigmoid(), links, 1 + 199 * links)
    assert_same_gradients(network.loss(), loss, network.parameters())
    torch.testing.assert_close(network(), logits.sigmoid())


def test_a_score_that_rounds_to_one_has_a_loss_of_100_and_no_gradient():
    view = small_view()
    network = Network(Gamclda(), view, CPU)
    for weights in network.parameters():
        torch.nn.init.ones_(weights)
    assert (network() == 1).all()

    loss = network.loss()
    loss.backward()
    assert loss.item() == pytest.approx(100 * (view.links == 0).mean())
    assert not any(weights.grad.any() for weights in network.parameters())
