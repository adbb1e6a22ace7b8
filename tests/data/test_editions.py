"""The datasets of earlier releases, and copies of datasets for other programs and machines."""

import pytest

import cdabench
from cdabench import InputError, export_dataset, load_dataset

pytestmark = pytest.mark.usefixtures("real_data")

# As release 0.1.0 computes them.
FIRST_EDITION = {
    "circ2disease": "9a981e765da97fde",
    "circatlas": "2f9edd40fa0276db",
    "circfunbase": "2706ab3ecd8e194f",
    "circr2cancer": "a2cf65949958399b",
    "circr2disease": "f244b486c40638e5",
    "circr2disease-585": "c06b3550d3bc84a6",
    "circr2disease-v2": "ac41c4b12f25412a",
    "circrnadisease": "d98c5ac29a0d755e",
    "mndr": "901584217a6aa24b",
}
# As release 0.2.0 computes them.
SECOND_EDITION = {
    "circ2disease": "6b5d7c666d361c19",
    "circatlas": "97928cbf51fa8814",
    "circfunbase": "81265ab5d958811e",
    "circr2cancer": "fa881c5b73699c9f",
    "circr2disease": "2b5b6bac0cd68cca",
    "circr2disease-585": "5c224685a464561e",
    "circr2disease-v2": "3ee092dabd454ff1",
    "circrnadisease": "a2274bc12be8ad07",
    "demo": "14c91e7b5eaff24c",
    "mndr": "8783a020cd2e28ad",
}


@pytest.mark.parametrize("name", SECOND_EDITION)
def test_the_second_edition_is_what_the_second_release_built(name):
    """If a new rule fails this, keep the old rule in ``compat.py``: stored results need it."""
    assert load_dataset(f"{name}@2").fingerprint == SECOND_EDITION[name]


@pytest.mark.parametrize("name", FIRST_EDITION)
def test_the_first_edition_is_what_the_first_release_built(name):
    assert load_dataset(f"{name}@1").fingerprint == FIRST_EDITION[name]
    assert load_dataset(name).fingerprint != FIRST_EDITION[name]


@pytest.mark.parametrize("name", ["circr2disease", "circatlas", "circ2disease", "circrnadisease"])
def test_the_papers_matrices_stay_as_published(name):
    first, now = load_dataset(f"{name}@1"), load_dataset(name)
    assert first.links.tolist() == now.links.tolist()
    then = cdabench.split(first, "5fold")
    assert cdabench.split(now, "5fold").fingerprint == then.fingerprint


def test_an_exported_dataset_reads_back(cli, tmp_path):
    cli("datasets", "export", "circr2cancer")
    links, similarity = (tmp_path / "circr2cancer" / f"{x}.csv" for x in ("links", "similarity"))
    original, copy = load_dataset("circr2cancer"), load_dataset(links, similarity=similarity)
    for part in ("circrnas", "diseases", "links"):
        assert getattr(copy, part).tolist() == getattr(original, part).tolist()
    assert copy.side.semantics == pytest.approx(original.side.semantics)
    with pytest.raises(InputError, match="exists already"):
        export_dataset("demo", links.parent)


def test_an_export_has_the_papers_and_years_of_the_links(tmp_path, demo):
    copy = load_dataset(export_dataset(demo, tmp_path)[-1], keep_names=True)

    def reports(data):
        rows, columns = data.links.T
        ends = data.circrnas[rows], data.diseases[columns], data.side.host_genes[rows]
        return set(zip(*ends, data.pmids, data.years, strict=True))

    assert reports(copy) == reports(demo)


def test_a_fetched_folder_serves_as_a_mirror(cli, tmp_path, mirror):
    cli("datasets", "fetch", "--all", "--output", "copy")
    copies = [path for path in (tmp_path / "copy").rglob("*") if path.is_file()]
    for path in copies:
        assert path.read_bytes() == (mirror / path.relative_to(tmp_path / "copy")).read_bytes()
    elsewhere = {"CDABENCH_MIRROR": str(tmp_path / "copy"), "CDABENCH_CACHE": str(tmp_path / "c")}
    cli("datasets", "fetch", "circr2disease@1", env=elsewhere)
    assert {"circbase_lookup.parquet", "grch38.rda"} <= {path.name for path in copies}
