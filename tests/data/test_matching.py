import json
from dataclasses import replace

import numpy as np
import pytest

from cdabench import InputError, MirnaLinks, SideInputs, load_dataset
from cdabench.dataset.leak_checks import check_inputs
from cdabench.importing.matching.candidates import with_circrnas
from cdabench.importing.matching.correspondence import correspond, find_circrna, find_disease
from cdabench.importing.matching.extension import join

pytestmark = pytest.mark.usefixtures("toy_mesh")

FIRST = """circRNA,disease,PMID,gene
circA/hsa_circ_0000001,glioma,1,
circB/hsa_circ_0000002,gastric cancer,2,B
"""
SECOND = """circRNA,disease,PMID,gene,sequence
hsa_circ_0000001,Glioma,5,A,ACGT
hsa_circ_0000001,gastric carcinoma,6,A,ACGT
circB/hsa_circ_0000003,lung cancer,7,B,GGCC
"""


@pytest.fixture
def first(save, toy_mesh):
    return load_dataset(save(FIRST, "first.csv"))


def test_names_are_found_by_alias(first):
    assert find_circrna(first, " Circ_0000002") == 1
    assert first.diseases[find_disease(first, "Stomach cancer")] == "gastric cancer"
    with pytest.raises(InputError, match="Did you mean glioma"):
        find_disease(first, "gliomma")


def test_rows_that_are_aliases_all_count(save, first):
    matrix = load_dataset(save(",glioma,acne\nhsa_circ_0000001,0,1\nX1/hsa_circ_0000001,1,0\n"))
    assert correspond(first, matrix).linked(first.links).tolist() == [True, False]
    with pytest.raises(InputError, match="fits several circRNAs"):
        find_circrna(matrix, "circ_0000001")


def test_join_of_a_worked_example(save, first):
    union = join(first, load_dataset(save(SECOND, "second.csv")))
    assert union.name == "first+second"
    assert union.diseases.tolist() == ["gastric cancer", "glioma", "lung cancer"]
    assert union.links.tolist() == [[0, 0], [0, 1], [1, 0], [2, 2]]
    assert union.external.is_new.tolist() == [True, False, False, True]
    assert union.pmids.tolist() == [6, 1, 2, 7]
    assert union.side.semantics[0, 2] == pytest.approx(1.5 / 3.5)
    assert json.loads(json.dumps(union.external.overlap))["shared_links"] == 1
    # Either would mark the circRNAs that have a test link.
    assert union.side.host_genes.tolist() == ["", "B", "B"]
    assert union.side.sequences is None


def test_an_unnamed_matrix_cannot_be_joined(save, first):
    with pytest.raises(InputError, match="lacks circRNA or disease names"):
        join(first, load_dataset(save("1,0\n0,1\n")))


@pytest.mark.parametrize(
    ("text", "gene"),
    [
        ("circNew\nhsa_circ_0000002\nCIRCNEW\n", ""),
        ("My list\n\nname\ncircNew\ncircB\n", ""),
        ("host gene;circRNA\nnew1;circNew\nother;circB\n", "NEW1"),
    ],
)
def test_candidates_are_matched_or_appended(save, first, text, gene):
    dataset, rows = with_circrnas(first, save(text))
    assert list(rows) == [2, 1]
    assert dataset.side.names.circrnas.tolist() == ["circa", "circb", "circnew"]
    assert dataset.side.host_genes.tolist() == ["", "B", gene]
    np.testing.assert_array_equal(dataset.links, first.links)


def test_mirnas_cut_from_the_labels_are_flagged(demo):
    own = np.arange(len(demo.links))
    rows, columns = demo.links.T
    mirnas = MirnaLinks(len(own), np.column_stack([rows, own]), np.column_stack([own, columns]))
    facts = check_inputs(replace(demo, side=SideInputs(mirnas=mirnas)))["mirnas"]
    assert (facts["path_auc"], facts["restates_labels"]) == (1, True)
