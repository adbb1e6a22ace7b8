"""No rule without biology, and no use of the validation pairs, earns a rank."""

import numpy as np
import pytest

import cdabench
import faulty
import shortcuts
from cdabench.rna import kind_named
from cdabench.testing import measure_fold

REFITTED = ["by-study", "temporal", "cold-circrna", "cold-disease"]


class Greedy(faulty.Votes):
    """Fits every validation link that it can find."""

    name = "greedy"

    def score(self, view, rng):
        links = view.links.copy()
        for each in (view, view.for_selection(), view.for_selection().for_selection()):
            links[tuple(each.validation_pairs[each.validation_labels].T)] = 1
        return links @ links.T @ links


class Plain(Greedy):
    name = "plain"

    def score(self, view, rng):
        return view.links @ view.links.T @ view.links


@pytest.mark.parametrize("protocol", shortcuts.PROTOCOLS)
def test_no_rule_without_biology_shows_skill(protocol, real_data):
    estimates, coverage = shortcuts.measure(protocol, repeats=1)
    assert coverage > 0.7
    for rule in shortcuts.RULES:
        own, lead = estimates[rule.name]
        assert lead.low < 0, rule.name
        assert own.low <= 0.5 + 1e-6 or rule.name == "thousands", rule.name
    assert estimates["three-bits"][0].value == pytest.approx(0.5, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "same", "other"),
    [
        ("hsa_circ_0000284", "HSA_CIRC_0001946", "hsa_circ_0001947"),
        ("hsa_circ_0009000", "hsa_circ_0092399", "circ_0092399"),
        ("hsa_circrna_100290", "hsa_circrna_104916", "hsa_circrna_400001"),
        ("hsa-hipk3_0001", "hsa-foxo3_0012", "hsa_circ_0012"),
        ("chr1:100000-200000", "chr22:1000000-2000000", "chr1:100000|200000"),
        ("circhipk3", "cdr1as", "circrna1312"),
    ],
)
def test_names_share_a_class_by_spelling_and_series_not_by_gene(name, same, other):
    name_class = kind_named("circrna").name_class
    assert name_class(name) == name_class(same) != name_class(other)


@pytest.mark.parametrize("protocol", [*REFITTED, "5fold"])
def test_fitting_the_validation_links_gains_only_under_the_papers_protocols(protocol, demo):
    fold = cdabench.split(demo, protocol).folds[0]
    greedy, plain = (measure_fold(model, demo, fold) for model in (Greedy, Plain))
    assert (greedy == plain) == (protocol in REFITTED)


@pytest.mark.parametrize("protocol", REFITTED)
def test_the_view_for_selection_holds_back_the_validation_pairs(protocol, demo):
    fold = cdabench.split(demo, protocol).folds[0]
    view = fold.view(demo.side, ["names"])
    held = view.for_selection()
    assert len(view.validation_pairs) == 0
    assert np.array_equal(fold.restore(view.links) + 0, demo.matrix() & ~is_in(fold.test, demo))
    assert np.array_equal(fold.restore(view.links - held.links), is_in(fold.validation, demo))
    assert held.validation_labels.sum() == len(fold.validation.links)
    assert not held.links[tuple(held.validation_pairs.T)].any()
    assert np.array_equal(held.names.circrnas, view.names.circrnas)


def is_in(part, dataset):
    mask = np.zeros(dataset.shape, dtype=bool)
    mask[tuple(part.links.T)] = True
    return mask


def test_a_model_that_chooses_its_epoch_trains_anew_for_that_many():
    model = cdabench.get_model(
        "mhda", **cdabench.get_model("mhda").quick | {"epochs": 6, "validate_every": 1}
    )
    (record,) = cdabench.run_records(model, "demo", "temporal", repeats=1, controls=False, jobs=1)
    log = record.folds[0].log
    assert set(log) == {"loss", "validation_auc", "refit_loss"}
    steps, values = np.transpose(log["validation_auc"])
    assert len(log["refit_loss"]) == steps[values.argmax()]


def test_null_degree_is_the_product_of_the_degrees_and_is_at_chance(demo):
    fold = cdabench.split(demo, "by-study").folds[0]
    view = fold.view(demo.side, [])
    scores = cdabench.get_model("null-degree").score(view, fold.rng())
    assert np.array_equal(scores, np.outer(view.links.sum(axis=1) + 1, view.links.sum(axis=0) + 1))
    assert measure_fold("null-degree", demo, fold)["matched_auc"] == 0.5
