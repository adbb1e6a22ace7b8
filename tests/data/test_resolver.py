"""Which circRNA a name means. The expected ids and genes are circBase's."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdabench import DataError, load_dataset, resolve_circrnas
from cdabench.importing.matching.correspondence import find_circrna
from cdabench.importing.names.tables import load_tables
from cdabench.importing.reading.cells import Locus, parse_locus

HIPK3 = "hsa_circ_0000284"
HG19, HG38 = "chr11:33307958-33309057", "chr11:33286412-33287511"
CLEANED = ["circr2disease-v2", "mndr", "circr2cancer", "circfunbase"]
real = pytest.mark.usefixtures("real_data")


@given(
    st.sampled_from(["1", "22", "X"]),
    st.integers(1, 10**8),
    st.integers(1, 10**6),
    st.sampled_from(["", "+", "-"]),
    st.sampled_from(
        ["chr{}:{}-{}:{}", "chr{}:{}|{}{}", "{}_{}_{}_{}", "Chr{}:{:,}-{:,} {}", "chr{}:{}..{}|{}"]
    ),
)
def test_every_spelling_of_a_position_is_read(chromosome, start, length, strand, style):
    locus = Locus(chromosome, start, start + length, strand)
    assert parse_locus(style.format(*locus)) == parse_locus(str(locus)) == locus


@given(st.text("chrX:|-_+.,( 0123", max_size=20))
def test_any_text_is_a_position_or_nothing(text):
    locus = parse_locus(text)
    assert locus is None or parse_locus(str(locus)) == locus


@real
@pytest.mark.parametrize(
    ("name", "circbase", "gene"),
    [
        *[
            (name, HIPK3, "HIPK3")
            for name in (
                "HSA_CIRC_0000284",
                "hsa_circRNA_100782",
                "hsa-HIPK3_0001",
                "circHIPK3(2)",
                HG19,
                HG38,
                "chr11:33307959|33309057",
                "11_33286413_33287511_+",
            )
        ],
        ("hsa_circ_001569", "hsa_circ_0000677", "ABCC1"),
        ("has_circ_001988", "hsa_circ_0001451", "FBXW7"),
        ("hsa_circRNA_001569", "hsa_circ_0001569", "IRF4"),
        ("hsa_circRNA_001898", "hsa_circ_0001898", "SETX"),
        (f"{HG19}:-", "", ""),
        ("circHIPK3", "", "HIPK3"),
        ("circ-FAM188A", "", "MINDY3"),
        ("circNOSUCH(4)", "", ""),
    ],
)
def test_a_name_gives_its_id_and_current_host_gene(name, circbase, gene):
    found = resolve_circrnas([name]).iloc[0]
    assert (found.circbase, found.host_gene, found.readings) == (circbase, gene, "")


@real
def test_an_ambiguous_name_is_listed_with_its_readings(save, caplog):
    found = resolve_circrnas(["circRNA_001569"]).iloc[0]
    assert (found.circbase, found.readings) == ("", "hsa_circ_0000677; hsa_circ_0001569")
    rows = [["circRNA", "disease"], ["circRNA_001569", "gout"], ["hsa_circ_0000677", "gout"]]
    dataset = load_dataset(save(rows))
    assert dataset.twins.tolist() == [[0, 1]]
    assert "circRNA_001569 (hsa_circ_0000677 or hsa_circ_0001569)" in caplog.text


@real
def test_a_files_own_alias_outranks_the_tables(save):
    rows = [["circRNA", "alias", "disease"], ["hsa_circRNA_001569", "hsa_circ_0000677", "gout"]]
    dataset = load_dataset(save([*rows, ["hsa_circRNA_001569", "", "asthma"]]))
    assert dataset.side.host_genes.tolist() == ["ABCC1"]


@real
def test_a_list_tells_its_genome_or_is_asked_for_it():
    unknown = "chr11:33286500-33287400:+"
    assert resolve_circrnas([HG38, unknown]).host_gene[1] == "HIPK3"
    assert resolve_circrnas([HG19, unknown]).host_gene[1] == "HIPK3"
    assert resolve_circrnas([unknown]).host_gene[0] == ""
    assert resolve_circrnas([unknown], genome="hg38").position[0] == f"hg38 {unknown}"
    with pytest.raises(DataError, match=r"1 on hg19 and 1 on hg38\. Give --genome"):
        resolve_circrnas([HG19, HG38])
    on_hg19 = list(load_tables()[0].positions.values())[:9]
    with pytest.raises(DataError, match="is not on hg38"):
        resolve_circrnas(on_hg19, genome="hg38")


@pytest.mark.parametrize("name", CLEANED)
def test_no_two_cleaned_rows_have_one_junction(real_data, name):
    dataset, positions = real_data(name), load_tables()[0].positions
    rows = Counter(
        at for keys in dataset.circrna_keys for at in {positions.get(key) for key in keys} - {None}
    )
    assert set(rows.values()) == {1}
    assert dataset.side.host_genes[find_circrna(dataset, "hsa_circ_001569")] == "ABCC1"
    assert np.mean(dataset.side.host_genes != "") > 0.9


def test_the_card_lists_merges_and_doubts(real_data, cli):
    cleaning = real_data("circr2disease-v2").card["cleaning"]
    for names in (
        {"11_33286412_33287511_+", "circHIPK3"},
        {"circ5615", "hsa_circ_0005615"},
        {"circ-PRMT5", "circPRMT5"},
    ):
        assert any(names <= set(group) for group in cleaning["merged_circrnas"])
    shown = " ".join(cli("datasets", "show", "circr2disease-v2", "--no-overlap").stdout.split())
    assert "circRNA-001283 (hsa_circ_0001106 or hsa_circ_0001283)" in shown
    assert cleaning["doubts"]["circ_0007841"] == ["hsa_circ_0007841", "hsa_circ_0007842"]
