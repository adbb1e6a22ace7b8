"""Files shaped like those of labs and databases. Their rows are invented, but for a few ids."""

import logging

import numpy as np
import pandas as pd
import pytest

from cdabench import DataError, InputError, load_dataset, predict
from cdabench.importing.matching.candidates import with_circrnas


@pytest.fixture
def listed(real_data):
    def read(path, **options):
        dataset, (*rows,) = with_circrnas(real_data("circr2disease-v2"), path, **options)
        return dataset.circrnas[rows].tolist(), dataset.side.host_genes[rows].tolist()

    return read


@pytest.mark.parametrize(
    ("file", "count", "first"),
    [
        ("02_circexplorer2.txt", 4, "chr1:"),
        ("02_ciriquant.gtf", 4, "chr1:"),
        ("02_pipeline.bed", 4, "chr1:10000-10900:+"),
        ("02_probe_table.txt", 4, "hsa_circRNA_990001"),
        ("07_both_strands.csv", 4, "chr1:"),
        ("09_dcc_coordinates.txt", 4, "chr1:"),
        ("09_deseq2.csv", 4, "hsa_circ"),
        ("09_edger_rownames.txt", 4, "hsa_circ"),
        ("09_exon_names.txt", 3, "circGENEA(2,3)"),
        ("09_geo2r.tsv", 4, "hsa_circ"),
        ("09_r_numbered_rows.txt", 4, "hsa_circ"),
        ("10_up_down_sheets.xlsx", 6, "hsa_circ"),
    ],
)
def test_a_labs_table_gives_its_candidates_and_says_so(cases, listed, caplog, file, count, first):
    caplog.set_level(logging.INFO, "cdabench")
    # The names are invented, and a list of which nothing is known would be refused.
    names, _ = listed(cases / file, keep_names=True)
    assert len(names) == count
    assert names[0].startswith(first)
    assert f"{file}: {count} circRNAs (" in caplog.text


def test_other_names_of_a_known_circrna_are_that_circrna(cases, listed):
    names, genes = listed(cases / "08_other_names_of_known.csv")
    assert names == ["Circ_HIPK3", "hsa-FBXW7_9999", "circNOSUCH(4)"]
    assert genes == ["HIPK3", "FBXW7", ""]


@pytest.mark.usefixtures("real_data")
def test_a_reading_option_reaches_the_candidates(cases, cli):
    rank = ["predict", "--model", "null-random", "--dataset", "circr2disease-v2", "--no-confirm"]
    rank += ["--disease", "Stomach Neoplasms", "--candidates", cases / "10_up_down_sheets.xlsx"]
    result = cli(*rank, "--sheet", "UP")
    assert "3 circRNAs (sheet UP" in result.stderr
    assert all(f"hsa_circRNA_99000{n}" in result.stdout for n in range(3))


@pytest.mark.usefixtures("real_data")
def test_each_file_of_a_command_can_have_its_own_option(cases, save):
    header = ["circRNA", "disease"]
    pairs = [[f"circ{n}", "glioma" if n % 2 else "asthma"] for n in range(12)]
    links = save({"old": [header, *pairs[:4]], "new": [header, *pairs]}, "links.xlsx")
    options = {"sheet": "new", "candidates.sheet": "DOWN"}
    found = predict(
        "null-random",
        links,
        disease="glioma",
        candidates=cases / "10_up_down_sheets.xlsx",
        databases=[],
        read_options=options,
    )
    assert len(found) == 3
    with pytest.raises(InputError, match="Did you mean candidates"):
        predict(
            "null-random",
            links,
            candidates=links,
            read_options={"candidate.sheet": "a"},
            databases=[],
        )


def test_circhipk3_is_found_in_real_ciri2_output(listed, mirror):
    names, genes = listed(next(mirror.glob("*/ciRcus/**/HEK_riborezo_CIRI_sites.txt")))
    assert len(names) == 4127
    assert genes[names.index("Circ_HIPK3")] == "HIPK3"
    assert np.mean([bool(each) for each in genes]) > 0.99


def test_a_real_array_gives_the_same_circrnas_by_probe_name_and_position(listed, mirror, save):
    book = next(mirror.glob("*/circRNA-analysis/**/scirep.47189.xlsx"))
    table = pd.concat(pd.read_excel(book, sheet_name=None, header=28, engine="calamine").values())
    assert len(listed(book)[0]) == len(table) == 697
    known = load_dataset("circr2disease-v2")

    def identities(*columns):
        rows = [list(columns), *table[list(columns)].to_numpy().tolist()]
        dataset, found = with_circrnas(known, save(rows))
        return np.array([dataset.circrna_keys[row][0] for row in found])

    by_probe, by_name = identities("probeID"), identities("circRNA")
    by_position = identities("chrom", "txStart", "txEnd", "strand")
    np.testing.assert_array_equal(by_probe, by_name)
    # No public table gives the position of this one probe.
    assert table.probeID[by_probe != by_position].tolist() == ["ASCRP3002799"]


@pytest.mark.usefixtures("toy_mesh")
@pytest.mark.parametrize(
    ("file", "options", "message", "remedy", "counts"),
    [
        ("03_matrix_and_scratch_sheet.xlsx", {}, "matrix, scratch", {"sheet": "matrix"}, (12, 93)),
        (
            "04_label_column_named_pair.csv",
            {},
            "column 3 holds only 0",
            {"label_column": 3},
            (3, 4),
        ),
        (
            "05_no_header_alias_second.txt",
            {"no_header": True},
            "column 2 holds circRNAs.*4 has 'gastric cancer'",
            {"disease_column": 4},
            (3, 4),
        ),
        ("14_odd_label.csv", {}, "line 7 .* 'uncertain'", {"label_column": "none"}, (4, 8)),
    ],
)
def test_an_unsure_reader_names_the_choices(cases, file, options, message, remedy, counts):
    with pytest.raises(DataError, match=message):
        load_dataset(cases / file, **options)
    dataset = load_dataset(cases / file, **options, **remedy)
    assert (dataset.shape[1], len(dataset.links)) == counts


@pytest.mark.usefixtures("toy_mesh")
def test_other_kinds_of_rna_are_dropped_and_counted(cases, caplog):
    assert load_dataset(cases / "06_mixed_rna_kinds.csv").shape[0] == 2
    assert "dropped 2 rows (lncRNA, not circRNA)" in caplog.text


@pytest.mark.usefixtures("toy_mesh")
def test_a_last_column_of_remarks_is_no_disease(save):
    rows = [["", "glioma", "asthma", "gout", "remarks"], ["circA", 1, 0, 0, "see Fig. 2"]]
    rows += [["circB", 0, 1, 1, ""], ["circC", 0, 0, 1, "to check"]]
    dataset = load_dataset(save(rows))
    assert dataset.counts == {"circrnas": 3, "diseases": 3, "links": 4}


@pytest.mark.parametrize("start", ["100000", "1e+05", "100000.0", "100,000", "100 000"])
def test_a_position_is_read_however_its_numbers_are_written(listed, save, start):
    rows = [["chr1", start, "100900", "+"], ["chr2", "20000", "20900", "-"]]
    for table in (rows, [["Chr", "Start", "End", "Strand"], *rows]):
        assert listed(save(table, delimiter="\t"), keep_names=True)[0][0] == "chr1:100000-100900:+"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Chr,Start,End\nchr11,3.33E+07,3.34E+07\n", "1 no readable position"),
        ("circGENEA(2\t3)\ncircGENEB(4\t5)\n", "cut at a comma"),
    ],
)
def test_what_a_spreadsheet_has_spoilt_is_refused(listed, save, text, message):
    with pytest.raises(DataError, match=message):
        listed(save(text))
