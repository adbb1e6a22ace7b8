"""CDA-SKAG and its ablations against their equations on dense node x node matrices."""

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy, leaky_relu

from cdabench import InputError, get_model
from cdabench_plugins.cda_skag import CdaSkag
from cdabench_plugins.cda_skag.network import Network
from cdabench_plugins.shared import sparse
from cdabench_plugins.shared.fusion import kernel_fusion
from plain_autoencoders import (
    CPU,
    PlainDropout,
    assert_same_gradients,
    double_precision,
    no_dropout,
    normalised,
    small_view,
)

VARIANTS = [
    {"neighbours": 6},
    {"neighbours": 2, "own_weight": 1, "attention_rounds": 4},
    {"neighbours": 6, "layers": 3, "dropout": 0.2},
    {"fusion": "filling", "attention": False, "positive_weight": 1},
    {"fusion": "linear", "layers": 2, "delta": 0.3},
]


def plain_similarity(model, axis, kind):
    own, gip = axis.similarity(kind), axis.similarity("gip")
    if model.fusion == "kernel":
        return kernel_fusion(
            own, gip, np.arange(len(gip)), k=model.neighbours, alpha=0.1, rounds=11
        )
    return np.where(own > 0, own, gip) if model.fusion == "filling" else (own + gip) / 2


def plain_attention(model, enhancer, similarity, embedding):
    neighbours = (similarity > 0) | torch.eye(len(similarity), dtype=bool)
    hidden = embedding
    for _ in range(model.attention_rounds - 1):
        projected = hidden @ enhancer.projection
        logits = (projected @ enhancer.ends[:, 0])[:, None] + projected @ enhancer.ends[:, 1]
        shares = leaky_relu(logits, 0.2).masked_fill(~neighbours, -torch.inf).softmax(1)
        total = model.own_weight * embedding + model.neighbour_weight * shares @ hidden
        hidden = total / (model.own_weight + model.neighbour_weight * shares.sum(1, keepdim=True))
    return hidden


def plain_side(model, side, similarity, links, drop):
    similarity = torch.tensor(similarity)
    graph, weights = normalised(similarity), [layer.weight for layer in side.layers]
    assert len(weights) == 2 * model.layers
    hidden = torch.tanh(graph @ drop(links, links > 0) @ weights[0])
    for weight in weights[1 : model.layers]:
        hidden = torch.tanh(graph @ drop(hidden) @ weight)
    if model.attention:
        hidden = plain_attention(model, side.enhancer, similarity, hidden)
    for weight in weights[model.layers : -1]:
        hidden = torch.tanh(graph @ drop(hidden) @ weight)
    return torch.sigmoid(graph @ drop(hidden) @ weights[-1])


@pytest.mark.parametrize("dense_from", [0, 2], ids=["dense", "sparse"])
@pytest.mark.parametrize("leaky", [False, True])
@pytest.mark.parametrize("params", VARIANTS, ids=str)
@double_precision()
def test_gradients_and_scores_are_those_of_the_plain_network(
    params, leaky, dense_from, monkeypatch
):
    monkeypatch.setattr(sparse, "DENSE_FROM", dense_from)
    model, view = CdaSkag(hidden=12, **params), small_view(leaky)
    network = Network(model, view, np.random.default_rng(1), CPU)
    links = torch.tensor(view.links)

    def outputs(drop):
        rows = plain_similarity(model, view.circrnas, "functional")
        columns = plain_similarity(model, view.diseases, "semantic")
        yield model.delta, plain_side(model, network.circrnas, rows, links, drop)
        yield 1 - model.delta, plain_side(model, network.diseases, columns, links.T, drop).T

    weights = torch.where(links > 0, model.positive_weight, 1.0)
    dropped = outputs(PlainDropout(model.dropout, 1))
    loss = sum(share * binary_cross_entropy(side, links, weights) for share, side in dropped)
    assert_same_gradients(network.loss(), loss, network.parameters())
    expected = sum(share * side for share, side in outputs(no_dropout))
    torch.testing.assert_close(network.eval()(), expected)


def test_one_attention_round_is_no_attention():
    scores = [
        CdaSkag(**CdaSkag.quick, **params).score(small_view(), np.random.default_rng(0))
        for params in ({"attention_rounds": 1}, {"attention": False}, {})
    ]
    np.testing.assert_array_equal(scores[0], scores[1])
    assert not np.array_equal(scores[0], scores[2])


@pytest.mark.parametrize(
    "params",
    [
        {"fusion": "linear", "neighbours": 5},
        {"attention": False, "attention_rounds": 3},
        {"attention_rounds": 1, "own_weight": 2},
    ],
)
def test_an_option_without_effect_is_refused(params):
    cause, option = params
    with pytest.raises(InputError, match=f"{option} has no effect with {cause}"):
        get_model(CdaSkag, **params)
