"""Inputs of any name: how they are placed in a dataset, and screened for leaks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer

from cdabench import (
    DataError,
    Dataset,
    InputError,
    InputSource,
    InputTable,
    SideInputs,
    load_dataset,
)
from cdabench.dataset.leak_checks import screen
from cdabench.files import checksum
from cdabench.importing.supply import find_inputs, load_input

MATRIX = [["", "glioma", "asthma"], ["circC", 1, 0], ["circA", 0, 1], ["circB", 1, 1]]


def placed(dataset, table, **options):
    return load_input(InputSource("x", table, options), dataset)


def leaks(dataset, values, side="circrna"):
    shape = "similarity" if values.shape[0] == values.shape[1] else "features"
    table = InputTable(side, shape, values, values.any(axis=1))
    return screen(table, dataset.links, dataset.shape).evidence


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
    assert not any(screen(demo.side[x], demo.links, demo.shape).evidence for x in shapes)


@pytest.mark.usefixtures("toy_mesh")
@pytest.mark.parametrize("file", ["01_gip_unsquared.csv", "01_gip_squared_control.csv"])
def test_a_kernel_of_the_links_is_refused_whatever_its_formula(cases, file):
    with pytest.raises(DataError, match="fixed by how far two rows' links differ"):
        load_dataset(cases / "01_links.csv", similarity=cases / file)


def test_what_is_made_from_all_links_leaks(real_data):
    dataset, rng = real_data("circr2disease"), np.random.default_rng(0)
    links = dataset.matrix().astype(float)
    left, scale, _ = np.linalg.svd(links, full_matrices=False)
    noise = rng.normal(size=(len(links), 200))
    assert "share a link" in leaks(dataset, left[:, :32] * scale[:32] + noise[:, :32] / 20)
    assert "single columns" in leaks(dataset, np.hstack([links, 3 * noise]))
    assert "counts each row's" in leaks(dataset, np.c_[np.log1p(links.sum(axis=1)), noise])
    assert "fixed by" in leaks(dataset, 1 / (1 + cdist(links.T, links.T, "cityblock")), "disease")


def test_at_most_one_of_a_hundred_honest_inputs_is_flagged(real_data):
    dataset, rng = real_data("circ2disease"), np.random.default_rng(0)
    counts = CountVectorizer(analyzer="char", ngram_range=(3, 3))
    assert not leaks(dataset, counts.fit_transform(dataset.side.sequences).toarray() * 1.0)
    flagged = 0
    for turn in range(100):
        side, size = (
            ("circrna", "disease")[turn % 2],
            (dataset.shape[turn % 2], rng.integers(2, 50)),
        )
        square = rng.random((size[0], size[0]))
        choices = [
            rng.normal(size=size),
            rng.lognormal(0, 2, size),
            rng.random(size) < 0.1,
            np.eye(size[1])[rng.integers(size[1], size=size[0])],
            ((square + square.T) / 2).round(1 + turn % 3),
        ]
        flagged += bool(leaks(dataset, choices[turn % 5] * 1.0, side))
    assert flagged <= 1


def test_the_inputs_of_a_dataset_built_by_hand_are_screened(demo):
    links = demo.matrix().astype(float)
    genes = [f"GENE{each}" for each in links.argmax(axis=1)]
    single = np.column_stack([np.arange(len(links)), links.argmax(axis=1)])
    for name, value, pairs in (
        ("semantics", 1 - cdist(links.T, links.T, "cosine"), demo.links),
        ("host_genes", genes, single),
    ):
        dataset = Dataset("mine", demo.circrnas, demo.diseases, pairs, SideInputs(**{name: value}))
        with pytest.raises(DataError, match=f"The input {name} is refused"):
            find_inputs(dataset, [name], {})


@pytest.mark.parametrize("name", ["circr2disease", "circatlas", "circr2disease-v2", "mndr"])
def test_our_own_inputs_pass(real_data, name):
    data = real_data(name)
    assert not any(
        screen(data.side[x], data.links, data.shape).evidence for x in data.side.available
    )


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


def test_the_card_does_not_decide_what_is_screened(demo):
    leaking = SideInputs(
        semantics=1 - cdist(demo.matrix().T * 1.0, demo.matrix().T * 1.0, "cosine")
    )
    card = {"annotated": True, "edition": 1}
    dataset = Dataset("mine", demo.circrnas, demo.diseases, demo.links, leaking, card=card)
    with pytest.raises(DataError, match="The input semantics is refused"):
        find_inputs(dataset, ["semantics"], {})
