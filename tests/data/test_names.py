import csv

import numpy as np
import pytest

from cdabench import InputError
from cdabench.importing.diseases.semantics import (
    lineages,
    mesh_semantics,
    related_diseases,
    wang_similarity,
)
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.diseases.thesaurus import Thesaurus, load_thesaurus
from cdabench.importing.download import table_text
from cdabench.importing.matching.correspondence import find_disease
from cdabench.importing.names.circrnas import alias_keys
from cdabench.importing.names.genome import Genes, Junctions
from cdabench.importing.names.identities import identify
from cdabench.importing.names.resolver import resolve
from cdabench.importing.reading.listing import Mention

KNOWN = Junctions(array_names={"000167": "hsa_circ_0000518"})


def grouped(records):
    mentions = resolve(records, KNOWN, Genes(), None, "names").mentions
    found = [identify(mentions).of[each.form] for each in mentions]
    return [list(dict.fromkeys(found)).index(each) for each in found]


def groups(*names):
    return grouped([Mention(name, pmid=number) for number, name in enumerate(names)])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["circHIPK3", "Circ_hipk3", "circular RNA HIPK3", "circHIPK2"], [0, 0, 0, 1]),
        (
            ["hsa_circ_0000518", "circ-0000518", "hsa_circRNA_000167", "hsa_circ_0000167"],
            [0, 0, 0, 1],
        ),
        (["CDR1as/ciRS-7", "ciRS-7", "hsa_circ_0001946/CDR1as"], [0, 0, 0]),
        (["circA/circB", "circB/circA", "circC/circZ", "circD/circZ"], [0, 0, 1, 2]),
        (["circMET/hsa_circ_0000001", "circMET/hsa_circ_0000002", "circMET"], [0, 1, 2]),
        (["cir-ITCH", "circ-ITCH", "cricRNA-ITCH", "ciRS-7", "circS7"], [0, 0, 0, 1, 2]),
        (["TET1-has_circ_0093996", "hsa_circ_0093996_CBC1", "hsa_circ_0093996"], [0, 0, 0]),
        (["circX(hsa_circ_0000001)", "hsa_circ_0000001"], [0, 0]),
        (["circABC1-2", "circABC12", "chr1:12-345", "chr1:123|45", "chr1:123-45"], [0, 1, 2, 3, 3]),
    ],
)
def test_aliases_merge_and_circrnas_of_one_gene_do_not(names, expected):
    assert groups(*names) == expected


def test_a_c_before_the_host_gene_is_short_for_circ():
    names = {"cDENND4C": "DENND4C", "circDENND4C": "", "cMET": "", "circMET": "MET"}
    assert grouped([Mention(name, host_gene=gene) for name, gene in names.items()]) == [0, 0, 1, 2]


def test_a_chain_of_aliases_never_joins_two_ids():
    assert groups("hsa_circ_0000001/circA", "circA/circB", "circB/hsa_circ_0000002") == [0, 0, 1]


def test_a_slash_or_comma_inside_one_name_is_kept():
    assert [len(alias_keys(name)) for name in ("circCDKN2A/B", "circHIPK3(2,3)")] == [1, 1]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Alzheimer\ufffds disease", "alzheimers disease", True),
        ("Pre-Eclampsia (PE)", "preeclampsia", True),
        ("Diabetes retinopathy", "Diabetic retinopathy", True),
        ("Sjögren syndrome", "Sjogren's syndrome", True),
        ("Cervical carcinomas", "Cervical cancer", True),
        ("Oral squamous cell carcinoma", "Laryngeal squamous cell carcinoma", False),
        ("Active pulmonary tuberculosis", "Pulmonary tuberculosis", False),
        ("Hepatocellular carcinoma", "Liver cancer", False),
        ("Breast cancer (TNBC)", "Breast cancer", False),
        ("ER+ breast cancer", "ER- breast cancer", False),
        ("Type 1.1", "Type 11", False),
    ],
)
def test_spellings_merge_and_subtypes_do_not(first, second, same):
    assert (disease_key(first) == disease_key(second)) is same


def test_wang_similarity_of_a_worked_example():
    # a: a 1, b 0.5, root 0.5 (its shorter path). c: c 1, b 0.5, root 0.25.
    mesh = Thesaurus({}, {"root": [], "b": ["root"], "a": ["b", "root"], "c": ["b"]}, {})
    shared = (0.5 + 0.5 + 0.5 + 0.25) / (2 + 1.75)
    expected = [[1, shared, 0], [shared, 1, 0], [0, 0, 1]]
    found = wang_similarity([mesh.ancestors("a"), mesh.ancestors("c"), {}])
    np.testing.assert_allclose(found, expected)


def test_ancestors_follow_a_headings_own_tree_numbers(real_data):
    above = load_thesaurus().ancestors("Prostatic Neoplasms")
    assert above["Genital Neoplasms, Male"] == 1
    assert "Male Urogenital Diseases" in above
    assert "Female Urogenital Diseases" not in above


def test_a_disease_is_related_to_its_parents_and_subtypes_but_not_its_siblings(real_data):
    names = [
        "lung cancer",
        "non-small cell lung cancer",
        "small cell lung carcinoma",
        "asthma",
        "?",
    ]
    assert related_diseases(lineages(names, load_thesaurus())).tolist() == [[0, 1], [0, 2]]


@pytest.mark.usefixtures("real_data")
def test_every_label_leads_to_a_real_heading():
    thesaurus = load_thesaurus()
    for file in ("diseases.tsv", "diseases-2.tsv"):
        lines = [line for line in table_text(file).splitlines() if not line.startswith("#")]
        for row in csv.DictReader(lines, delimiter="\t"):
            if row["relation"] != "same" or file == "diseases-2.tsv":
                assert row["target"] in thesaurus.parents or thesaurus.match(row["target"])
    assert thesaurus.match("Hepatocellular carcinoma") == (
        "Carcinoma, Hepatocellular",
        "entry_term",
    )
    assert thesaurus.match("polarized macrophages") is None


@pytest.mark.usefixtures("real_data")
def test_a_subtype_is_like_its_broader_heading_but_not_equal():
    similarity = mesh_semantics(
        ["pulmonary tuberculosis", "active pulmonary tuberculosis"], load_thesaurus()
    )
    assert 0.5 < similarity[0, 1] < 1


@pytest.mark.usefixtures("real_data")
def test_a_narrower_entry_term_is_no_synonym():
    assert (
        0.5
        < mesh_semantics(["Parathyroid adenoma", "Parathyroid carcinoma"], load_thesaurus())[0, 1]
        < 1
    )
    sites = [f"{site} squamous cell carcinoma" for site in ("oral", "laryngeal", "tongue")]
    _, laryngeal, tongue = mesh_semantics(sites, load_thesaurus())[0]
    assert 0.5 < laryngeal < tongue < 1


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("Stomach Neoplasms", "Gastric cancer"),
        ("HCC", "Hepatocellular carcinoma"),
        ("Carcinoma, Hepatocellular", "Hepatocellular carcinoma"),
        ("renal carcinoma", "Renal cell carcinoma"),
        ("coronary heart disease", "Coronary artery disease"),
    ],
)
def test_a_disease_is_found_by_heading_term_or_abbreviation(real_data, name, column):
    dataset = real_data("circr2disease-v2")
    assert dataset.diseases[find_disease(dataset, name)] == column


def test_an_abbreviation_of_several_diseases_names_them(real_data):
    with pytest.raises(InputError, match=r"(?i)bladder cancer.*breast cancer"):
        find_disease(real_data("circr2disease-v2"), "BC")


def test_two_diseases_have_one_similarity_in_every_cleaned_dataset(real_data):
    found = set()
    for name in ("circr2disease-v2", "mndr", "circr2cancer", "circfunbase"):
        dataset = real_data(name)
        pair = tuple(find_disease(dataset, each) for each in ("HCC", "liver cancer"))
        found.add(round(dataset.side.semantics[pair], 2))
    assert found == {0.67}
