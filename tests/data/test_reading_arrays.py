"""Matrices of MATLAB, NumPy and HDF5, index pairs, and names in files of their own."""

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import savemat

from cdabench import DataError, InputError, load_dataset
from cdabench.importing.reading.numbering import read_names
from cdabench.importing.reading.options import ReadOptions

pytestmark = pytest.mark.usefixtures("toy_mesh")
LINKS = np.eye(12)[np.arange(60) % 12]


def as_in_file(dataset):
    matrix = np.zeros(dataset.shape)
    matrix[np.ix_(dataset.file_rows, dataset.file_columns)] = dataset.matrix()
    return matrix


def hdf5(path, matrix, style):
    with h5py.File(path, "w", userblock_size=512 * ("matlab" in style)) as file:
        if style in ("dense", "matlab"):
            stored = file.create_dataset("data/A", data=matrix.T if style == "matlab" else matrix)
        else:
            stored = file.create_group("A")
            packed = (sparse.csr_array if style == "csr" else sparse.csc_array)(matrix)
            keys = ("data", "ir", "jc") if "matlab" in style else ("data", "indices", "indptr")
            stored.update(zip(keys, (packed.data, packed.indices, packed.indptr), strict=True))
            stored.attrs.update({"shape": matrix.shape, "encoding-type": f"{style}_matrix"})
        if "matlab" in style:
            stored.attrs["MATLAB_class"] = "double"
        if style == "matlab sparse":
            stored.attrs["MATLAB_sparse"] = len(matrix)


WRITERS = {
    "v4.mat": lambda path, a: savemat(path, {"A": a}, format="4"),
    "v5.mat": lambda path, a: savemat(path, {"A": a, "count": 3, "S": a.T @ a / 99}),
    "sparse.mat": lambda path, a: savemat(path, {"A": sparse.csc_array(a)}),
    "v73.mat": lambda path, a: hdf5(path, a, "matlab"),
    "v73 sparse.mat": lambda path, a: hdf5(path, a, "matlab sparse"),
    "bool.npy": lambda path, a: np.save(path, a.astype(bool)),
    "packed.npz": lambda path, a: np.savez_compressed(path, A=a),
    "sparse.npz": lambda path, a: sparse.save_npz(path, sparse.coo_array(a)),
    "dense.h5": lambda path, a: hdf5(path, a, "dense"),
    "csr.h5": lambda path, a: hdf5(path, a, "csr"),
    "csc.h5": lambda path, a: hdf5(path, a, "csc"),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(3, 6), st.integers(3, 6), st.integers(0, 99))
def test_every_format_gives_the_matrix_that_was_saved(tmp_path, name, rows, columns, seed):
    matrix = np.maximum(np.random.default_rng(seed).random((rows, columns)) < 0.3, 0.0)
    matrix[0, -1] = 1
    WRITERS[name](tmp_path / name, matrix)
    np.testing.assert_array_equal(as_in_file(load_dataset(tmp_path / name)), matrix)


@pytest.mark.parametrize("suffix", ["mat", "npy", "npz"])
def test_the_papers_usual_files(cases, suffix):
    dataset = load_dataset(cases / f"11_links.{suffix}")
    assert dataset.counts == {"circrnas": 60, "diseases": 12, "links": 93}


def test_one_of_several_matrices_must_be_named(tmp_path):
    savemat(path := tmp_path / "two.mat", {"CD": LINKS, "CM": LINKS[:, :5]})
    with pytest.raises(DataError, match=r"CD \(60, 12\), CM \(60, 5\).*--variable"):
        load_dataset(path)
    assert load_dataset(path, variable="CM").shape == (60, 5)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (LINKS * 0.5, "holds 0.5 in row 1"),
        (LINKS * 0, "no links"),
        (np.ones((3, 3, 3)), "no matrix of numbers"),
        (np.array([{"a": 1}]), "cannot be read as a file of NumPy"),
    ],
)
def test_an_array_that_is_no_links_is_refused(tmp_path, array, message):
    np.save(path := tmp_path / "a.npy", array)
    with pytest.raises(DataError, match=message):
        load_dataset(path)


@pytest.mark.parametrize("name", ["v5.mat", "packed.npz", "dense.h5", "bool.npy"])
def test_a_file_that_was_cut_off_is_refused(tmp_path, name):
    WRITERS[name](path := tmp_path / name, LINKS.astype(float))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DataError, match=f"{name} cannot be read"):
        load_dataset(path)


def test_disease_k_of_index_pairs_is_row_k_of_the_similarity(cases):
    pairs, similarity = cases / "12_index_pairs.txt", cases / "12_similarity.txt"
    dataset = load_dataset(pairs, no_header=True, similarity=similarity)
    rows, columns = dataset.circrnas.astype(int), dataset.diseases.astype(int)
    assert sorted([rows[i], columns[j]] for i, j in dataset.links) == np.loadtxt(pairs).tolist()
    order = np.ix_(columns - 1, columns - 1)
    np.testing.assert_allclose(dataset.side.semantics, np.loadtxt(similarity)[order])


@pytest.mark.parametrize(
    "links",
    ["1,0\n0,1\n1,1\n", "1,0,1\n0,1,1\n", "1,1\n2,2\n3,1\n3,2\n", "0 0\n1 1\n2 0\n2 1\n"],
    ids=["matrix", "turned matrix", "pairs from 1", "pairs from 0"],
)
def test_names_come_from_files_of_their_own(save, links):
    dataset = load_dataset(
        save(links, "links.txt"),
        circrna_names=save("circC\ncircA\ncircB\n", "circrnas.txt"),
        disease_names=save("id,disease\n2,asthma\n1,glioma\n", "diseases.csv"),
    )
    named = {(dataset.circrnas[i], dataset.diseases[j]) for i, j in dataset.links}
    expected = {("circC", "glioma"), ("circA", "asthma"), ("circB", "glioma"), ("circB", "asthma")}
    assert named == expected


def test_indices_that_fit_from_either_start_are_not_guessed(cases, save):
    pairs, names = save("1,1\n2,2\n2,1\n"), save("gout\nglioma\nasthma\n", "diseases.txt")
    with pytest.raises(DataError, match="--first-index 0 or 1"):
        load_dataset(pairs, disease_names=names)
    assert "gout" not in load_dataset(pairs, disease_names=names, first_index=0).diseases
    with pytest.raises(InputError, match="60 rows and 12 columns, but there are 3 disease"):
        load_dataset(cases / "11_links.npy", disease_names=names)


@pytest.mark.parametrize(
    "text",
    [
        "gout\nDiabetes, Type 2\nLeukemia, Myeloid\n",
        'gout,"Diabetes, Type 2","Leukemia, Myeloid"',
        'id,"disease"\n1,"gout"\n,\n2,"Diabetes, Type 2"\n3,"Leukemia, Myeloid"\n,\n',
        "Leukemia, Myeloid;2.0\ngout;0.0\nDiabetes, Type 2;1.0\n",
    ],
)
def test_a_list_of_names_is_read_however_it_is_saved(save, text):
    assert read_names(save(text), ReadOptions()) == [
        "gout",
        "Diabetes, Type 2",
        "Leukemia, Myeloid",
    ]


def test_a_title_never_shifts_the_names(save):
    with pytest.raises(DataError, match="line 1 may be a title"):
        read_names(save("Table S2\n\ngout\nasthma\n"), ReadOptions())
