"""GATCL2CD against its plain form: every node and edge, on DGL's own layer."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from cdabench import SideInputs, testing
from cdabench_plugins.gatcl2cd import Gatcl2cd, attention
from cdabench_plugins.gatcl2cd.graph import training_graph
from cdabench_plugins.gatcl2cd.network import Network
from plain_autoencoders import double_precision


@pytest.fixture(autouse=True)
def exact():
    with double_precision():
        yield


@pytest.fixture(params=["semantics", "links alone", "leaked profiles"])
def view(request):
    view = testing.first_view(testing.synthetic_dataset(40, 8, 50))
    if request.param == "links alone":
        return replace(view, side=SideInputs())
    if request.param == "leaked profiles":
        held_out = view.validation_pairs[view.validation_labels]
        return replace(view, _profile_pairs=np.concatenate([view.positives, held_out]))
    return view


def plain_logits(model, view, network):
    dgl = pytest.importorskip("dgl")
    kind = "gip" if view.side.semantics is None else "integrated"
    kernels = view.circrnas.similarity(kind), view.diseases.similarity(kind)
    circrnas, diseases = (each > model.threshold for each in kernels)
    graph = dgl.graph(np.block([[circrnas, view.links], [view.links.T, diseases]]).nonzero())
    features = torch.cat(
        [torch.tensor(kernels[side]) @ network.projections[side].weight for side in (0, 1)]
    )
    ours = network.attention
    layer = dgl.nn.GATv2Conv(
        model.width, model.width, model.heads, negative_slope=model.negative_slope
    )
    weights = {
        "attn": ours.direction[None],
        **dict(ours.source.named_parameters("fc_src")),
        **dict(ours.target.named_parameters("fc_dst")),
    }
    images = torch.func.functional_call(layer, weights, (graph, features), strict=True)[:, None]
    maps = [functional.conv2d(images, each.weight[:, None], each.bias) for each in network.filters]
    nodes = torch.cat([each.relu().flatten(1) for each in maps], 1)
    return network.perceptron(nodes[: view.shape[0], None] * nodes[view.shape[0] :])[..., 0]


@pytest.mark.parametrize("threshold", [0.5, 0.2])
def test_scores_and_gradients_equal_the_plain_form(view, threshold, monkeypatch):
    monkeypatch.setattr(attention, "CHUNK_VALUES", 5000)
    model = Gatcl2cd(heads=2, width=33, dropout=0, threshold=threshold)
    network = Network(model, view, np.random.default_rng(0), torch.device("cpu"))
    for layer in (network.attention.source, network.attention.target):
        torch.nn.init.normal_(layer.bias)
    expected = plain_logits(model, view, network)
    rows, columns = torch.cartesian_prod(
        torch.tensor(np.flatnonzero(view.circrnas.degree)), torch.arange(view.shape[1])
    ).T
    parameters, signs = list(network.parameters()), torch.randn(len(rows))

    torch.testing.assert_close(
        torch.autograd.grad(network(rows, columns) @ signs, parameters),
        torch.autograd.grad(expected[rows, columns] @ signs, parameters),
    )
    np.testing.assert_allclose(network.eval().all_pairs(), expected.detach(), atol=1e-9)


def test_training_sends_no_message_to_a_circrna_without_links(view):
    graph, _ = training_graph(view, 0.2)
    unlinked = np.isin(graph.group, view.circrnas.group[view.circrnas.degree == 0])
    assert np.array_equal(np.diff(graph.edges.indptr) == 0, unlinked)


def test_the_authors_size_has_their_number_of_features():
    assert Gatcl2cd(heads=8, width=128).features == 2778
