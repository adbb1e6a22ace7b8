import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.spatial.distance import cdist

import cdabench
from cdabench import DataError, load_dataset

pytestmark = pytest.mark.usefixtures("toy_mesh")

BITS = [[1, 0, 0], [0, 1, 1], [0, 0, 0], [1, 1, 0]]
TABLE = pd.DataFrame(BITS, [f"circ{x}" for x in "ABCD"], ["cancer", "glioma", "lung cancer"])
LINKS = np.random.default_rng(0).random((60, 20)) < np.linspace(0.03, 0.3, 20)
DISTANCES = cdist(LINKS.T, LINKS.T, "sqeuclidean")
GIP = np.exp(-DISTANCES / LINKS.sum(axis=0).mean())
PLACES = np.random.default_rng(1).random((20, 2))
HONEST = np.maximum(1 - 2 * cdist(PLACES, PLACES), 0)


def in_file_order(dataset):
    return dataset.matrix()[np.ix_(np.argsort(dataset.file_rows), np.argsort(dataset.file_columns))]


@pytest.mark.parametrize(
    "text",
    [
        TABLE.to_csv(),
        TABLE.to_csv(index_label="circRNA"),
        TABLE.to_csv(index_label=False),
        TABLE.T.to_csv(sep="\t"),
        TABLE.iloc[::-1, ::-1].to_csv(),
        TABLE.astype(bool).to_csv(),
        TABLE.astype(float).to_csv(sep=";", decimal=","),
        TABLE.replace(0, "").to_csv(),
        "Table 1\n\n" + TABLE.assign(Total=TABLE.sum(axis=1)).to_csv() + "Total,2,2,1,5\n",
    ],
)
def test_a_named_matrix(save, text):
    dataset = load_dataset(save(text))
    assert dataset.matrix().tolist() == BITS
    assert dataset.circrnas.tolist() == list(TABLE.index)
    assert dataset.diseases.tolist() == list(TABLE.columns)


def test_names_in_sheets_of_their_own(save):
    sheets = {
        "Disease Names": [[name] for name in TABLE.columns],
        "Matrix": [["", "", *row] for row in BITS],
        "CircRNA Names": [[f"'{name} '"] for name in TABLE.index],
    }
    expected = load_dataset(save(TABLE.to_csv())).fingerprint
    assert load_dataset(save(sheets, "book.xlsx")).fingerprint == expected


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TABLE.to_csv(header=False, index=False), {}),
        (TABLE.to_csv(header=False, index=False), {"no_header": True}),
        (TABLE.to_csv(header=False, index=False, sep=" ", float_format="%.3e"), {}),
        (TABLE.T.to_csv(header=False, index=False), {"transpose": True}),
        (pd.DataFrame(BITS).to_csv(), {}),
    ],
)
def test_an_unnamed_matrix_has_no_side_inputs(save, text, options):
    dataset = load_dataset(save(text), **options)
    assert in_file_order(dataset).tolist() == BITS
    assert dataset.side.available == ()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(LINKS.astype(int).tolist()))
def test_row_order_does_not_matter_without_names(save, rows):
    expected = load_dataset(save(LINKS.astype(int))).fingerprint
    assert load_dataset(save(rows)).fingerprint == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0,0\n0,0.5,1\n", "line 2, column 2 holds '0.5'.*only 0 and 1"),
        ("1,0,0\n0,1\n", "line 2, column 3 is empty"),
        ("0,0,0\n0,0,0\n", "no links"),
        (",a,b,c\n,kg,kg,kg\nx,1,0,0\ny,0,1,0\n", "2 rows of headings"),
        (",a,b,c\nx,1,0,0\n,0,1,0\ny,0,1,0\n", "3 RNAs but 2 RNA names"),
    ],
)
def test_a_bad_matrix_is_refused_with_the_cause(save, text, message):
    with pytest.raises(DataError, match=message):
        load_dataset(save(text))


def test_a_similarity_is_aligned_by_name(save):
    links = save("circRNA,disease\na,glioma\nb,gastric cancer\n")
    table = (
        ",Glioma,acne,Gastric carcinoma\nacne,0,1,.1\nGlioma,1,0,.3\nGastric carcinoma,.3,.1,1\n"
    )
    semantics = load_dataset(links, similarity=save(table, "s.csv")).side.semantics
    assert semantics.tolist() == [[1, 0.3], [0.3, 1]]


@pytest.mark.parametrize("decimals", [1, 2, 6])
def test_an_unnamed_similarity_follows_the_columns_of_the_matrix(save, tmp_path, decimals):
    savemat(tmp_path / "s.mat", {"S": HONEST.round(decimals)})
    for similarity in (save(HONEST.round(decimals), "s.csv"), tmp_path / "s.mat"):
        dataset = load_dataset(save(LINKS.astype(int)), similarity=similarity)
        order = np.ix_(dataset.file_columns, dataset.file_columns)
        np.testing.assert_allclose(dataset.side.semantics, HONEST.round(decimals)[order])


@pytest.mark.parametrize(
    "leaky",
    [
        GIP,
        GIP.round(2),
        GIP**0.5,
        np.where(HONEST > 0, HONEST, GIP),
        (HONEST + GIP) / 2,
        1 - cdist(LINKS.T, LINKS.T, "jaccard"),
    ],
    ids=["gip", "rounded", "other bandwidth", "filled in", "averaged", "jaccard"],
)
def test_a_similarity_made_from_the_links_is_refused(save, leaky):
    with pytest.raises(DataError, match="computed from the links themselves"):
        load_dataset(save(LINKS.astype(int)), similarity=save(leaky, "s.csv"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0\n0,1\n", "2 rows and no names, while data has .* 3 diseases"),
        ("1,0,0\n0,1,0\n", "not a square"),
        ("1,2\n2,1\n", "from 0 to 1"),
        ("1,.2\n.3,1\n", "mirror image"),
        ("0,.2\n.2,0\n", "distances"),
        (",glioma,acne\nglioma,1,0\ngout,0,1\n", "'acne' is in only one"),
        (",glioma,acne\nglioma,1,0\nacne,0,1\n", "lacks 2 of the diseases, such as 'cancer'"),
    ],
)
def test_a_bad_similarity_is_refused_with_the_cause(save, text, message):
    with pytest.raises(DataError, match=message):
        load_dataset(save(TABLE.to_csv()), similarity=save(text, "s.csv"))


def test_the_names_of_the_rows_may_be_in_the_last_column(tmp_path):
    rows = [("lnc-A", "1,0,0"), ("lnc-B", "0,1,1"), ("lnc-C", "0,0,1"), ("lnc-D", "1,1,0")]
    rows.insert(0, ("lncRNA", "asthma,glioma,gout"))
    (tmp_path / "first.csv").write_text("".join(f"{name},{cells}\n" for name, cells in rows))
    (tmp_path / "last.csv").write_text("".join(f"{cells},{name}\n" for name, cells in rows))
    first, last = (
        cdabench.load_dataset(tmp_path / name, rna="other") for name in ("first.csv", "last.csv")
    )
    assert last.circrnas.tolist() == first.circrnas.tolist() == [name for name, _ in rows[1:]]
    assert last.links.tolist() == first.links.tolist()
