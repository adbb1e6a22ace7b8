"""A workspace keeps each dataset that it used, so results open without the files or a download."""

import json
import shutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdabench
from cdabench.dataset.snapshots import read_snapshots, store_snapshot
from cdabench.testing import synthetic_dataset

FORMATS = Path(__file__).parents[1] / "formats"


def assert_same(stored, dataset):
    for field in fields(dataset):
        if field.name not in ("card", "sources", "side", "external"):
            np.testing.assert_equal(getattr(stored, field.name), getattr(dataset, field.name))
    assert stored.side.available == dataset.side.available
    for name in dataset.side.available:
        np.testing.assert_array_equal(stored.side[name].values, dataset.side[name].values)


@given(seed=st.integers(0, 999), label=st.text(), inputs=st.integers(0, 6), dated=st.booleans())
def test_any_dataset_comes_back_as_it_was(tmp_path_factory, seed, label, inputs, dated):
    dataset = synthetic_dataset(20, 12, 30, seed=seed, name=label)
    dataset = replace(
        dataset,
        circrnas=[label, *dataset.circrnas[1:]],
        side=dataset.side.select(dataset.side.available[:inputs]),
        years=dataset.years if dated else None,
        cutoff=np.int64(2015) if dated else None,
        twins=[[0, 1 + seed % 9]],
    )
    workspace = tmp_path_factory.mktemp("workspace")
    store_snapshot(dataset, workspace)
    (stored,) = read_snapshots(dataset.fingerprint, workspace)
    assert_same(stored, dataset)


def test_a_snapshot_of_format_1_opens():
    (path,) = FORMATS.glob("snapshots/*.npz")
    (stored,) = read_snapshots(path.stem, FORMATS)
    assert stored.counts == {"circrnas": 24, "diseases": 12, "links": 65}
    assert len(stored.side.available) == 6
    assert (stored.external.name, stored.external.is_new.sum()) == ("second", 35)


def test_a_run_on_registered_data_opens_and_verifies_offline(real_data, cli, tmp_path, workspace):
    (record,) = cdabench.run_records(
        "null-popularity", "circ2disease", "external", test_dataset="circrnadisease", controls=False
    )
    made = cdabench.split("circ2disease", "external", test_dataset="circrnadisease")
    assert_same(cdabench.load_split(record).dataset, made.dataset)
    assert cdabench.load_split(record).facts == made.facts
    offline = {"CDABENCH_MIRROR": str(tmp_path / "none"), "CDABENCH_CACHE": str(tmp_path / "empty")}
    cli("verify", workspace / "records" / f"{record.id}.json", env=offline)
    assert not (tmp_path / "empty" / "files").exists()


@pytest.fixture
def matrix(save, demo):
    return save(demo.matrix()[:60].astype(int), "matrix.csv")


def test_a_split_folder_evaluates_after_its_file_has_changed(matrix, save, demo, tmp_path):
    for folder in cdabench.write_splits(matrix, "5fold", tmp_path / "folds"):
        links = pd.read_csv(folder / "links.csv", index_col=0)
        (0 * links + links.sum()).to_csv(folder / "scores.csv")
    save(demo.matrix()[60:].astype(int), "matrix.csv")
    runs = cdabench.evaluate(tmp_path / "folds", "votes").set_index("model")
    assert runs.auc["votes"] == runs.auc["null-popularity"]
    with pytest.raises(cdabench.DataError, match=r"links of .* have changed"):
        cdabench.evaluate(tmp_path / "folds", "votes", workspace=tmp_path / "another")


def test_files_with_one_fingerprint_keep_their_own_labels(matrix, save, demo):
    (first,) = cdabench.run_records("null-popularity", matrix, controls=False)
    save(demo.matrix()[:60][::-1].astype(int), "matrix.csv")
    (second,) = cdabench.run_records("null-popularity", matrix, controls=False)
    assert first.table == second.table
    labels = [cdabench.load_split(record).dataset.circrnas.tolist() for record in (first, second)]
    assert labels[0] != labels[1] == cdabench.load_dataset(matrix).circrnas.tolist()


def cut_short(path):
    path.write_bytes(path.read_bytes()[:500])


def swapped(path):
    shutil.copyfile(next(FORMATS.glob("snapshots/*.npz")), path)


def from_the_future(path):
    np.savez(path, header=np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8))


@pytest.mark.parametrize("damage", [cut_short, swapped, from_the_future])
def test_an_unreadable_snapshot_is_named_and_the_dataset_is_built_again(
    matrix, workspace, caplog, damage
):
    (record,) = cdabench.run_records("null-popularity", matrix, controls=False)
    (path,) = workspace.glob("snapshots/*")
    damage(path)
    assert cdabench.load_split(record).fingerprint == record.split.fingerprint
    assert f"{path} cannot be read" in caplog.text
    cdabench.run_records("null-popularity", matrix, controls=False)
    matrix.unlink()
    assert cdabench.load_split(record).fingerprint == record.split.fingerprint
    path.unlink()
    with pytest.raises(cdabench.DataError, match=r"matrix.csv is missing"):
        cdabench.load_split(record)
