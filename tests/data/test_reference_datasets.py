"""The miRNA and lncRNA datasets, and HMDD v2.0's own files as a referee would bring them."""

import numpy as np
import pytest

import cdabench
from cdabench.importing.diseases.ontology import read_terms
from cdabench.importing.diseases.thesaurus import load_thesaurus

IMCMDA = "IMCMDAsourcecode/IMCMDA/1d1a63aed10c6ad560a3f14fa2fd4fab4520b390/IMCMDA source code"


@pytest.mark.parametrize(
    ("name", "text", "fingerprint"),
    [
        ("hmdd-v2", "495 miRNAs, 383 diseases, 5430 links", "b1e4d06e6d906e92"),
        ("hmdd-v3.2", "1059 miRNAs, 863 diseases, 16516 links", "cc646d42970af956"),
        ("lncrna-fu", "240 lncRNAs, 412 diseases, 2697 links", "ca1bbb4236bd2be7"),
    ],
)
def test_a_reference_dataset_is_pinned(name, text, fingerprint, real_data):
    dataset = real_data(name)
    assert (repr(dataset), dataset.fingerprint) == (f"<Dataset {name}: {text}>", fingerprint)
    assert dataset.side.available == ("semantics", "names")


def test_most_of_fus_links_lie_on_an_ancestor_of_another(real_data):
    dataset = real_data("lncrna-fu")
    linked = dataset.matrix()
    assert dataset.diseases[linked.sum(axis=0).argmax()] == "disease"
    one, other = dataset.related_diseases.T
    contained = [
        ~(linked[:, a] & ~linked[:, b]).any(axis=0) for a, b in [(one, other), (other, one)]
    ]
    assert np.logical_or(*contained).mean() > 0.95


@pytest.mark.parametrize(
    "pairs", ["knowndiseasemirnainteraction.txt", "miRNA-disease association.xlsx"]
)
def test_a_review_of_hmdds_own_files_flags_misim_and_the_row_order(pairs, mirror, real_data):
    links = mirror / IMCMDA / "1.miRNA-disease association"
    files = [next((mirror / IMCMDA).glob(f"{number}.*/*.txt")) for number in (4, 2)]
    names = {"circrna_names": "miRNA name.xlsx", "disease_names": "disease name.xlsx"}
    options = {key: links / name for key, name in names.items()}
    found = cdabench.review(links / pairs, files, read_options=options)
    assert [(x["holds"], x["leaks"]) for x in found["files"]] == [
        ("miRNA similarity", True),
        ("disease similarity", False),
    ]
    assert found["row_order_leaks"]
    assert "495 miRNAs" in found["paragraph"]
    assert "circRNA" not in found["paragraph"]


def test_rows_in_a_random_order_are_not_flagged(real_data, tmp_path):
    matrix = np.random.default_rng(0).permutation(real_data("hmdd-v2").matrix())
    np.save(tmp_path / "links.npy", matrix)
    found = cdabench.review(tmp_path / "links.npy", read_options={"rna": "mirna"})
    assert found["row_order"]["auc"] > 0.7, "popularity alone gives that"
    assert not found["row_order_leaks"]


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("Carcinoma, Lung, Non-Small-Cell", "Carcinoma, Non-Small-Cell Lung"),
        ("Carcinoma, Gastric", "Stomach Neoplasms"),
        ("Neoplasms [unspecific]", "Neoplasms"),
    ],
)
def test_an_inverted_disease_name_is_found(name, heading, real_data):
    assert load_thesaurus().match(name).heading == heading


def test_an_ontology_gives_names_and_lineages(tmp_path):
    path = tmp_path / "small.obo"
    path.write_text(
        "ontology: x\n\n[Term]\nid: X:1\nname: disease\n\n[Term]\nid: X:2\nname: cancer\n"
        "is_a: X:1\n\n[Term]\nid: X:3\nalt_id: X:30\nname: glioma\nis_a: X:2 ! cancer\n"
        "relationship: located_in X:4\n"
    )
    assert read_terms(path, ["30", "X:1", "9"]) == (
        ["glioma", "disease", "term 9"],
        {"glioma": {"X:3": 0, "X:2": 1, "X:1": 2}, "disease": {"X:1": 0}, "term 9": {}},
    )
