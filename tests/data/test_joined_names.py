"""Names that a file repeats, or spells in two ways."""

import logging

import numpy as np
import pandas as pd
import pytest

from cdabench import DataError, InputSource, load_dataset
from cdabench.importing.supply import load_input

pytestmark = pytest.mark.usefixtures("toy_mesh")


@pytest.mark.parametrize("keep_names", [False, True])
@pytest.mark.parametrize("header", [None, "Glioma", "Glioma.1"])
@pytest.mark.parametrize("as_pairs", [False, True])
def test_a_similarity_may_repeat_a_disease_as_its_dataset_does(
    cases, save, as_pairs, header, keep_names
):
    links, names, similarity = (
        cases / "lists" / f"15_{name}" for name in ("links.csv", "diseases.txt", "similarity.csv")
    )
    values, diseases = np.loadtxt(similarity, delimiter=","), names.read_text().split()
    options = {"disease_names": names, "keep_names": keep_names}
    if as_pairs:
        links = save(np.argwhere(np.loadtxt(links, delimiter=",")).tolist(), "pairs.csv")
        options["circrna_names"] = save("".join(f"circ{at}\n" for at in range(40)), "rnas.txt")
    if header:
        similarity = save(pd.DataFrame(values, diseases, [*diseases[:7], header]).to_csv())
    order = [1, 6, 0, 7, 3, 5, 2, 4] if keep_names else [1, 6, 0, 3, 5, 2, 4]
    for found in (
        load_dataset(links, similarity=similarity, **options).side.semantics,
        load_input(InputSource("x", similarity), load_dataset(links, **options)).values,
    ):
        np.testing.assert_array_equal(found, values[np.ix_(order, order)])


def test_a_repeat_that_the_dataset_does_not_have_is_refused(save):
    dataset = load_dataset(save(",gout,acne,flu\nA,1,0,0\nB,0,1,1\n"))
    with pytest.raises(DataError, match="'gout' twice"):
        load_input(InputSource("x", pd.DataFrame([1, 2, 3], ["gout", "acne", "gout"])), dataset)


def test_each_layout_reports_the_counts_of_the_other(save, caplog):
    caplog.set_level(logging.INFO, "cdabench")
    diseases = ["Brain injury", "Brain-injury", "gout", "Gout"]
    rows = {"circA": [1, 1, 1, 1], "circB": [0, 1, 0, 1], "circ-B": [0, 0, 1, 0]}
    pairs = [[rna, diseases[at]] for rna, row in rows.items() for at in np.flatnonzero(row)]
    matrix = load_dataset(save(pd.DataFrame(rows, diseases).T.to_csv(), "matrix.csv"))
    listed = load_dataset(save([["circRNA", "disease"], *pairs], "list.csv"))
    assert matrix.counts == {"circrnas": 3, "diseases": 3, "links": 6}
    assert listed.counts == {"circrnas": 2, "diseases": 2, "links": 4}
    for note in (
        "matrix.csv: Joining equal names leaves 6 of the 7 links.",
        "matrix.csv: As a list of pairs, these would be 4 links of 2 circRNAs and 2 diseases.",
        "list.csv: As a matrix, these would be 6 links of 3 circRNAs and 3 diseases.",
    ):
        assert note in caplog.text


@pytest.mark.parametrize(
    "text", [",gout,acne\ncircA,1,0\ncircB,0,1\n", "circRNA,disease\ncircA,gout\ncircA,Gout\n"]
)
def test_layouts_that_agree_have_no_note(save, text):
    assert "notes" not in load_dataset(save(text)).card
