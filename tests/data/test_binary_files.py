"""Names in the files of MATLAB and NumPy, and the formats that are not read."""

import gzip
import pickle

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from cdabench import DataError, load_dataset
from cdabench.importing.reading.numbering import read_names
from cdabench.importing.reading.options import ReadOptions

NAMES = ["circHIPK3", "hsa_circ_0001649", "circSjögren"]


def store(group, name, value):
    """Write a value as MATLAB's version 7.3 does. A list is a cell array."""
    if isinstance(value, list):
        cells = group.file.require_group("#refs#")
        references = [store(cells, f"{name}{at}", cell).ref for at, cell in enumerate(value)]
        item, kind = group.create_dataset(name, data=[references], dtype=h5py.ref_dtype), "cell"
    elif isinstance(value, float):
        item, kind = group.create_dataset(name, data=[[value]]), "double"
    elif len(value):
        lines = [value] if isinstance(value, str) else value
        codes = np.array([list(map(ord, line)) for line in lines], dtype="u2")
        item, kind = group.create_dataset(name, data=codes.T), "char"
    else:
        item, kind = group.create_dataset(name, data=np.zeros(2, "u8")), "char"
        item.attrs["MATLAB_empty"] = 1
    item.attrs["MATLAB_class"] = np.bytes_(kind)
    return item


def version_73(path, value):
    with h5py.File(path, "w", userblock_size=512) as file:
        store(file, "names", value)
        file["A"] = np.eye(3)
    return path


@pytest.mark.usefixtures("toy_mesh")
@pytest.mark.parametrize(
    "value", [NAMES, tuple(name.ljust(16) for name in NAMES)], ids=["cells", "characters"]
)
def test_names_are_read_from_version_73_of_matlab(tmp_path, value):
    path = version_73(tmp_path / "data.mat", value)
    dataset = load_dataset(path, circrna_names=path)
    assert dataset.circrnas[np.argsort(dataset.file_rows)].tolist() == NAMES


@pytest.mark.parametrize("odd", ["", 3.0, ["circB", "circC"]])
def test_a_cell_that_is_no_name_is_refused(tmp_path, odd):
    cells = np.array(["circA", odd, "circD"], dtype=object)
    savemat(old := tmp_path / "v5.mat", {"names": cells})
    for path in (old, version_73(tmp_path / "v73.mat", cells.tolist())):
        with pytest.raises(DataError, match=r"Entry 2 of .* is not a name"):
            read_names(path, ReadOptions())


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.arange(6, dtype="u4"), "holds no text"),
        (np.array([["a", "b"], ["c", "d"]]), r"one list of names, but its shape is \(2, 2\)"),
        (np.array(NAMES, dtype=object), r"Pickles are not read.*astype\(str\)"),
    ],
)
def test_an_array_that_is_no_list_of_names_is_refused(tmp_path, array, message):
    np.save(path := tmp_path / "names.npy", array)
    with pytest.raises(DataError, match=message):
        read_names(path, ReadOptions())


def test_a_pickle_is_refused_as_one(cases):
    with pytest.raises(DataError, match=r"Pickles are not read.* Save it as npy or csv"):
        load_dataset(cases / "lists" / "16_links.pkl")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("links.dat", pickle.dumps([[1, 0]]), "is a pickle"),
        ("links.pkl", pickle.dumps([[1, 0]], protocol=0), "is a pickle"),
        ("links.pkl.gz", gzip.compress(pickle.dumps([[1, 0]]), mtime=0), "is a pickle"),
        ("links.rds", gzip.compress(b"X\n\0\0\0\3", mtime=0), "write.csv"),
        ("links.parquet", b"PAR1\x15\x04", "Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, message):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=message):
        load_dataset(path)
