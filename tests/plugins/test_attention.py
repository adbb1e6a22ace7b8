import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.testing import assert_close

from cdabench_plugins.shared.attention import Graph, GraphAttention, edge_softmax

NODES, FEATURES, WIDTH = 9, 5, 6


def graph_of(counts, weights=1.0):
    return Graph(csr_array(counts), csr_array((counts > 0) * weights))


@pytest.fixture
def graphs():
    """Two directed multigraphs, in which no edge reaches the first or the last node."""
    torch.manual_seed(0)
    counts = np.random.default_rng(0).choice([0, 0, 1, 3], size=(2, NODES, NODES))
    counts[:, [0, -1]] = 0
    return counts


@pytest.mark.parametrize("heads", [1, 3])
def test_outputs_and_gradients_equal_gatconv(graphs, heads):
    dgl = pytest.importorskip("dgl")
    from mhda_dgl import gatconv_tensors

    weights = 0.5 + torch.rand(NODES, NODES)
    ours = GraphAttention(
        [graph_of(each, weights.numpy()) for each in graphs], FEATURES, WIDTH, heads
    )
    torch.nn.init.normal_(ours.bias)
    features, direction = torch.randn(NODES, FEATURES), torch.randn(NODES, WIDTH)
    output = ours(features)
    (output * direction[:, None]).sum().backward()
    gradients = {name: parameter.grad for name, parameter in ours.named_parameters()}

    for number, counts in enumerate(graphs):
        targets, sources = (ends.repeat(counts[counts > 0]) for ends in counts.nonzero())
        theirs = dgl.nn.GATConv(FEATURES, WIDTH // heads, heads, allow_zero_in_degree=True)
        theirs.load_state_dict(gatconv_tensors(ours.state_dict(), number))
        graph = dgl.graph((sources, targets), num_nodes=NODES)
        expected = theirs(graph, features, edge_weight=weights[targets, sources]).flatten(1)
        (expected * direction).sum().backward()
        assert_close(output[:, number], expected)
        assert_close(
            gatconv_tensors(gradients, number),
            {name: parameter.grad for name, parameter in theirs.named_parameters()},
        )


@pytest.mark.parametrize("scoring", ["dot", "mean"])
def test_other_scorings_equal_a_dense_softmax(graphs, scoring):
    layer = GraphAttention([graph_of(graphs[0])], FEATURES, WIDTH, scoring=scoring)
    features = torch.randn(NODES, FEATURES)
    values = features @ layer.weight
    logits = values @ values.T / WIDTH**0.5 if scoring == "dot" else 0
    attention = (logits + torch.tensor(graphs[0]).log()).softmax(1).nan_to_num()
    assert_close(layer(features)[:, 0], attention @ values)


def test_a_graph_without_edges_gives_the_bias():
    layer = GraphAttention([graph_of(np.zeros((NODES, NODES)))], FEATURES, WIDTH)
    torch.nn.init.normal_(layer.bias)
    output = layer(torch.ones(NODES, FEATURES))
    output.sum().backward()
    assert_close(output, layer.bias.expand(NODES, 1, WIDTH))
    assert not layer.weight.grad.any()


def test_edge_softmax_survives_extreme_logits():
    logits, targets = torch.tensor([1e4, -1e4, 1e4, -1e4]), torch.tensor([2, 0, 2, 2])
    assert edge_softmax(logits, targets, 3).tolist() == [0.5, 1.0, 0.5, 0.0]
