"""KGANCDA and KGETCDA against their equations, written out with dense matrices and loops."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from cdabench import InputError, get_model, testing
from cdabench_plugins.kgancda import Kgancda
from cdabench_plugins.kgancda.network import TranslationEmbedding
from cdabench_plugins.kgetcda import Kgetcda, negatives
from cdabench_plugins.kgetcda.network import TransformerEmbedding
from cdabench_plugins.shared.knowledge_graph import KnowledgeGraph


@pytest.fixture(scope="module")
def view():
    return testing.first_view(testing.synthetic_dataset(30, 8, 45))


@pytest.fixture(scope="module")
def graph(view):
    return KnowledgeGraph(view)


@pytest.fixture
def rng():
    torch.manual_seed(0)
    return np.random.default_rng(0)


def triples(graph):
    return list(zip(graph.relation, graph.head, graph.tail, strict=True))


def build(kind, model, graph, rng):
    return kind(model, graph, rng, torch.device("cpu")).eval()


def test_the_graph_holds_each_link_in_both_directions(view, graph):
    circrna, disease, mirna, lncrna = np.cumsum([0, *view.shape, view.mirnas.count])
    forward = [
        (view.positives, circrna, disease),
        (view.mirnas.circrna_mirna, circrna, mirna),
        (view.mirnas.mirna_disease, mirna, disease),
        (view.lncrnas.mirna_lncrna, mirna, lncrna),
        (view.lncrnas.lncrna_disease, lncrna, disease),
    ]
    expected = []
    for relation, (links, heads, tails) in enumerate(forward):
        for head, tail in links + np.array([heads, tails]):
            expected += [(relation, head, tail), (relation + 5, tail, head)]
    assert sorted(triples(graph)) == sorted(expected)


def test_batches_have_distinct_heads_true_tails_and_false_ones(view, graph, rng):
    known = set(triples(graph))
    for count in (10, 10_000):
        ranked = [(0, *each) for each in graph.draw_links(count, rng).T]
        for batch in (ranked, graph.draw_triples(count, rng).T):
            assert 10 <= len({head for _, head, _, _ in batch}) == len(batch) <= count
            for relation, head, tail, false_tail in batch:
                assert (relation, head, tail) in known
                assert (relation, head, false_tail) not in known
        assert {each[3] - view.shape[0] for each in ranked} <= set(range(view.shape[1]))


def test_propagation_starts_even_and_then_follows_the_attention(graph, rng):
    network = build(TranslationEmbedding, Kgancda(width=6), graph, rng).requires_grad_(False)
    vectors = network.entities.normal_(std=3)
    adjacency = torch.zeros(10, graph.entities, graph.entities)
    logits = torch.full(adjacency.shape[1:], -torch.inf)
    for relation, head, tail in triples(graph):
        matrix, shift = network.matrices[relation], network.relations[relation]
        adjacency[relation, head, tail] = 1
        logits[head, tail] = (vectors[tail] @ matrix) @ torch.tanh(vectors[head] @ matrix + shift)

    identity = torch.eye(graph.entities)
    even = functional.normalize(adjacency, p=1, dim=2).sum(0)
    torch.testing.assert_close(network.propagation @ identity, even)
    network.attend()
    torch.testing.assert_close(network.propagation @ identity, logits.softmax(1).nan_to_num())


def two_terms(layer, own, neighbours):
    terms = layer.of_sum(own + neighbours), layer.of_product(own * neighbours)
    return sum(functional.leaky_relu(each, 0.2) for each in terms)


def one_term(layer, own, neighbours):
    return functional.leaky_relu(layer.of_sum(own + neighbours), 0.01)


@pytest.mark.parametrize(
    ("kind", "model", "aggregate"),
    [(TranslationEmbedding, Kgancda, two_terms), (TransformerEmbedding, Kgetcda, one_term)],
)
def test_the_link_loss_has_the_gradient_of_its_dense_form(kind, model, aggregate, graph, rng):
    network = build(kind, model(penalty=0.1), graph, rng)
    dense = network.propagation @ torch.eye(graph.entities)
    outputs = [network.entities]
    for layer in network.layers:
        outputs.append(aggregate(layer, outputs[-1], dense @ outputs[-1]))
    vectors = torch.cat([outputs[0], *map(functional.normalize, outputs[1:])], 1)
    assert vectors.shape[1] == 92
    batch = torch.tensor(graph.draw_links(12, rng))
    plain = sum(
        functional.softplus(c @ unlinked - c @ linked)
        + 0.1 * (c @ c + linked @ linked + unlinked @ unlinked) / 2
        for c, linked, unlinked in vectors[batch.T]
    )
    parameters = [network.entities, *network.layers.parameters()]
    torch.testing.assert_close(
        torch.autograd.grad(network.link_loss(batch), parameters),
        torch.autograd.grad(plain / 12, parameters),
        atol=1e-5,
        rtol=1e-4,
    )


def test_kgancda_ranks_triples_by_translation_distance(graph, rng):
    network = build(TranslationEmbedding, Kgancda(penalty=0.1), graph, rng)
    batch = torch.tensor(graph.draw_triples(12, rng))
    losses = []
    for relation, *ends in batch.T:
        head, tail, false = (network.entities[each] @ network.matrices[relation] for each in ends)
        shift = network.relations[relation]
        gap = (head + shift - tail).square().sum() - (head + shift - false).square().sum()
        squares = sum(each @ each for each in (head, shift, tail, false))
        losses.append(functional.softplus(gap) + 0.1 * squares / 2)
    found = network.triple_loss(batch[0], network.entities[batch[1:]])
    torch.testing.assert_close(found, torch.stack(losses).mean())


def test_kgetcda_reads_the_relation_token_of_a_whole_encoder_layer(graph, rng):
    network = build(TransformerEmbedding, Kgetcda(penalty=0.1, heads=3), graph, rng)
    layer, batch = network.encoder, torch.tensor(graph.draw_triples(12, rng))
    heads, tails, false = ends = network.entities[batch[1:]]
    relations = network.relation_norm.train()(network.relations[batch[0]])
    tokens = torch.stack([network.head_norm.train()(heads), relations], 1)
    projections = (each(tokens) for each in (layer.query, layer.key, layer.value))
    attended = functional.scaled_dot_product_attention(
        *(each.view(12, 2, 3, -1).transpose(1, 2) for each in projections)
    )
    hidden = layer.attention_norm(tokens + layer.projection(attended.transpose(1, 2).flatten(2)))
    output = layer.output_norm(hidden + layer.feed_forward(hidden))[:, 1]
    squares = (tails**2 + false**2).sum(1) + (tokens**2).sum((1, 2)) / 32
    plain = functional.softplus((output * false).sum(1) - (output * tails).sum(1)) + 0.05 * squares
    torch.testing.assert_close(network.triple_loss(batch[0], ends), plain.mean())


@pytest.mark.parametrize("leaked", [False, True])
@pytest.mark.parametrize("neighbours", [0, 3, 100])
def test_kgetcda_avoids_the_diseases_of_similar_circrnas(view, neighbours, leaked, monkeypatch):
    monkeypatch.setattr(negatives, "ROWS_AT_ONCE", 7)
    if leaked:
        view = replace(view, _profile_pairs=np.vstack([view.positives, view.validation_pairs]))
    expected = view.links > 0
    for row, similarities in enumerate(view.circrnas.similarity("integrated").round(10)):
        others = [each for each in np.argsort(-similarities, kind="stable") if each != row]
        avoided = view.links[[row, *others[:neighbours]]].any(axis=0)
        if not avoided.all():
            expected[row] = avoided
    assert np.array_equal(negatives.avoided_pairs(view, neighbours).toarray() > 0, expected)


@pytest.mark.parametrize("model", [Kgancda, Kgetcda])
@pytest.mark.parametrize("change", [{"attention": False}, {"triple_steps": 0}])
def test_options_of_the_embedding_stage_reach_the_scores(model, change, view):
    models = model(**model.quick), model(**model.quick | change)
    assert not np.allclose(*(each.score(view, np.random.default_rng(0)) for each in models))


def test_layers_that_would_have_no_unit_are_refused():
    with pytest.raises(InputError, match="4 layers need a layer_width of at least 8, not 4"):
        get_model(Kgancda, layer_width=4)
