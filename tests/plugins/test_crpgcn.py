"""CRPGCN against its equations on dense node x node matrices."""

import numpy as np
import pytest
import torch
from scipy.linalg import block_diag

from cdabench_plugins.crpgcn import Crpgcn
from cdabench_plugins.crpgcn.network import Network
from plain_autoencoders import CPU, assert_same_gradients, double_precision, normalised, small_view


def plain_components(similarity, links, limit):
    step = similarity / similarity.sum(1, keepdims=True)
    walks = 0.9 * np.linalg.inv(np.eye(len(step)) - 0.1 * step.T).T
    rows = np.hstack([np.sort(walks)[:, ::-1], links])
    rows -= rows.mean(0)
    _, sizes, loadings = np.linalg.svd(rows, full_matrices=False)
    loadings = loadings[sizes > 1e-6 * sizes[0]][:limit]
    largest = loadings[np.arange(len(loadings)), np.abs(loadings).round(10).argmax(1)]
    return rows @ loadings.T * np.sign(largest)


@pytest.mark.parametrize("leaky", [False, True])
@pytest.mark.parametrize("params", [{}, {"graph": "heterogeneous"}, {"components": 0.1}], ids=str)
@double_precision()
def test_loss_and_gradients_are_those_of_the_plain_network(params, leaky):
    model, view = Crpgcn(hidden=6, **params), small_view(leaky)
    network, twin = (Network(model, view, np.random.default_rng(1), CPU) for _ in range(2))
    links, limit = view.links, int(model.components * 49)
    rows, columns = view.circrnas.similarity("gip"), view.diseases.similarity("gip")
    features = block_diag(
        plain_components(rows, links, limit), plain_components(columns, links.T, limit)
    )
    features = torch.tensor(features / features.sum(1, keepdims=True))
    graph = torch.eye(49)
    if model.graph == "heterogeneous":
        graph += normalised(torch.tensor(np.block([[rows, links], [links.T, columns]])))
    hidden = torch.relu(graph @ features @ network.weight + network.offsets)
    scores = hidden[:40] @ network.bilinear @ hidden[40:].T
    mask = torch.zeros(view.shape)
    mask.view(-1)[twin.draw_cells()] = 1
    expected = (mask * (scores - torch.tensor(links)) ** 2).mean().sqrt()

    found = network.loss()
    torch.testing.assert_close(network(), scores)
    torch.testing.assert_close(found, expected)
    assert_same_gradients(found, expected, network.parameters())


def test_the_default_graph_is_what_remains_of_the_full_graph_as_integers():
    view = small_view()
    rows, columns = view.circrnas.similarity("gip"), view.diseases.similarity("gip")
    graph = np.block([[rows, view.links], [view.links.T, columns]])
    truncated = (normalised(torch.tensor(graph)) + torch.eye(len(graph))).int()
    np.testing.assert_array_equal(truncated, np.eye(len(graph)))
    assert Crpgcn().graph == "identity"


@pytest.mark.parametrize("negatives", [5, 1000])
def test_each_epoch_has_the_links_and_distinct_unknown_pairs(negatives):
    view = small_view()
    network = Network(Crpgcn(negatives=negatives), view, np.random.default_rng(1), CPU)
    cells = network.draw_cells()
    assert len(set(cells)) == len(cells) == min((negatives + 1) * len(view.positives), 360)
    np.testing.assert_array_equal(view.links.ravel()[cells], network.targets)
    assert (set(cells) == set(network.draw_cells())) == (len(cells) == 360)
