from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import cdabench
from cdabench.testing import first_view, measure_fold, synthetic_dataset
from cdabench_plugins.mhda import Mhda
from cdabench_plugins.mhda.decoders import FactorisationMachine
from cdabench_plugins.mhda.encoder import Encoder
from cdabench_plugins.mhda.graphs import similarity_graph
from cdabench_plugins.mhda.network import Network, contrastive_loss

ABLATIONS = [
    *(
        {"circrna_similarity": circrnas, "disease_similarity": diseases}
        for circrnas, diseases in product(["integrated", "functional"], ["integrated", "semantic"])
    ),
    *({"views": view} for view in ["jaccard", "integrated"]),
    {"fusion": "mean"},
    {"gate": "none"},
    *({"gate": "fixed", "alpha": alpha} for alpha in [0, 0.5, 1]),
    *({"decoder": name} for name in ["original-dual-stream", "mlp", "bilinear", "euclidean"]),
    *({"classifier": name} for name in ["svm", "knn", "fm", "euclidean", "bilinear"]),
]
SETTINGS = [
    {},
    {"neighbours": 3},
    {"threshold": 0.4},
    {"weighted_edges": True},
    {"weighted_edges": True, "circrna_similarity": "gip"},
    {"attention_dropout": 0.0},
    {"l2": 0.1},
    {"hidden": 8},
    {"dropout": 0.0},
    {"batch_size": 64},
    {"decay": 0.5, "decay_every": 1},
    {"label_smoothing": 0.5},
    {"contrastive_weight": 1.0},
    {"classifier": "knn"},
    {"classifier": "knn", "knn_neighbours": 3},
]


@pytest.fixture(scope="module")
def view():
    return first_view(synthetic_dataset(90, 24, 150))


def scores_of(view, **params):
    """Fit briefly, on a view with only the inputs that the variant declares."""
    model = Mhda(**{"epochs": 3, "learning_rate": 0.01} | params)
    declared = replace(view, side=view.side.select(model.used_inputs()))
    return model.score(declared, np.random.default_rng(0))


def without_validation(view):
    nothing = slice(0)
    pairs, labels = view.validation_pairs[nothing], view.validation_labels[nothing]
    return replace(view, validation_pairs=pairs, validation_labels=labels)


def test_it_finds_the_structure_planted_in_demo(demo):
    fold = cdabench.split(demo, "5fold").folds[0]
    assert measure_fold(Mhda(), demo, fold)["matched_auc"] > 0.7


def test_it_has_as_many_parameters_as_the_authors_network(real_data):
    view, rng = first_view(real_data("circr2disease")), np.random.default_rng(0)
    for model, expected in ((Mhda(), 66_210), (Mhda(fusion="mean"), 66_154)):
        network = Network(Encoder(view, model, rng, torch.device("cpu")), model, rng)
        assert sum(each.numel() for each in network.parameters()) == expected


def test_variants_that_differ_only_in_the_values_of_similarities_are_one_model(view):
    default = scores_of(view)
    for circrnas, diseases in product(["integrated", "gip"], repeat=2):
        variant = scores_of(view, circrna_similarity=circrnas, disease_similarity=diseases)
        np.testing.assert_array_equal(variant, default)
    np.testing.assert_array_equal(scores_of(view, views="jaccard"), scores_of(view, views="cosine"))


@pytest.mark.parametrize("variants", [ABLATIONS, SETTINGS], ids=["ablations", "settings"])
def test_every_variant_gives_finite_scores_of_its_own(view, variants):
    results = {str(params): scores_of(view, **params) for params in variants}
    for name, scores in results.items():
        assert scores.dtype == np.float32, name
        assert np.isfinite(scores).all(), name
    for left, right in combinations(results, 2):
        assert np.abs(results[left] - results[right]).max() > 1e-4, (left, right)


def test_nodes_without_cross_type_neighbours_get_finite_scores(view):
    sparse = replace(view, positives=view.positives[(view.positives > 3).all(axis=1)])
    scores = scores_of(sparse, gate="fixed", alpha=0)
    assert np.isfinite(scores).all()
    assert scores.std() > 0


def test_a_single_link_is_enough_for_finite_scores(view):
    scores = scores_of(replace(view, positives=view.positives[:1], negatives=view.negatives[:1]))
    assert np.isfinite(scores).all()


def test_validation_chooses_the_epoch_and_is_not_fitted(view):
    labels, pairs = view.validation_labels, tuple(view.validation_pairs.T)
    by_epoch = [scores_of(without_validation(view), epochs=epochs) for epochs in (1, 2, 3)]
    for wanted in (labels, ~labels):
        chosen = scores_of(replace(view, validation_labels=wanted), validate_every=1)
        best = np.argmax([cdabench.auc(wanted, scores[pairs]) for scores in by_epoch])
        np.testing.assert_array_equal(chosen, by_epoch[best])


def test_a_graph_keeps_ties_and_counts_the_members_of_a_group(view):
    # The groups are: two circRNAs with disease 0, one with both, one with disease 1, two empty.
    links = np.array([[0, 0], [1, 0], [2, 0], [2, 1], [3, 1]])
    axis = replace(view, shape=(6, 2), positives=links).circrnas

    def graph(**params):
        only = similarity_graph(axis, "jaccard", Mhda(neighbours=2, weighted_edges=True, **params))
        return [matrix.toarray().tolist() for matrix in only]

    counts, weights = graph()
    assert counts == [[2, 0, 0, 0], [2, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    assert weights == [[1, 0, 0, 0], [0.5, 1, 0.5, 0], [0, 0.5, 1, 0], [0, 0, 0, 1]]
    assert graph(threshold=0.5)[0][1] == [0, 1, 0, 0]


def test_the_factorisation_machine_sums_over_pairs_of_entries():
    machine, vector = FactorisationMachine(4), torch.tensor([1.0, -2.0, 3.0, 0.5])
    products = sum(
        machine.factors[i] @ machine.factors[j] * vector[i] * vector[j]
        for i, j in combinations(range(4), 2)
    )
    assert_close(machine(vector[None])[0], machine.linear(vector) + products)


@pytest.mark.parametrize(
    ("links", "expected"),
    [(1, 0.4**2 + 1 / 2), (3, (0.4**2 + 2**2) / 3), (0, (0.6**2 + 1) / 3)],
)
def test_the_contrastive_loss_by_hand(links, expected):
    circrnas = torch.tensor([[3.0, 4.0], [2.0, 0.0], [-1.0, 0.0]])  # Cosines 0.6, 1 and -1.
    loss = contrastive_loss(circrnas, torch.tensor([[1.0, 0.0]] * 3), links)
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"alpha": 0.3}, "alpha has no effect with gate = adaptive"),
        ({"views": "cosine", "fusion": "mean"}, "fusion has no effect with views = cosine"),
        ({"views": "jaccard", "disease_similarity": "gip"}, "disease_similarity has no effect"),
        ({"decoder": "mlp", "classifier": "svm"}, "classifier has no effect with decoder = mlp"),
    ],
)
def test_senseless_combinations_are_refused(params, message):
    with pytest.raises(cdabench.InputError, match=message):
        cdabench.get_model(Mhda, **params)


def test_every_variant_can_be_rebuilt_from_all_its_parameters():
    for params in ABLATIONS:
        values = Mhda(**params).model_dump()
        assert Mhda(**values).model_dump() == values


def test_semantics_are_needed_only_by_the_views_that_use_them():
    assert Mhda().used_inputs() == Mhda(views="jaccard", neighbours=5).used_inputs() == ()
    assert Mhda(circrna_similarity="functional").used_inputs() == ("semantics",)
    assert Mhda(neighbours=5).used_inputs() == ("semantics",)
