"""circrank: its arithmetic, what it may depend on, and its skill on planted structure."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import cdabench
from cdabench.testing import first_view, measure_fold
from cdabench_plugins.circrank import Circrank
from cdabench_plugins.circrank.evidence import Evidence, Graph
from cdabench_plugins.circrank.relatives import Relatives, host_genes, traits
from cdabench_plugins.circrank.weights import Round, fit_weights, hide_links


def scores(view, **params):
    return Circrank(**params).score(view, np.random.default_rng(0))


def texts(*values):
    return np.array(values, dtype=object)


def matched_auc(dataset, protocol, **params):
    folds = cdabench.split(dataset, protocol).folds
    return np.mean([measure_fold(Circrank(**params), dataset, x)["matched_auc"] for x in folds])


def test_finds_planted_structure_without_a_link_and_none_in_rewired_links(demo):
    assert matched_auc(demo, "cold-circrna") > 0.75
    assert matched_auc(cdabench.rewire(demo), "5fold") == pytest.approx(0.5, abs=0.04)


def test_is_at_chance_for_unlinked_circrnas_without_side_inputs(demo):
    assert matched_auc(replace(demo, side=cdabench.SideInputs()), "cold-circrna") == 0.5


def test_activity_favours_linked_circrnas_and_leaves_matched_auc_alone(demo):
    view = first_view()
    gain = scores(view, activity=2) - scores(view, activity=0)
    assert gain[:, 0] == pytest.approx(2 * np.log1p(view.links.sum(axis=1)))
    assert matched_auc(demo, "temporal", activity=0) == matched_auc(demo, "temporal")


def test_validation_pairs_and_negatives_move_no_score():
    view = first_view()
    none = view.negatives[:0]
    bare = replace(view, negatives=none, validation_pairs=none, validation_labels=none[:, 0] > 0)
    assert np.array_equal(scores(view), scores(bare))


@pytest.mark.parametrize("name", ["semantics", "host_genes", "mirnas", "sequences"])
def test_switching_an_input_off_is_the_same_as_lacking_it(name):
    view = first_view()
    without = scores(replace(view, side=replace(view.side, **{name: None})))
    assert name not in Circrank(**{name: False}).used_inputs()
    assert np.array_equal(scores(view, **{name: False}), without)
    assert not np.array_equal(scores(view), without)


def test_a_hidden_link_is_in_none_of_its_own_evidence():
    view = first_view()
    evidence, links = Evidence(view.side, view.shape, True), view.sparse_links()
    hidden = next(hide_links(evidence, Graph(links, links), view.positives, 4, 10**6))
    count = len(hidden.diseases)
    rest = replace(view, positives=view.positives[count:]).sparse_links()
    expected = dict(evidence.of(Graph(rest, rest), view.positives[:count, 0]))
    assert len(expected) == 11
    for name, values in expected.items():
        np.testing.assert_allclose(hidden.evidence[name], values, atol=1e-12)


def test_weights_recover_those_that_drew_the_links():
    rng = np.random.default_rng(0)
    good, misleading = rng.normal(size=(2, 4000, 6))
    offsets = np.tile(np.arange(6) / 3, (4000, 1))
    drawn = (offsets + 1.5 * good - 0.2 * misleading + rng.gumbel(size=good.shape)).argmax(axis=1)
    weights = fit_weights([Round({"good": good, "misleading": misleading}, offsets, drawn)], 1.0)
    assert weights == pytest.approx({"good": 1.5, "misleading": 0}, abs=0.1)


def test_relatives_equal_the_dense_product_without_the_own_gene():
    rng = np.random.default_rng(0)
    features, links, genes = rng.random((9, 4)), rng.random((9, 3)) < 0.4, rng.integers(4, size=9)
    relatives = Relatives(csr_array(features), genes)
    dense = (features @ features.T * (genes[:, None] != genes)) @ links
    assert relatives.links(csr_array(links * 1.0), np.arange(9)) == pytest.approx(dense)


def test_names_give_circbase_numbers_and_missing_genes_but_no_format():
    names = texts("hsa_circ_0001000", "circ-0001500", "hsa_circ_0009000", "circ_hipk3", "circx")
    side = cdabench.SideInputs(
        names=cdabench.Names(names, texts("gout")), host_genes=texts("HIPK3", "", "", "", "")
    )
    genes = host_genes(side, 5)
    assert genes == ["HIPK3", "", "", "HIPK3", ""]
    numbers = dict(traits(side, genes))["circBase number"].toarray()
    assert numbers @ numbers[0] == pytest.approx([1, 0.5, 0, 0, 0])


def test_the_plain_sum_adds_the_genes_links_by_semantic_similarity():
    view = first_view()
    same_gene = view.host_genes[:, None] == view.host_genes
    assert scores(view, combine="sum") == pytest.approx(same_gene @ view.links @ view.semantics)
    with pytest.raises(cdabench.InputError, match="penalty has no effect"):
        cdabench.get_model("circrank", combine="sum", penalty=1)


def test_predicts_for_an_unseen_circrna_from_its_host_gene(cli, demo, tmp_path):
    (tmp_path / "new.csv").write_text("circRNA,host gene\ncircNEW,GENE00006\n")
    arguments = "--model", "circrank", "--dataset", "demo", "--candidates", "new.csv", "--top", 3
    rows = json.loads(cli("predict", *arguments, "--json").stdout)
    assert {row["circrna"] for row in rows} == {"circNEW"}
    # Gene 6 and every sixth disease share a planted theme.
    assert [int(row["disease"][-5:]) % 6 for row in rows] == [0, 0, 0]
    assert "host gene GENE00006" in rows[0]["nearest_links"]
