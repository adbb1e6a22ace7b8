"""What is known of host genes, against the source files read in another way."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cdabench
from cdabench.dataset.dataset import Origin
from cdabench.dataset.inputs import PairTable
from cdabench.dataset.leak_checks import screen
from cdabench.importing import download as references
from cdabench.importing import knowledge as inputs
from cdabench.importing.diseases.organs import organs, place_of
from cdabench.importing.diseases.thesaurus import load_thesaurus
from cdabench.importing.download import UnreachableError
from cdabench.importing.supply import find_inputs


def with_knowledge(dataset):
    return replace(dataset, side=find_inputs(dataset, cdabench.KNOWLEDGE, {}).side)


@pytest.fixture(scope="module")
def v2(real_data):
    return with_knowledge(real_data("circr2disease-v2"))


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(
    ("name", "organ", "tumour"),
    [
        ("Gastric cancer", "stomach", True),
        ("Malignant neoplasm of prostate", "prostate", True),
        ("Osteoarthritis", "bone and joints", False),
        ("Polycystic ovary syndrome", "ovary", False),
        ("Pulmonary tuberculosis", "lung", False),
        ("Cervical cancer", "cervix", True),
        ("Some new renal sarcoma", "kidney", True),
        ("Parathyroid adenoma", None, True),
    ],
)
def test_a_disease_gets_its_organ_from_mesh_or_else_from_its_words(name, organ, tumour):
    place = place_of(name, load_thesaurus())
    assert (organs()[place.organ].name if place.organ >= 0 else None, place.tumour) == (
        organ,
        tumour,
    )


def test_every_name_in_the_table_of_organs_is_in_its_source(v2):
    lines = references.reference_file("archs4").read_text(encoding="latin-1").splitlines()
    names = {
        "headings": load_thesaurus().parents,
        "gtex": pd.read_csv(references.reference_file("gtex"), sep="\t", nrows=1),
        "archs4": [line.partition("\t")[0] for line in lines],
        "tcga": pd.read_csv(references.reference_file("tcga"), nrows=1),
    }
    for source, found in names.items():
        for start in (each for organ in organs() for each in getattr(organ, source)):
            assert any(name.startswith(start) for name in found), start


def test_the_values_are_those_of_the_files(v2):
    at = list(v2.side.host_genes).index("PGC"), list(v2.diseases).index("Gastric cancer")
    levels = pd.read_csv(references.reference_file("gtex"), sep="\t", index_col=0).loc[5225]
    changes = pd.read_csv(references.reference_file("tcga"), index_col=0).loc["PGC"]
    assert v2.side["gtex_2015"].values[at] == pytest.approx(levels["Stomach"] - levels.mean())
    assert v2.side["tcga_2019"].values[at] == pytest.approx(changes["STAD"])
    assert v2.side["tcga_2019"].values[at[0], list(v2.diseases).index("Crohn disease")] == 0
    assert 0 < v2.side["disgenet_2016"].values[at] <= v2.side["disgenet_organ_2016"].values[at]
    assert v2.side["archs4_2020"].values[at] > 0


def test_it_is_made_without_the_links_and_passes_the_screen(v2):
    other = with_knowledge(cdabench.rewire(v2))
    assert v2.fingerprint == cdabench.load_dataset(v2.name).fingerprint
    for name in cdabench.KNOWLEDGE:
        assert other.side[name].fingerprint == v2.side[name].fingerprint
    literature = v2.side["disgenet_2016"]
    features = cdabench.InputTable("circrna", "features", literature.values, literature.known)
    assert not screen(features, v2.links, v2.shape).evidence


@pytest.mark.parametrize("seed", range(5))
def test_a_table_of_pairs_is_shuffled_as_its_values_and_keeps_no_earlier_order(seed):
    rng = np.random.default_rng(seed)
    distinct, group = np.pad(rng.random((5, 4)), [(1, 0), (0, 0)]), rng.integers(6, size=12)
    about, rows, columns = np.array(list("abcd"), object), rng.permutation(12), rng.permutation(4)
    shuffled = cdabench.PairTable(distinct, group, about).take(rows, columns)
    assert np.array_equal(shuffled.values, distinct[group][np.ix_(rows, columns)])
    assert np.array_equal(shuffled.known, group[rows] > 0)
    renamed = np.array([0, *1 + rng.permutation(5)])
    same = cdabench.PairTable(distinct[np.argsort(renamed)], renamed[group], about)
    assert same.take(rows, columns).fingerprint == shuffled.fingerprint
    assert np.array_equal(
        shuffled.padded((14, 5)).values, np.pad(shuffled.values, [(0, 2), (0, 1)])
    )


def test_out_of_reach_it_stops_a_registered_dataset_and_not_a_users(
    real_data, demo, monkeypatch, caplog
):
    def unreachable():
        raise UnreachableError("No route.")

    monkeypatch.setattr(inputs, "load_knowledge", unreachable)
    registered = real_data("circr2disease-v2")
    with pytest.raises(UnreachableError):
        with_knowledge(registered)
    assert not with_knowledge(demo).side.more
    assert not caplog.text
    assert not with_knowledge(replace(registered, origin=Origin())).side.more
    assert "knowledge of host genes is unavailable" in caplog.text


def test_reading_a_table_of_pairs_does_not_change_its_pickle():
    """The check that a model leaves its inputs unchanged compares pickles."""
    table = PairTable(np.eye(2), np.array([1, 0, 1]), np.array(["a", "b"]))
    before = pickle.dumps(table)
    assert table.values.tolist() == [[0, 1], [1, 0], [0, 1]]
    assert pickle.dumps(table) == before
    assert np.array_equal(pickle.loads(before).values, table.values)
