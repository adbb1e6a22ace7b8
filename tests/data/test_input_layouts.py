"""Inputs as R, pandas and spreadsheets save them: changed headers, row numbers and text."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdabench import DataError, InputSource, load_dataset
from cdabench.importing.reading.square import column_of_each_row
from cdabench.importing.supply import load_input

DISEASES = ["22q11 deletion", "Alzheimer's disease", "Gastric cancer", "Lymphoma, B-cell"]
IN_R = ["X22q11.deletion", "Alzheimer.s.disease", "Gastric.cancer", "Lymphoma..B.cell"]
IN_MATLAB = ["x22q11Deletion", "Alzheimer_sDisease", "GastricCancer", "Lymphoma_B_cell"]
SIMILARITY = np.array(
    [[1, 0.1, 0.2, 0.3], [0.1, 1, 0.4, 0.5], [0.2, 0.4, 1, 0.6], [0.3, 0.5, 0.6, 1]]
)
SHUFFLED = [2, 0, 3, 1]


def placed(dataset, table, name="x"):
    return load_input(InputSource(name, table), dataset)


@pytest.fixture
def small(save, toy_mesh):
    rows = [["circA", 1, 0, 0, 1], ["circB", 0, 1, 0, 0], ["circC", 0, 0, 1, 0]]
    return load_dataset(save([["", *DISEASES], *rows], "links.csv"))


@pytest.mark.parametrize("name", ["x", "semantics"])
@pytest.mark.parametrize(
    ("header", "columns", "index"),
    [
        (IN_R, SHUFFLED, True),
        (IN_R, [3, 2, 1, 0], True),
        (IN_R, SHUFFLED, False),
        (IN_MATLAB, [3, 2, 1, 0], True),
        (["V2", "V4", "V1", "V3"], SHUFFLED, True),
    ],
)
def test_a_similarity_with_a_changed_header_is_a_similarity(
    small, save, name, header, columns, index
):
    frame = pd.DataFrame(SIMILARITY, DISEASES, header).iloc[SHUFFLED, columns]
    table = placed(small, save(frame.to_csv(index=index)), name)
    assert table.shape == "similarity"
    np.testing.assert_array_equal(table.values, SIMILARITY)


@settings(max_examples=40, derandomize=True)
@given(
    st.lists(st.from_regex(r"[a-w1][a-w ,'-]{0,5}[a-w]", fullmatch=True), min_size=2, max_size=6),
    st.randoms(),
)
def test_each_row_finds_its_column_in_a_header_with_dots(starts, random):
    rows = [f"{start} {at}" for at, start in enumerate(starts)]
    order = random.sample(range(len(rows)), len(rows))
    columns = [re.sub(r"^(?=\d)", "X", re.sub(r"\W", ".", rows[at])) for at in order]
    values = np.arange(len(rows) ** 2.0).reshape(len(rows), -1)
    assert column_of_each_row(values, rows, columns, "f") == np.argsort(order).tolist()


def test_a_similarity_that_lacks_a_column_is_not_taken_for_features(small):
    with pytest.raises(DataError, match="'Lymphoma, B-cell' is in only one"):
        placed(small, pd.DataFrame(SIMILARITY, DISEASES, IN_R).iloc[:, :3])


def test_a_similarity_with_other_names_above_is_not_taken_for_features(small):
    frame = pd.DataFrame(np.triu(SIMILARITY)[:3, :3], ["circA", "circB", "circC"])
    with pytest.raises(DataError, match="different names, such as 'hsa_circ_C'"):
        placed(small, frame.set_axis(["hsa_circ_C", "hsa_circ_A", "hsa_circ_B"], axis=1))
    assert placed(small, frame.set_axis(["gc", "size", "exons"], axis=1)).shape == "features"


def test_a_table_keyed_by_the_datasets_own_names_needs_no_genome(real_data):
    dataset = real_data("circr2disease-v2")
    frame = pd.DataFrame({"row": np.arange(dataset.shape[0])}, dataset.circrnas)
    table = placed(dataset, frame.iloc[::-1])
    assert table.values[:, 0].tolist() == list(range(dataset.shape[0]))


def test_the_labels_of_a_matrix_without_names_are_names_too(save, toy_mesh):
    dataset = load_dataset(save("0,1\n1,1\n1,0\n"))
    assert dataset.file_rows.tolist() != [0, 1, 2]
    table = placed(dataset, pd.DataFrame({"a": [5, 6, 7]}, dataset.circrnas))
    assert table.values[:, 0].tolist() == [5, 6, 7]


@pytest.mark.parametrize(
    "text",
    [
        ",name,gc,size\n7,circB,0.5,30\n2,circA,0.25,10\n",
        "No.,name,gc,size\n1,circB,0.5,30\n2,circA,0.25,10\n",
        '"name"\t"gc"\t"size"\n"4"\t"circB"\t0.5\t30\n"9"\t"circA"\t0.25\t10\n',
        "gc,size,name\n0.5,30,circB\n0.25,10,circA\n",
    ],
    ids=["pandas", "spreadsheet", "R", "last"],
)
def test_names_may_follow_row_numbers_or_come_last(small, save, text):
    table = placed(small, save(text))
    assert table.columns == ("gc", "size")
    assert table.values.tolist() == [[0.25, 10], [0.5, 30], [0, 0]]


def test_links_may_follow_row_numbers(small, save):
    table = placed(small, save(",circRNA,drug\n0,circA,zinc\n1,circC,iron\n"))
    assert (table.columns, table.values.tolist()) == (("iron", "zinc"), [[0, 1], [0, 0], [1, 0]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,gc,gene,size\ncircA,1,HIPK3,5\ncircB,2,FOXO3,6\n", "Column 3 .* 'HIPK3'. Beside"),
        ("size,id,gc\n300,circA,1\n120,circB,2\n", "Column 2 .* 'circA'. If these are the names"),
        ("gc,id\n0.5,circA\n0.2,circB\n", "Column 2 .* 'circA'. If these are the names"),
        ("id,drug,source\ncircA,zinc,CTD\ncircB,iron,CTD\n", "Column 3 .* 'CTD'. Beside"),
        ("id,drug,score\ncircA,zinc,1\ncircB,iron,2\n", "Column 2 .* 'zinc'. Beside"),
    ],
)
def test_a_column_of_text_is_named(small, save, text, message):
    with pytest.raises(DataError, match=message):
        placed(small, save(text))


def test_a_frames_column_of_text_is_named(small):
    frame = pd.DataFrame({"id": ["circA", "circB"], "coding": [True, False], "gc": [0.5, 0.25]})
    with pytest.raises(DataError, match=r"column 'id'.*set_index\('id'\)"):
        placed(small, frame)
    assert placed(small, frame.set_index("id")).values[:2].tolist() == [[1, 0.5], [0, 0.25]]
