"""Properties of every protocol, on random datasets."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdabench
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.metrics.values import Undefined
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.testing import synthetic_dataset

seeds = st.integers(0, 10**6)


@st.composite
def datasets(draw):
    circrnas = draw(st.integers(30, 50))
    dataset = synthetic_dataset(circrnas, 24, circrnas + draw(st.integers(0, 40)), seed=draw(seeds))
    if draw(st.booleans()):
        undated = np.arange(len(dataset.links)) % 9 == 0
        dataset = replace(dataset, pmids=np.where(undated, 0, dataset.pmids + 5000), years=None)
    return dataset


def any_split(dataset, protocol, seed):
    other = synthetic_dataset(55, 24, 90, seed=seed + 1, name="other")
    return cdabench.split(
        dataset,
        protocol,
        seed=seed,
        repeats=1,
        test_dataset=other if protocol == "external" else None,
    )


def cells(*arrays):
    return [tuple(pair) for pairs in arrays for pair in pairs.tolist()]


def of_links(dataset, values, pairs):
    position = {pair: place for place, pair in enumerate(cells(dataset.links))}
    return values[[position[pair] for pair in cells(pairs)]]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(dataset=datasets(), seed=seeds)
def test_parts_are_disjoint_and_degrees_are_at_chance(protocol, dataset, seed):
    made = any_split(dataset, protocol, seed)
    known, rng = cells(made.dataset.links), np.random.default_rng(seed)
    tested = cells(*(fold.test.links for fold in made.folds))
    assert len(tested) == len(set(tested))
    if protocol not in ("temporal", "external"):
        assert sorted(tested + cells(made.folds[0].unused)) == known
    for fold in made.folds[:3]:
        parts = (fold.train, fold.validation, fold.test)
        assert sorted(cells(*(part.links for part in parts), fold.unused)) == known
        negatives = cells(*(part.negatives for part in parts))
        assert len(set(negatives) - set(known)) == len(negatives)
        assert all(len(part.links) == len(part.negatives) > 0 for part in parts)
        candidates = set(cells(np.argwhere(fold.candidates())))
        assert not candidates & {*known, *cells(fold.train.negatives, fold.validation.negatives)}
        assert candidates >= set(cells(fold.test.negatives))

        known_apart = protocol in ("5fold", "10fold", "loocv", "temporal")
        counted = (fold.fitted, fold.validation if known_apart else fold.fitted)
        degrees = (np.bincount(part.links[:, 0], minlength=fold.shape[0]) for part in counted)
        scores = rng.normal(size=(25, 25, fold.shape[1]))[tuple(degrees)]
        value = evaluate_fold(scores, fold).metrics["matched_auc"]
        assert value == 0.5 or isinstance(value, Undefined)


@given(datasets(), seeds)
def test_by_study_keeps_each_paper_in_one_part(dataset, seed):
    for fold in cdabench.split(dataset, "by-study", seed=seed, repeats=1).folds:
        parts = (fold.train, fold.validation, fold.test)
        papers = [set(of_links(dataset, dataset.pmids, part.links)) for part in parts]
        assert sum(map(len, papers)) == len(set.union(*papers) - {0})


@given(datasets())
def test_temporal_trains_on_the_past_and_validates_on_its_end(dataset):
    made = cdabench.split(dataset, "temporal", repeats=1)
    (fold,) = made.folds
    train, validation, test = (
        of_links(dataset, dataset.pmids, part.links)
        for part in (fold.train, fold.validation, fold.test)
    )
    assert 0 < train.min() <= train.max() < validation.min() <= validation.max() < test.min()


def test_temporal_on_v2_starts_at_its_own_cut_off(real_data):
    made = cdabench.split(real_data("circr2disease-v2"), "temporal")
    train, validation = len(made.folds[0].train.links), len(made.folds[0].validation.links)
    assert made.facts["cutoff"] == 32_000_000
    assert validation / (train + validation) == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(("protocol", "axis"), [("cold-circrna", 0), ("cold-disease", 1)])
@given(dataset=datasets(), seed=seeds)
def test_cold_protocols_hold_out_whole_nodes(protocol, axis, dataset, seed):
    for fold in cdabench.split(dataset, protocol, seed=seed).folds:
        train, validation = (set(part.pairs[:, axis]) for part in (fold.train, fold.validation))
        test = {*fold.test.pairs[:, axis], *np.argwhere(fold.candidates())[:, axis]}
        assert len(train | validation | test) == len(train) + len(validation) + len(test)


def test_5fold_has_mhdas_proportions(real_data):
    made = cdabench.split(real_data("circr2disease"), "5fold")
    assert made.options.seed == 1024
    assert [len(fold.test.links) for fold in made.folds] == [122, 122, 121, 121, 121]
    assert {len(fold.validation.links) for fold in made.folds} == {97}
    assert sum(made.facts["test_links"].values()) == 607
    assert made.facts["test_links"]["both_ends"] < 60


def test_by_study_balances_links_around_a_huge_paper(demo):
    pmids = np.where(np.arange(720) < 140, 9999, demo.pmids)
    made = cdabench.split(replace(demo, pmids=pmids), "by-study")
    assert max(abs(len(fold.test.links) - 144) for fold in made.folds) <= 3
    assert made.facts["largest_paper_share"] == 140 / 720


def test_repeats_differ_and_extend_the_single_run(demo):
    once, twice = (cdabench.split(demo, "by-study", repeats=count).folds for count in (1, 2))
    assert [fold.fingerprint for fold in twice[:5]] == [fold.fingerprint for fold in once]
    assert not np.array_equal(twice[0].test.links, twice[5].test.links)


@pytest.mark.parametrize(
    ("changes", "protocol", "options", "message"),
    [
        ({"pmids": None}, "by-study", {}, "no PMIDs"),
        ({"pmids": None, "years": None}, "temporal", {}, "no years or PMIDs"),
        ({}, "temporal", {"cutoff": 2050}, "too few links from 2050 on"),
        ({}, "temporal", {"cutoff": 1990}, "too few dates before 1990"),
        ({"links": np.array([[0, 0], [1, 1]])}, "5fold", {}, "too few links: it has 2"),
        ({"links": np.argwhere(np.ones((240, 36)))[9:]}, "5fold", {}, "too dense"),
        ({}, "external", {}, "--test-dataset"),
        ({}, "5fold", {"cutoff": 2018}, "no effect"),
        ({}, "5fold", {"repeats": 0}, "repeats must be"),
        ({}, "5folds", {}, "Did you mean 5fold"),
    ],
)
def test_an_impossible_split_is_refused_with_the_reason(demo, changes, protocol, options, message):
    undated = {"pmids": None, "years": None} if "links" in changes else {}
    with pytest.raises(cdabench.InputError, match=message):
        cdabench.split(replace(demo, **changes, **undated), protocol, **options)


def test_external_keeps_twins_of_the_two_datasets_apart(real_data, tmp_path):
    """The first file has only the gene's name. The second reports the same link by an id."""
    known = [f"hsa_circ_09000{n:02},disease {n % 9},GENE{n}" for n in range(30)]
    new = [f"hsa_circ_09001{n:02},disease {n % 9},OTHER{n}" for n in range(10)]
    files = {
        "first.csv": [*known, "circTWIN,disease 1,TWIN"],
        "second.csv": [*new, "hsa_circ_0900999,disease 1,TWIN", "hsa_circ_0900999,disease 2,TWIN"],
    }
    for name, rows in files.items():
        (tmp_path / name).write_text("\n".join(["circRNA,disease,host gene", *rows]))
    split = cdabench.split(tmp_path / "first.csv", "external", test_dataset=tmp_path / "second.csv")
    data, fold = split.dataset, split.folds[0]
    tested = {(data.circrnas[row], data.diseases[column]) for row, column in fold.test.links}
    assert len(tested) == 11
    assert ("hsa_circ_0900999", "disease 2") in tested
    assert ("hsa_circ_0900999", "disease 1") not in tested


def given_away(dataset, fold):
    """The test links whose disease a twin has among the links that a model gets."""
    seen = set(cells(fold.fitted.links))
    pairs = cells(dataset.twins, dataset.twins[:, ::-1])
    tested = set(cells(fold.test.links))
    return {(a, d) for a, b in pairs for d in range(dataset.shape[1]) if (b, d) in seen} & tested


@pytest.mark.parametrize("protocol", ["by-study", "temporal"])
def test_real_twins_would_give_test_links_away(real_data, protocol):
    dataset = real_data("circr2disease-v2")
    for data, leaks in ((dataset, False), (replace(dataset, twins=None), True)):
        assert any(given_away(dataset, x) for x in cdabench.split(data, protocol).folds) == leaks


@pytest.mark.parametrize("protocol", ["by-study", "temporal"])
def test_a_vote_of_twins_is_exactly_at_chance(real_data, protocol):
    dataset = real_data("circr2disease-v2")
    twins, fold = (
        cdabench.incidence(dataset.twins, dataset.shape[:1] * 2),
        cdabench.split(dataset, protocol).folds[0],
    )
    votes = ((twins + twins.T) @ cdabench.incidence(fold.train.links, fold.shape)).toarray()
    assert votes.sum() > 100
    metrics = evaluate_fold(votes, fold).metrics
    assert [metrics[name] for name in ("matched_auc", "auc", "auc_all")] == [0.5] * 3
