"""Inputs of any name: how they are placed in a dataset."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cdabench import (
    DataError,
    InputError,
    InputSource,
    load_dataset,
)
from cdabench.files import checksum
from cdabench.importing.supply import find_inputs, load_input

MATRIX = [["", "glioma", "asthma"], ["circC", 1, 0], ["circA", 0, 1], ["circB", 1, 1]]


def placed(dataset, table, **options):
    return load_input(InputSource("x", table, options), dataset)


@pytest.fixture
def small(save, toy_mesh):
    return load_dataset(save(MATRIX, "links.csv"))


def test_features_are_matched_by_name_and_the_rest_is_counted(small, save, caplog):
    rows = [["id", "gc", "length"], ["Circ-C", 0.5, 300], ["circZ", 0.1, 9], ["circA", 0.25, 100]]
    table = placed(small, save(rows))
    assert (table.side, table.shape, table.columns) == ("circrna", "features", ("gc", "length"))
    assert table.values.tolist() == [[0.25, 100], [0, 0], [0.5, 300]]
    assert table.known.tolist() == [True, False, True]
    assert "2 features for 2 of 3 circRNAs; 1 of its names are not in links" in caplog.text


def test_any_name_of_a_circrna_finds_its_row(real_data):
    dataset = real_data("circr2disease-v2")
    table = placed(dataset, pd.DataFrame({"a": [7.0]}, index=["chr11:33307959|33309057"]))
    assert dataset.circrnas[table.known].tolist() == ["Circ_HIPK3"]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(range(36)), st.permutations(range(36)), st.sampled_from(",;\t"))
def test_a_similarity_is_placed_whatever_its_order(demo, save, rows, columns, delimiter):
    frame = pd.DataFrame(demo.side.semantics, demo.diseases, demo.diseases).iloc[rows, columns]
    table = placed(demo, save(frame.to_csv(sep=delimiter)))
    assert (table.side, table.shape) == ("disease", "similarity")
    np.testing.assert_array_equal(table.values, demo.side.semantics)


def test_a_table_without_names_follows_the_matrix_also_when_turned(small, save):
    in_file = np.array([[3.5, 3, 3, 3], [1, 1.5, 1, 1], [2, 2, 2.5, 2]])
    for table in (save(in_file.tolist()), in_file.T):
        np.testing.assert_array_equal(placed(small, table).values, in_file[[1, 2, 0]])


def test_two_columns_of_names_are_links_to_a_third_kind(small, save):
    pairs = [["drug", "disease"], ["Aspirin", "Glioma"], ["aspirin", "asthma"], ["Zinc", "glioma"]]
    table = placed(small, save(pairs))
    assert (table.side, table.shape, table.columns) == ("disease", "links", ("aspirin", "zinc"))
    assert table.values.tolist() == [[1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,gc,size\ncircA,1,2\ncircA,1,3\n", "'circA' twice"),
        ("id,gc,size\ncircA,1,2\ncircB,1,\n", "line 3, column 3 is empty"),
        ("id,gc,size\nfoo,1,2\nbar,1,3\n", "names no circRNA or disease of links"),
        ("4,2,3,4,5\n" * 4, "4 rows and no names"),
        ('id,gc,size\ncircA,1,"1,300"\ncircB,1,20\n', "1,300, which may have"),
        ("id;gc;size\ncircA;0,5;1.300\ncircB;0,25;20\n", "1.300, which may have"),
        ("just words\n", "neither a table of numbers nor"),
    ],
)
def test_an_unclear_input_is_refused(small, save, text, message):
    with pytest.raises(DataError, match=message):
        placed(small, save(text))


def test_a_list_of_pairs_gives_no_order_to_an_unnamed_input(save, toy_mesh):
    dataset = load_dataset(save("circRNA,disease\ncircA,gout\ncircB,gout\ncircC,acne\n"))
    with pytest.raises(DataError, match="no order to go by"):
        placed(dataset, np.ones((3, 5)))


def test_a_manifests_input_is_read_when_it_is_wanted(small, save, workspace):
    (workspace / "datasets").mkdir(parents=True)
    links, table = save(MATRIX, "links.csv"), save("id,gc,size\ncircB,1,2\ncircA,3,4\n")
    files = [("links", links), ("inputs.size", table)]
    parts = (f"[{key}]\npath = '{path}'\nsha256 = '{checksum(path)}'\n" for key, path in files)
    (workspace / "datasets/m.toml").write_text("version = 2\nname = 'm'\n" + "".join(parts))
    dataset = load_dataset("m")
    assert "size" not in dataset.side
    grown = find_inputs(dataset, ["size"], {})
    assert grown.side["size"].values[:, 0].tolist() == [3, 1, 0]
    assert grown.arguments == {"size": ()}
    with pytest.raises(InputError, match="Did you mean size"):
        find_inputs(dataset, ["size"], {"sise": InputSource("sise", table)})


def test_the_built_in_inputs_are_tables_too(demo):
    shapes = {name: demo.side[name].values.shape for name in demo.side.available}
    texts = dict.fromkeys(("names", "host_genes", "sequences"), (240,))
    assert shapes == {"semantics": (36, 36), "mirnas": (240, 60), "lncrnas": (36, 30), **texts}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",gout,ACNE,flu\nflu,.1,.2,1\ngout,1,.3,.1\nacne,.3,1,.2\n", [0.2, 0.3, 0.1]),
        ("1,.3,.1\n.3,1,.2\n.1,.2,1\n", [0.2, 0.3, 0.1]),
        (",gout,acne\ngout,1,.3\nacne,.3,1\n", [0, 0.3, 0]),
        (",gout,zika\ngout,1,.3\nzika,.3,1\n", "lacks 2 of the diseases"),
        ("0,.3,.1\n.3,0,.2\n.1,.2,0\n", "zeros on its diagonal"),
    ],
)
@pytest.mark.parametrize(
    "matrix",
    [",gout,acne,flu\nA,1,0,0\nB,0,1,0\nC,0,1,1\n", "gout,acne,flu\n1,0,0\n0,1,0\n0,1,1\n"],
)
def test_a_similarity_is_read_alike_as_the_datasets_and_as_an_input(
    save, toy_mesh, matrix, text, expected
):
    links = save(matrix, "links.csv")
    file = save(text, "similarity.csv")
    for route in (
        lambda: load_dataset(links, similarity=file).side.semantics,
        lambda: load_input(InputSource("semantics", file), load_dataset(links)).values,
    ):
        if isinstance(expected, str):
            with pytest.raises(DataError, match=expected):
                route()
        else:  # The diseases are sorted: acne, flu, gout.
            assert route()[np.triu_indices(3, 1)].tolist() == expected
