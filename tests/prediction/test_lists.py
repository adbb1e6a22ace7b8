"""What ``predict`` ranks, and what it says about it."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import rankdata

import cdabench
from cdabench.dataset.dataset import Origin
from cdabench.workflows.predict import confirmation
from cdabench.workflows.predict.neighbourhood import Neighbourhoods
from cdabench.workflows.predict.ranking import Ranking, known_links
from faulty import Witness


def test_trains_on_all_links_shuffled_and_lists_every_unknown_pair_in_order(demo):
    table = cdabench.predict(Witness, demo, top=10**6, per_gene=0)
    unknown = np.argwhere(~demo.matrix())[::-1]
    assert list(table.circrna) == list(demo.circrnas[unknown[:, 0]])
    assert list(table.disease) == list(demo.diseases[unknown[:, 1]])
    assert list(table.score) == list(unknown @ [100, 1])
    assert list(table["rank"]) == list(range(1, len(unknown) + 1))
    assert table.confirmed.isna().all()
    # The witness refuses any other view, and the list outlives its failure in the backtest.
    assert "the test of it failed" in table.attrs["notes"][-2]


def test_a_cut_tie_is_told_and_shares_take_their_expected_value(own, later):
    table = cdabench.predict("null-popularity", own, top=1, per_gene=0, databases=[later])
    # circD and =circE tie for glioma, and circD's link is reported.
    assert table[["rank", "tied", "disease"]].to_numpy().tolist() == [[1, 2, "glioma"]]
    assert "2 pairs share rank 1, and it shows 1" in " ".join(table.attrs["notes"])
    shares = {each["ranking"]: each["share"] for each in table.attrs["shares"]}
    assert shares == pytest.approx({"null-popularity": 0.5, "popularity": 0.5, "chance": 2 / 15})


def test_rounding_error_ties_and_lots_decide_within_the_tie():
    scores = np.array([[0.9, 0.3, 0.1 + 0.2, 0.3, 0.1]])
    ranking = Ranking.of(scores, np.ones((1, 5), dtype=bool), 3)
    assert (ranking.above.tolist(), ranking.tied.tolist()) == ([0, 1, 1, 1], [1, 3, 3, 3])
    drawn = {tuple(ranking.first(np.random.default_rng(seed))[:2]) for seed in range(30)}
    assert drawn == {(0, 1), (0, 2), (0, 3)}
    marked = np.array([True, False, True, False, True])
    by_hand = np.mean([marked[[0, *order[:2]]].mean() for order in permutations([1, 2, 3])])
    assert ranking.expected_share(marked[None]) == pytest.approx(by_hand)


@pytest.mark.parametrize("seed", range(20))
def test_the_top_is_ranked_as_in_the_whole_list(seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(-4, 9, size=(12, 7)).astype([np.float32, np.float64][seed % 2]) / 3
    pool, top = rng.random(scores.shape) < 0.7, int(rng.integers(1, 90))
    ranking = Ranking.of(scores, pool, top)
    above = rankdata(-scores[pool], "min") - 1
    kept = above < top
    assert ranking.pairs.tolist() == np.argwhere(pool)[kept].tolist()
    assert ranking.above.tolist() == above[kept].tolist()
    assert ranking.tied.tolist() == (rankdata(-scores[pool], "max") - above)[kept].tolist()


def test_one_pair_is_found_by_alias_and_ranked_among_its_diseases_candidates(own, later):
    found = cdabench.predict(
        "gip-rls", own, circrna="HSA_circ_0000001", disease="Gout", databases=[later]
    )
    column = cdabench.predict("gip-rls", own, disease="gout", per_gene=0, databases=[later])
    assert found.reported_by.tolist() == ["later (PMID 900)"]
    assert found.to_dict("records") == column[column.confirmed].to_dict("records")
    assert len(column) == 5


def test_a_link_under_another_rows_name_is_not_unknown():
    names = np.array(["circA", "circA/hsa_circ_0000001", "circB"], dtype=object)
    diseases = np.array(["gout", "asthma"], dtype=object)
    matrix = cdabench.Dataset("aliases", names, diseases, np.array([[0, 0], [2, 1]]))
    assert set(known_links(matrix)) == {(0, 0), (1, 0), (2, 1)}


def test_unreachable_and_related_databases_are_named(own, later, monkeypatch):
    def load(name, workspace):
        if name == "down":
            raise cdabench.DataError("No route.")
        return replace({"own": own, "later": later}[name], origin=Origin(family="ours"))

    sources = {name: cdabench.DatasetSource(name, load) for name in ("down", "later", "own")}
    monkeypatch.setattr(confirmation, "dataset_sources", lambda _: sources)
    monkeypatch.setattr(confirmation, "load_dataset", load)
    table = cdabench.predict("null-popularity", load("own", None), disease="glioma")
    rows = table.set_index("circrna")
    assert rows.reported_by["circD"] == "later (PMID 901, same family)"
    assert rows.confirmed.isna().to_dict() == {"circD": False, "=circE": True}
    assert set(table.not_checked) == {"down"}
    assert "down: No route." in table.attrs["notes"][-1]
    share = table.attrs["shares"][0]
    assert (share["confirmed"], share["outside_family"]) == (1, 0)


def test_nearest_links_come_by_host_gene_and_disease_similarity(own):
    def nearest(circrna, disease):
        pair = list(own.circrnas).index(circrna), list(own.diseases).index(disease)
        return [str(each) for each in Neighbourhoods(own).nearest(*pair, 3)]

    assert nearest("circC", "asthma")[0] == "circA - asthma (host gene GENEA)"
    assert nearest("circD", "gout") == ["circD - asthma (semantic similarity 0.60)"]
    assert nearest("=circE", "glioma") == ["=circE - psoriasis (unrelated disease)"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "--top must be at least 1"),
        ({"disease": "gliomma"}, "Did you mean glioma"),
        ({"circrna": "circB", "disease": "gout"}, "already links circB to gout"),
        ({"model": "gip-rls,rwr"}, "one model at a time"),
        ({"model": "null-mirna-paths"}, "needs the input mirnas"),
        ({"params": {"sigmaa": 1}}, "Did you mean sigma"),
    ],
)
def test_bad_questions_are_refused(own, options, message):
    with pytest.raises(cdabench.InputError, match=message):
        cdabench.predict(**{"model": "gip-rls", "dataset": own, "databases": ()} | options)


def test_the_training_data_cannot_confirm_itself(own):
    with pytest.raises(cdabench.InputError, match="confirms nothing"):
        cdabench.predict("gip-rls", own, databases=[replace(own, name="copy")])
