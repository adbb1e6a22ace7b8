"""MHDA, with all its shortcuts, is the same function as its equations on dense matrices."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import binom
from torch.testing import assert_close

import plain_mhda as plain
from cdabench.testing import first_view, synthetic_dataset
from cdabench_plugins.mhda import Mhda
from cdabench_plugins.mhda.attention import Survivors
from cdabench_plugins.mhda.encoder import Encoder
from cdabench_plugins.mhda.fitting import fit, score_all
from cdabench_plugins.mhda.network import Network
from cdabench_plugins.shared.neighbours import top_k_with_ties
from plain_autoencoders import CPU, assert_same_gradients, double_precision


@pytest.fixture(autouse=True)
def exact():
    with double_precision():
        yield


@pytest.fixture(scope="module")
def view():
    view = first_view(synthetic_dataset(80, 24, 100))
    assert view.circrnas.counts.max() > 10
    assert view.circrnas.degree.min() == view.diseases.degree.min() == 0
    return view


def network_of(model, view):
    rng = np.random.default_rng(0)
    network = Network(Encoder(view, model, rng, CPU), model, rng)
    with torch.no_grad():
        for parameter in network.parameters():  # Biases and gates would otherwise all be equal.
            parameter += 0.1 * torch.randn_like(parameter)
    return network


def keep_all(_name, matrix):
    return matrix


def embeddings_of(weights, view, drop=keep_all, graphs=None):
    profiles = torch.tensor(view.circrnas.profiles.toarray()[view.circrnas.group])
    return plain.encode(weights, torch.tensor(view.links), profiles, drop, graphs)


def all_logits(weights, view, graphs=None):
    c, d = embeddings_of(weights, view, graphs=graphs)
    rows, columns = np.indices(view.shape).reshape(2, -1)
    return plain.decode(weights, c[rows], d[columns], keep_all).detach().reshape(view.shape)


def watch(layer, store):
    """Pass each draw of an attention layer's dropout to ``store``, as a target x source matrix."""

    def note(_module, shares, dropped):
        drawn = (dropped / shares[0]).detach()
        if hasattr(layer, "edges"):
            ends = torch.stack([layer.edges.targets, layer.edges.sources])
            drawn = torch.zeros(*(ends.amax(1) + 1)).index_put(tuple(ends), drawn)
        store(drawn)

    layer.dropout.register_forward_hook(note)


def watch_dropout(network, view):
    """Return a ``drop`` for the plain form that repeats the draws of the network's next pass."""
    factors, hidden = {}, []

    def views(side, first):
        group = getattr(view, side).group

        def store(drawn):
            for t, block in enumerate(drawn.split(len(group))):
                factors[f"{side}.{first + t}"] = block[:, group + t * (group.max() + 1)]

        return store

    def across(drawn):
        (n, m), nodes = view.shape, sum(view.shape)
        drawn = torch.nn.functional.pad(drawn, (0, 2 * nodes, 0, 2 * nodes))
        same, cross = drawn[:nodes, :nodes], drawn[nodes : 2 * nodes, nodes : 2 * nodes]
        factors.update({"circrnas.same": same[:n, :n], "diseases.same": same[-m:, -m:]})
        factors.update({"circrnas.cross": cross[:n, -m:], "diseases.cross": cross[-m:, :n]})

    if network.model.attention_dropout:
        for side in plain.SIDES:
            layers = getattr(network.encoder, side).per_node
            watch(layers.sparse, views(side, 0))
            watch(layers.complete, views(side, 2))
        watch(network.encoder.heterogeneous.per_node, across)
    network.decoder.classify[2].register_forward_hook(
        lambda _, given, dropped: hidden.append((dropped / given[0]).nan_to_num().detach())
    )

    def drop(name, matrix):
        if "." not in name:
            return matrix * hidden.pop(0)
        return matrix * factors[name] if factors else matrix

    return drop


def assert_same_function(model, view, graphs=None):
    network = network_of(model, view)
    weights, drop = plain.weights_of(network), watch_dropout(network, view)
    links, negatives = torch.tensor(view.positives), torch.tensor(view.negatives)
    batch, contrasted = negatives[:30], negatives[20:]
    ours = network.loss(links, batch, contrasted)
    labels = torch.cat([torch.zeros(len(batch)), torch.ones(len(links))])
    embeddings = embeddings_of(weights, view, drop, graphs)
    pairs = torch.cat([batch, links])
    _, expected = plain.logits_and_loss(weights, embeddings, pairs, labels, contrasted, drop)
    assert_close(ours, expected)
    assert_same_gradients(ours, expected, network.parameters())
    assert_close(score_all(network.eval(), view), all_logits(weights, view, graphs).float().numpy())


@pytest.mark.parametrize("params", [{}, {"fusion": "mean"}, {"attention_dropout": 0}], ids=str)
def test_logits_and_gradients_agree_draw_for_draw(view, params):
    assert_same_function(Mhda(**params), view)


def test_they_agree_when_an_audit_leaks_links_into_the_similarities(view):
    held_out = view.validation_pairs[view.validation_labels]
    leaky = replace(view, _profile_pairs=np.concatenate([view.positives, held_out]))
    assert len(leaky.circrnas.counts) > len(view.circrnas.counts)
    assert_same_function(Mhda(), leaky)


def test_they_agree_where_the_values_of_similarities_count(view):
    def graph(similarity):
        weights = similarity * (top_k_with_ties(similarity, 4) & (similarity > 0.3 + 1e-9))
        return torch.tensor(weights).fill_diagonal_(1)

    kinds, axes = ("jaccard", "cosine", "integrated"), (view.circrnas, view.diseases)
    graphs = [[graph(axis.similarity(kind)) for kind in kinds] for axis in axes]
    model = Mhda(neighbours=4, threshold=0.3, weighted_edges=True, attention_dropout=0)
    assert_same_function(model, view, graphs)

    # With a rate so low that nothing is dropped, the graphs of single nodes give the same.
    encoder = network_of(model.model_copy(update={"attention_dropout": 1e-12}), view).encoder
    assert_close(encoder.train()(), encoder.eval()())


@pytest.mark.parametrize("size", [1, 2, 7, 200])
def test_the_survivors_of_a_group_are_binomial(size):
    dropout = Survivors(np.array([3, size]), (100_000, 2), 0.42, np.random.default_rng(0))
    kept = (dropout(torch.ones(100_000, 2))[:, 1] * size * 0.58).round().long()
    shares = kept.bincount(minlength=size + 1).cumsum(0) / len(kept)
    assert np.abs(shares.numpy() - binom.cdf(range(size + 1), size, 0.58)).max() < 0.005


def test_training_follows_the_schedule_with_tensorflows_adam(view):
    model = Mhda(epochs=4, batch_size=50, decay=0.5, decay_every=2, dropout=0, attention_dropout=0)
    none = slice(0)
    view = replace(
        view,
        validation_pairs=view.validation_pairs[none],
        validation_labels=view.validation_labels[none],
    )
    network = network_of(model, view)
    weights = {k: v.detach().clone().requires_grad_() for k, v in plain.weights_of(network).items()}
    fit(network, view, np.random.default_rng(1), model.epochs)

    rng, step = np.random.default_rng(1), 0
    pairs = torch.tensor(np.concatenate([view.positives, view.negatives]))
    order = torch.tensor(rng.permutation(len(pairs)))
    means, squares = (dict.fromkeys(weights, 0) for _ in range(2))
    for epoch in range(4):
        for batch in order.split(50):
            drawn = rng.choice(view.negatives, len(batch) // 2, replace=False)
            labels = (batch < len(view.positives)).double()
            _, loss = plain.logits_and_loss(
                weights, embeddings_of(weights, view), pairs[batch], labels, drawn, keep_all
            )
            loss += 0.000075 * sum(each.square().sum() for each in weights.values())
            step += 1
            rate = 0.00028 * 0.5 ** (epoch // 2) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            gradients = torch.autograd.grad(loss, list(weights.values()))
            for (name, weight), gradient in zip(weights.items(), gradients, strict=True):
                means[name] = 0.9 * means[name] + 0.1 * gradient
                squares[name] = 0.999 * squares[name] + 0.001 * gradient**2
                weight.data -= rate * means[name] / (squares[name].sqrt() + 1e-8)
    assert_close(plain.weights_of(network), weights, rtol=0, atol=1e-9)


def test_stock_dgl_layers_give_the_same_scores(view):
    pytest.importorskip("dgl")
    from mhda_dgl import DglEncoder

    network = network_of(Mhda(), view).eval()
    weights, stock = plain.weights_of(network), DglEncoder(view, Mhda()).double().eval()

    def load(layer, vector, weight=None):
        layer.attn_r.data, layer.attn_l.data = vector.detach().reshape(2, 1, 1, -1)
        if weight is not None:
            layer.fc.weight.data = weight.detach().T

    load(stock.cross_type, weights["a_x"])
    for name, side in zip(plain.SIDES, stock.sides, strict=True):
        load(side.same_type, weights[f"{name}.a"])
        for t, layer in enumerate(side.views):
            load(layer, weights[f"{name}.a{t}"], weights[f"{name}.W{t}"])
            side.transforms[t].data = weights[f"{name}.T{t}"]
        for field, key in (("view_score", "w"), ("project", "P"), ("gate_logit", "g")):
            getattr(side, field).data = weights[f"{name}.{key}"]
    assert_close(stock(), network.encoder())
