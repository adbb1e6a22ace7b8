"""circrank: its arithmetic, what it may depend on, and its skill on planted structure."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import cdabench
from cdabench.testing import first_view, measure_fold
from cdabench_plugins.circrank import Circrank
from cdabench_plugins.circrank.knowledge import SPREAD, GeneKnowledge
from cdabench_plugins.circrank.links import Links
from cdabench_plugins.circrank.relatives import Relatives, host_genes
from cdabench_plugins.circrank.weights import fit_weights
from circrank_data import past, wrong_genes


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
    assert gain[:, 0] == pytest.approx(2 * np.log1p(view.links.sum(axis=1)), abs=1e-5)
    assert matched_auc(demo, "temporal", activity=2) == pytest.approx(
        matched_auc(demo, "temporal"), abs=1e-4
    )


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
    every = np.arange(view.shape[1])[:, None]
    for at in range(0, len(view.positives), 60):
        example = view.positives[[at]]
        rest = replace(view, positives=np.delete(view.positives, at, axis=0))
        hiding, lacking = Links(view, view.side, example), Links(rest, view.side, example)
        # Only the diseases' totals count the link, as they count those that rivals come from.
        lacking.popularity = hiding.popularity
        pairs = list(zip(hiding.evidence(False), lacking.evidence(False), strict=True))
        assert len(pairs) == 4
        for hidden, expected in pairs:
            found = hidden.of_examples(example[:, 0], every)[:, 0]
            np.testing.assert_allclose(
                found, expected.table[expected.group[example[0, 0]]], atol=1e-5
            )


def test_a_circrnas_own_gene_does_not_make_two_diseases_co_occur():
    def evidence(genes):
        links = np.array([[0, 0], [0, 1], [1, 0], [1, 1], [2, 2], [3, 3]])
        side = cdabench.SideInputs(host_genes=texts(*genes), shape=(4, 4))
        view = cdabench.TrainingView((4, 4), links, links[:0], links[:0], links[:0, 0] > 0, side)
        kind = next(Links(view, side, links[[1]]).evidence(True))
        hidden, unrelated = kind.of_examples(np.array([0]), np.array([[1], [2]]))[:, 0]
        return hidden - unrelated

    assert evidence("AACD") <= 0 < evidence("ABCD")


def test_weights_recover_those_that_drew_the_links():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2, 6, 4000))
    drawn = 1.5 * values[0] - 0.2 * values[1] + rng.gumbel(size=values[0].shape)
    values = np.take_along_axis(values, np.argsort(-drawn, axis=0)[None], axis=1)
    weights = fit_weights(values, np.ones(drawn.shape, dtype=bool), 1.0)
    assert weights == pytest.approx([1.5, 0], abs=0.1)


def test_the_reasons_are_terms_of_the_score_and_cite_training_links():
    view = first_view()
    found, explain = scores(view), view._journal.explainer
    offsets = np.log((view.links.sum(axis=0) + 0.5) / (view.links.sum() + view.shape[1] / 2))
    cited = []
    for row, column in np.argwhere(view.links == 0)[::97].tolist():
        reasons = list(explain(row, column))
        terms = [w * x.table[x.group[row], column] for x, w in zip(*explain.args, strict=True)]
        assert found[row, column] == pytest.approx(offsets[column] + sum(terms), abs=1e-4)
        assert all(np.isclose(terms, each.effect).any() for each in reasons)
        cited += [link for each in reasons for link in each.links]
    assert len(cited) > 20
    assert view.links[tuple(np.array(cited).T)].all()


def test_knowledge_adds_skill_on_the_design_links_and_none_for_the_wrong_genes(real_data):
    design = past()
    folds = cdabench.split(design, "by-study", repeats=1).folds

    def skill(dataset, **params):
        return np.mean([measure_fold(Circrank(**params), dataset, x)["matched_auc"] for x in folds])

    without = skill(design, knowledge=False)
    assert skill(design) > without + 0.03
    assert skill(wrong_genes(design, 0)) == pytest.approx(without, abs=0.02)


def test_knowledge_favours_no_gene_and_no_disease_as_such(real_data):
    design = past()
    view = first_view(design)
    links = Links(view, view.side, view.positives)
    kinds = list(GeneKnowledge(view.side, links.genes, links.degree, links.popularity).evidence())
    assert len(kinds) == 5
    for kind in kinds:
        values, known = kind.table[kind.group], kind.group > 0
        assert not values[~known].any()
        assert np.abs(np.average(values[known], axis=0, weights=links.degree[known])).max() < 1e-3
        assert np.average(values[known] ** 2 @ links.popularity, weights=links.degree[known]) == (
            pytest.approx(SPREAD**2, rel=0.05)
        )


def test_reasons_are_about_this_disease_and_true_to_their_figures(real_data):
    view = first_view(past())
    scores(view)
    pairs = np.random.default_rng(0).integers(view.shape, size=(3000, 2)).tolist()
    reasons = [reason for pair in pairs for reason in view._journal.explainer(*pair)]
    levels = [re.search(r"(high|low) in .* at ([\d.]+) times", x.text) for x in reasons]
    assert min(float(x[2]) for x in levels if x and x[1] == "high") >= 1.5
    assert max(float(x[2]) for x in levels if x and x[1] == "low") < 0.7
    for reason in reasons:
        assert re.search("this disease|a related disease|of the |in normal ", reason.text)
        change = re.search("-fold (up|down)", reason.text)
        assert reason.direction == ({"up": 1, "down": -1}[change[1]] if change else 0)


def test_relatives_equal_the_dense_product_without_the_own_gene():
    rng = np.random.default_rng(0)
    features, links, genes = rng.random((9, 4)), rng.random((9, 3)) < 0.4, rng.integers(4, size=9)
    relatives = Relatives(csr_array(features), genes)
    dense = (features @ features.T * (genes[:, None] != genes)) @ links
    assert relatives.links(csr_array(links * 1.0)).toarray() == pytest.approx(dense, abs=1e-6)


def test_names_give_missing_genes():
    names = texts("hsa_circ_0001000", "circ-0001500", "hsa_circ_0009000", "circ_hipk3", "circx")
    side = cdabench.SideInputs(
        names=cdabench.Names(names, texts("gout")), host_genes=texts("HIPK3", "", "", "", "")
    )
    genes = host_genes(side, 5)
    assert genes == ["HIPK3", "", "", "HIPK3", ""]


def test_the_plain_sum_adds_the_genes_links_by_semantic_similarity():
    view = first_view()
    same_gene = view.host_genes[:, None] == view.host_genes
    assert scores(view, combine="sum") == pytest.approx(same_gene @ view.links @ view.semantics)
    with pytest.raises(cdabench.InputError, match="penalty has no effect"):
        cdabench.get_model("circrank", combine="sum", penalty=1)


def test_predicts_for_an_unseen_circrna_from_its_host_gene(demo, tmp_path):
    (tmp_path / "new.csv").write_text("circRNA,host gene\ncircNEW,GENE00006\n")
    found = cdabench.predict("circrank", "demo", candidates=tmp_path / "new.csv", top=3)
    assert set(found.circrna) == {"circNEW"}
    # Its name does not say which circRNA of the gene it is, so the gene's links may be its own.
    of_gene = demo.matrix()[demo.side.host_genes == "GENE00006"].any(axis=0)
    assert {row["disease"] for row in found.attrs["known"]} == set(demo.diseases[of_gene])
    assert set(found.disease).isdisjoint(demo.diseases[of_gene])
