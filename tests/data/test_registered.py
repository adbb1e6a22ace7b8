import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

from cdabench import DataError, describe_dataset, load_dataset
from cdabench.importing.build import build_manifest
from cdabench.importing.download import fetch_file
from cdabench.importing.manifest import read_manifest
from cdabench.importing.matching.candidates import with_circrnas
from cdabench.importing.matching.correspondence import find_circrna
from cdabench.importing.matching.extension import join

pytestmark = pytest.mark.usefixtures("real_data")
FOLDER = Path(str(files("cdabench_datasets")))


def manifest(name):
    return read_manifest(FOLDER / f"{name}.toml")


@pytest.mark.parametrize(
    ("name", "counts", "empty_columns", "with_pmid"),
    [
        ("circr2disease", (561, 100, 607), 12, 607),
        ("circr2disease-585", (585, 88, 650), 0, 649),
        ("circatlas", (708, 117, 775), 9, 763),
        ("circ2disease", (234, 60, 254), 2, 254),
        ("circrnadisease", (286, 48, 304), 1, 304),
        ("circr2disease-v2", (2281, 252, 3261), 0, 3260),
        ("mndr", (2293, 139, 2966), 0, 2965),
        ("circr2cancer", (480, 55, 642), 0, 0),
        ("circfunbase", (2593, 63, 2981), 0, 0),
    ],
)
def test_counts_and_coverage(name, counts, empty_columns, with_pmid):
    card, dataset = describe_dataset(name, overlap=False), load_dataset(name)
    assert tuple(card["counts"].values()) == counts
    assert (card["empty_columns"], card["papers"]["links_with_pmid"]) == (empty_columns, with_pmid)
    assert card["mesh"]["link_coverage"] >= 0.95
    assert card["inputs"]["mirnas"]["path_auc"] < 0.6
    np.testing.assert_array_equal(dataset.links, np.unique(dataset.links, axis=0))
    assert len({label.casefold() for label in dataset.circrnas}) == counts[0]
    assert not any("/hsa" in each for each in dataset.side.names.circrnas)


def test_the_matrix_and_its_semantics_are_the_published_ones(mirror):
    dataset = load_dataset("circr2disease")
    rows, columns = dataset.file_rows, dataset.file_columns
    copy = np.loadtxt(next(mirror.glob("*/STRCDA/*/dataset/1-*/AM.csv")), delimiter=",")
    np.testing.assert_array_equal(dataset.matrix(), copy[np.ix_(rows, columns)])
    shipped = loadmat(fetch_file(manifest("circr2disease").similarity))["MeSHSemanticSimilarity"]
    np.testing.assert_allclose(dataset.side.semantics, shipped[np.ix_(columns, columns)])


def test_the_cache_keeps_a_dataset_whole():
    built, cached = build_manifest(manifest("circr2disease"), FOLDER), load_dataset("circr2disease")
    assert (built.fingerprint, built.card) == (cached.fingerprint, cached.card)
    assert built.circrna_keys == cached.circrna_keys


def test_loading_from_the_cache_is_light():
    code = "import cdabench, sys; cdabench.load_dataset('circr2disease'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "cdabench.cache" in loaded
    assert not {"pandas", "pooch", "python_calamine", "h5py", "rdata", "pyarrow"} & set(loaded)


@pytest.mark.parametrize(
    "aliases",
    [
        ["circHIPK3", "circ-HIPK3", "hsa_circ_0000284", "hsa_circRNA_100782"],
        ["CDR1as", "ciRS-7", "hsa_circ_0001946", "circCDR1as"],
    ],
)
def test_well_known_circrnas_are_one_row(aliases):
    dataset = load_dataset("circr2disease-v2")
    assert len({find_circrna(dataset, alias) for alias in aliases}) == 1


@pytest.mark.parametrize(
    ("name", "key", "non_human"),
    [("circr2disease", "papers", 80), ("circr2disease-v2", "links", 347)],
)
def test_raw_exports_need_no_option(name, key, non_human):
    dataset = load_dataset(fetch_file(manifest(name).files[key]))
    assert dataset.card["cleaning"]["dropped"] == {"not human": non_human}
    assert dataset.side.available == ("semantics", "names", "host_genes", "catalogues")


def test_shipped_similarities_that_leak_are_refused(mirror):
    cases = [
        (path, path.with_name("Disease_sim.csv")) for path in mirror.glob("*/STRCDA/**/AM.csv")
    ]
    book = next(mirror.glob("*/AE-RF/**/Association Matrix.xlsx"))
    for links, similarity in [*cases, (book, book.with_name("integrated Disease Similarity.txt"))]:
        with pytest.raises(DataError, match="fixed by how far two rows' links differ"):
            load_dataset(links, similarity=similarity)


def test_joining_keeps_the_first_datasets_inputs():
    first = load_dataset("circr2disease")
    joined = join(first, load_dataset("circr2disease-v2"))
    np.testing.assert_array_equal(joined.links[~joined.external.is_new], first.links)
    binding = joined.side.mirnas.circrna_mirna
    np.testing.assert_array_equal(binding[binding[:, 0] < 561], first.side.mirnas.circrna_mirna)
    assert binding[:, 0].max() > 561
    assert joined.external.overlap["shared_links"] == 548


def test_a_new_candidate_gets_its_host_gene_from_the_annotation(save):
    dataset, (*rows,) = with_circrnas(load_dataset("circr2disease"), save("hsa_circRNA_082501\n"))
    assert dataset.side.host_genes[rows].tolist() == ["NUP205"]


def test_show_prints_the_card(cli):
    shown = " ".join(cli("datasets", "show", "circr2disease-v2").stdout.split())
    for fact in ("347 dropped: not human", "model-labelled", "circr2disease 498 81 548"):
        assert fact in shown
