"""Nothing in the protocol `development` comes from the cut-off or later."""

import numpy as np
import pytest

import cdabench
from cdabench.errors import UnsupportedProtocolError

HEADER = "circRNA,disease,alias,gene,PMID,year\n"
EARLY = [
    f"circ{row},disease {i % 7},,{'' if row == 3 else f'G{row}'},{100 + i // 2},{2010 + i // 20}"
    for i, row in enumerate(np.arange(80) % 37)
]
LATER = [
    "circ-new,disease 1,,G99,900,2020",
    "circ5,a new disease,,G5,901,2020",
    "circ1,disease 6,circ2,G1,902,2021",  # It merges two early rows.
    "circ3,disease 5,,G3,903,2021",  # It gives an early row its host gene.
    "circ4,disease 4,,G4,50,2022",  # It gives an early link a lower PMID.
]


def development(folder, rows):
    folder.mkdir()
    (folder / "links.csv").write_text(HEADER + "\n".join(rows))
    return cdabench.split(folder / "links.csv", "development", cutoff=2020)


def test_later_rows_of_a_file_change_nothing(tmp_path):
    alone, both = development(tmp_path / "a", EARLY), development(tmp_path / "b", LATER + EARLY)
    assert both.dataset.shape == (37, 7)
    assert both.dataset.fingerprint == alone.dataset.fingerprint
    assert both.fingerprint == alone.fingerprint


def test_it_has_the_past_of_temporal_and_no_row_or_column_without_a_link(demo):
    past = cdabench.split(demo, "temporal").folds[0].fitted.links
    early = cdabench.split(demo, "development").dataset

    def named(dataset, links):
        return sorted(
            zip(dataset.circrnas[links[:, 0]], dataset.diseases[links[:, 1]], strict=True)
        )

    assert named(early, early.links) == named(demo, past)
    assert early.matrix().any(axis=0).all()
    assert early.matrix().any(axis=1).all()


def test_on_the_official_dataset_no_paper_is_from_the_cut_off_on(real_data):
    split = cdabench.split("circr2disease-v2", "development")
    assert split.dataset.pmids.max() < 32_000_000
    assert (*split.dataset.shape, len(split.dataset.links)) == (1711, 197, 2248)
    papers = dict(zip(map(tuple, split.dataset.links), split.dataset.pmids, strict=True))
    for fold in split.folds:
        sides = [[papers[tuple(x)] for x in part.links] for part in (fold.fitted, fold.test)]
        assert not np.intersect1d(*sides).size


def test_too_early_a_cut_off_is_refused(demo):
    with pytest.raises(UnsupportedProtocolError, match="links before 1990"):
        cdabench.split(demo, "development", cutoff=1990)
