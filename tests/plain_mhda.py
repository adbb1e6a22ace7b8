"""MHDA as its equations read: dense matrices, one row per node, and no shortcut.

``weights`` holds tensors by the names that :func:`weights_of` gives them. ``drop(name, matrix)``
applies the dropout of that name.
"""

import torch
from torch.nn.functional import elu, leaky_relu, softplus

SIDES = ("circrnas", "diseases")


def jaccard(profiles):
    shared, sizes = profiles @ profiles.T, profiles.sum(1)
    return (shared / (sizes[:, None] + sizes - shared)).nan_to_num()


def default_graphs(profiles):
    """The 0/1 graphs of the Jaccard, cosine and integrated views."""
    sharing = (profiles @ profiles.T + torch.eye(len(profiles))).sign()
    return [sharing, sharing, torch.ones_like(sharing)]


def attend(targets, sources, graph, vector, drop, name):
    """``graph`` holds each edge's weight, and 0 where there is none."""
    u, v = vector.chunk(2)
    powers = leaky_relu((targets @ u)[:, None] + sources @ v, 0.2).exp() * (graph > 0)
    sums = powers.sum(1, keepdim=True)
    return drop(name, powers / torch.where(sums > 0, sums, 1) * graph) @ sources


def fused_views(weights, side, features, graphs, drop):
    views = []
    for t, graph in enumerate(graphs):
        h = features @ weights[f"{side}.W{t}"]
        g = elu(attend(h, h, graph, weights[f"{side}.a{t}"], drop, f"{side}.{t}"))
        views.append(g @ weights[f"{side}.T{t}"])
    u = torch.stack(views)
    beta = (u @ weights[f"{side}.w"]).softmax(0) if f"{side}.w" in weights else 1 / 3
    return (beta * u).sum(0)


def encode(weights, links, profiles, drop, graphs=None):
    rows = profiles, profiles.T
    graphs = graphs or [default_graphs(each) for each in rows]
    c, d = (
        fused_views(weights, side, jaccard(each), views, drop) @ weights[f"{side}.P"]
        for side, each, views in zip(SIDES, rows, graphs, strict=True)
    )
    embeddings = []
    for side, own, other, views, across in zip(
        SIDES, (c, d), (d, c), graphs, (links, links.T), strict=True
    ):
        same = attend(own, own, views[0], weights[f"{side}.a"], drop, f"{side}.same")
        cross = attend(own, other, across, weights["a_x"], drop, f"{side}.cross")
        gate = weights[f"{side}.g"].sigmoid()
        embeddings.append(elu(gate * same + (1 - gate) * cross))
    return embeddings


def decode(weights, c, d, drop):
    def layer(x, k):
        return x @ weights[f"W{k}"] + weights[f"b{k}"]

    s = layer(drop("structural", layer(c * d, 1).relu()), 2).relu()
    t = layer(drop("semantic", layer(torch.cat([c, d], 1), 3).relu()), 4).relu()
    gamma = (layer(torch.cat([s, t], 1), 5) + weights["delta"]).sigmoid()
    return layer(drop("fused", layer(gamma * s + (1 - gamma) * t, 6).relu()), 7).flatten()


def logits_and_loss(weights, embeddings, pairs, labels, contrasted, drop):
    """The loss has no L2 term."""
    c, d = embeddings
    logits = decode(weights, c[pairs[:, 0]], d[pairs[:, 1]], drop)
    entropy = (softplus(logits) - (0.85 * labels + 0.075) * logits).mean()
    c, d = (each / each.square().sum(1, keepdim=True).clamp(min=1e-12).sqrt() for each in (c, d))
    cosines = c @ d.T
    linked, unknown = cosines[tuple(pairs[labels > 0].T)], cosines[tuple(contrasted.T)]
    return logits, entropy + 0.018 * ((1 - linked).square().mean() + unknown.relu().square().mean())


def weights_of(network):
    """Name the plugin's parameters as the equations do. Gradients flow back to them."""
    encoder, mix, streams = (
        network.encoder,
        network.encoder.heterogeneous,
        network.decoder.represent,
    )
    weights = {"a_x": mix.attention[2].T.flatten(), "delta": streams.offset}
    for k, side in enumerate(SIDES):
        own = getattr(encoder, side)
        for t, first in enumerate(own.weight.chunk(3, 1)):
            weights[f"{side}.W{t}"], weights[f"{side}.T{t}"] = first, own.transforms[t]
            weights[f"{side}.a{t}"] = own.attention[t].T.flatten()
        if own.view_score is not None:
            weights[f"{side}.w"] = own.view_score
        weights[f"{side}.P"] = getattr(mix, f"project_{side}")
        weights[f"{side}.a"], weights[f"{side}.g"] = (
            mix.attention[k].T.flatten(),
            mix.gate_logits[k],
        )
    layers = [each for each in network.decoder.modules() if isinstance(each, torch.nn.Linear)]
    for k, each in enumerate(layers, start=1):
        weights[f"W{k}"], weights[f"b{k}"] = each.weight.T, each.bias
    return weights
