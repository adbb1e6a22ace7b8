"""``Dataset`` checks what plugins and notebooks give it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdabench import DataError, Dataset, MirnaLinks, Names, SideInputs

GOOD = Dataset("tiny", ["a", "b", "c"], ["x", "y"], [[2, 1], [0, 1]], pmids=[7, 5])


@given(st.randoms(use_true_random=False))
def test_the_order_of_links_changes_nothing(demo, random):
    order = random.sample(range(720), 720)
    parts = {name: getattr(demo, name)[order] for name in ("links", "pmids", "years")}
    assert replace(demo, **parts).fingerprint == demo.fingerprint


def test_it_keeps_its_own_locked_copies():
    links = np.array([[0, 0], [1, 1]])
    dataset = replace(GOOD, links=links)
    links[0] = 2, 1
    assert (dataset.links.tolist(), dataset.links.flags.writeable) == ([[0, 0], [1, 1]], False)
    assert GOOD.pmids.tolist() == [5, 7]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"links": [[0, 1], [0, 1]]}, r"1 repeated pair\(s\), such as \[0, 1\]"),
        ({"links": [[0, 1], [1, 2]]}, r"\[1, 2\], outside"),
        ({"links": [[0, 1], [-1, 0]]}, "from 0 on"),
        ({"links": [[0, 1], [0.5, 0]]}, "whole numbers"),
        ({"links": [["a", "x"], ["b", "y"]]}, "numbers"),
        ({"links": np.ones((3, 3))}, "shape"),
        ({"links": []}, "no links"),
        ({"pmids": [1]}, "pmids has shape"),
        ({"years": [2000, np.nan]}, "no NaN"),
        ({"diseases": ["x", None]}, "must hold text"),
        ({"side": SideInputs(semantics=np.eye(3))}, "semantics needs a row for each of 2"),
        ({"side": SideInputs(semantics=2 * np.eye(2))}, "between 0 and 1"),
        ({"side": SideInputs(host_genes=np.array(["A"]))}, "host_genes needs a row for each of 3"),
        ({"side": SideInputs(names=Names(GOOD.diseases, GOOD.diseases))}, "names.circrnas"),
        ({"side": SideInputs(mirnas=MirnaLinks(1, [[0, 1]], []))}, "circrna_mirna has the pair"),
    ],
)
def test_what_would_give_a_wrong_result_is_refused(changes, message):
    with pytest.raises(DataError, match=f"tiny is not a valid dataset: .*{message}"):
        replace(GOOD, **changes)
