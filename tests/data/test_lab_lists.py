"""A lab's list gives its right circRNAs, or a refusal that names the cause.

The expected ids, positions and genes are circBase's.
"""

import gzip
import json
import logging
from itertools import islice

import numpy as np
import pytest

from cdabench import DataError, load_dataset
from cdabench.importing import limits
from cdabench.importing.matching.candidates import with_circrnas
from cdabench.importing.matching.correspondence import correspond, find_circrna
from cdabench.importing.names.circrnas import circbase_id
from cdabench.importing.names.tables import load_tables
from cdabench.importing.reading.cells import find_locus, parse_locus

HIPK3, SMARCA5, ZNF609 = "hsa_circ_0000284", "hsa_circ_0001445", "hsa_circ_0000615"
FBXW7, MAN1A2 = "hsa_circ_0001451", "hsa_circ_0000116"


@pytest.fixture(scope="module")
def v2(real_data):
    return real_data("circr2disease-v2")


@pytest.fixture
def ids(v2):
    def read(path, **options):
        dataset, listed = with_circrnas(v2, path, **options)
        return [circbase_id(dataset.circrna_keys[row]) for row in listed]

    return read


@pytest.fixture(scope="module")
def junctions(v2):
    """Some circBase ids of both strands and of many genes, with their positions on hg19."""
    sample = islice(load_tables()[0].positions.items(), 0, 90_000, 1500)
    return {name: parse_locus(position) for name, position in sample}


@pytest.mark.parametrize(
    ("file", "options", "expected", "told"),
    [
        ("02_linear_junctions.bed", {}, [HIPK3, SMARCA5], "dropped 2 rows (linear junction)"),
        ("04_foreign_positions.tsv", {"genome": "hg19"}, ["", ""], "No position in 04_foreign"),
        ("04_mouse_ids.tsv", {"all_species": True}, [""] * 3, "human genes of the same names"),
        ("04_mouse.gtf", {"all_species": True}, [""] * 3, "human genes of the same names"),
        ("05_id_plus_strand.csv", {}, [HIPK3, "", SMARCA5, ""], "4 circRNAs"),
        ("05_id_plus_strand.csv", {"keep_names": True}, [HIPK3, "", SMARCA5, ""], "4 circRNAs"),
        ("05_bar_strand.txt", {}, ["", SMARCA5, ZNF609, MAN1A2], "on the other strand"),
        ("06_one_base_apart.bed", {}, [HIPK3, SMARCA5, "", ""], "4 circRNAs"),
        ("07_start_zero.txt", {}, ["", SMARCA5, ZNF609, FBXW7, MAN1A2], "5 circRNAs"),
        ("09_row_numbers.csv", {}, [MAN1A2, SMARCA5, ZNF609], "positions on hg19"),
        ("09_granges.csv", {}, [HIPK3, SMARCA5], "2 circRNAs"),
        ("09_granges.csv", {"circrna_column": "circBase_ID"}, [HIPK3, SMARCA5], "'circBase_ID'"),
        ("10_isocirc.out", {}, [HIPK3, SMARCA5], "positions on hg38"),
        ("10_two_ends.tsv", {}, [HIPK3, FBXW7], "positions on hg19"),
        ("10_up_down_ends.tsv", {}, [HIPK3, "hsa_circ_0008887", FBXW7], "3 circRNAs"),
        ("10_up_down_ends.tsv", {"circrna_column": "gene"}, [HIPK3, "hsa_circ_0008887", FBXW7], ""),
        ("11_id_suffix.tsv", {}, [SMARCA5, HIPK3, ZNF609], "positions on hg38"),
        ("11_spaces.txt", {}, [HIPK3, SMARCA5, ZNF609], "positions on hg19"),
        ("12_list.bed.gz", {}, [HIPK3, SMARCA5], "2 circRNAs"),
        ("17_control_probes.tsv", {}, [HIPK3, "hsa_circ_0018004"], "1 rows (control probe)"),
    ],
)
def test_a_file_gives_its_circrnas(cases, ids, caplog, file, options, expected, told):
    caplog.set_level(logging.INFO, "cdabench")
    assert ids(cases / "lists" / file, **options) == expected
    assert told in caplog.text


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("03_local_numbers.csv", {}, "your own numbers"),
        ("04_mouse_ids.tsv", {}, "mouse.*mmu_circ_0009001.*--all-species"),
        ("04_mouse.gtf", {}, "mouse.*ENSMUSG00000027177"),
        ("04_foreign_positions.tsv", {}, "genome is unclear. Give --genome"),
        ("07_start_zero.txt", {"genome": "hg19"}, "is not on hg19"),
        ("05_id_plus_strand.csv", {"strand_column": "logFC"}, "neither . nor -"),
        ("05_id_plus_strand.csv", {"start_column": 3}, "also needs --chromosome-column"),
        ("10_isocirc.out", {"chromosome_column": "geneName"}, "no position on a human chromosome"),
        ("03_local_numbers.csv", {"circrna_column": "logFC"}, "wrong column"),
        ("11_id_suffix.tsv", {"host_gene_column": "gene"}, "no column 'gene'"),
    ],
)
def test_a_reading_that_makes_no_sense_is_refused(cases, ids, file, options, cause):
    with pytest.raises(DataError, match=cause):
        ids(cases / "lists" / file, **options)


HIPK3_AT, SMARCA5_AT = "chr11:33307958-33309057", "chr4:144464661-144465125"


@pytest.mark.parametrize(
    "text",
    [
        # R's write.table, with names or numbers as the names of its rows, and without quotes.
        f'"logFC" "FDR"\n"{HIPK3}" 1.5 0.01\n"{SMARCA5}" -2 NA\n',
        '"id" "note"\n"1" "11:33307959|33309057" "a, b"\n"2" "4:144464662|144465125" "c, d"\n',
        f"logFC FDR\n{HIPK3} 1.5 0.01\n{SMARCA5}   -2 0.2\n",
        "circRNA 100782\nhsa_circ_0001445\n",
        f"position\tlogFC\nHIPK3\t{HIPK3_AT}\t1\nSMARCA5\t{SMARCA5_AT}\t2\n",
        # Headings that look like names, and positions under a heading that says nothing.
        f"circBankID,sites\n{HIPK3},3\n{SMARCA5},4\n",
        "Gene\tBSJ\nHIPK3\tchr11|33309057|33307959|+\nSMARCA5\tchr4|144465125|144464662|+\n",
        f"circRNA,where\ncirc2918,{HIPK3_AT}\ncirc3594,{SMARCA5_AT}\n",
        # Running numbers that look like the ids of circBase and of the array.
        f"circRNA,position\nhsa_circ_0000001,{HIPK3_AT}\ncirc_000002,{SMARCA5_AT}\n",
        # The positions are those of the genes.
        f"circRNA,chr,start,end\n{HIPK3},11,33278218,33378569\n{SMARCA5},4,144434616,144478639\n",
        f"circRNA\n{HIPK3}\nmmu_circ_0001052\n{SMARCA5}\n",
        # A BED that begins on a scaffold, and counts that could pass for a start and an end.
        "GL000220.1\t1000\t2000\nchr11\t33307958\t33309057\nchr4\t144464661\t144465125\n",
        f"{HIPK3_AT},1200,3400\n{SMARCA5_AT},1500,2600\n",
        # segemehl, MapSplice and NCLscan also list junctions that close no circle.
        "chr11\t33307959\t33309057\tsplits:2:9:5:C:P\t0\t+\n"
        "chr11\t33309057\t33350055\tsplits:2:9:5:N:P\t0\t+\n"
        "chr4\t144464662\t144465125\tsplits:2:9:5:C:P\t0\t+\n",
        "chr11~chr11\t33309057\t33307959\tJ1\t4\t++\nchr1~chr4\t7000\t9000\tJ2\t4\t--\n"
        "chr4~chr4\t144465125\t144464662\tJ3\t4\t++\n",
        "chr11\t33309057\t+\tchr11\t33307959\t+\nchr2\t9000\t+\tchr5\t7000\t+\n"
        "chr4\t144465125\t+\tchr4\t144464662\t+\nchr2\t7000\t+\tchr2\t9000\t+\n",
    ],
)
def test_other_shapes_give_the_same_two_circrnas(ids, save, text):
    assert ids(save(text)) == [HIPK3, SMARCA5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a 1 b\nc 2 d e\nf 3 g h i\nj 4 k l m n\no 5 p q r s t\n", "whole lines as names"),
        ("circRNA,gene\ncircA,Hipk3\ncircB,Rims2\ncircC,Fbxw7\n", "mouse.*Hipk3"),
        ("chr2R\t55797\t56451\t1s\t149\t+\n", "needs a human chromosome"),
        (
            "circRNA,gene\n" + "".join(f"circ_000000{n},HIPK3\n" for n in range(1, 7)),
            "contradict their genes.*--host-gene-column none",
        ),
    ],
)
def test_other_faults_are_named(ids, save, text, cause):
    with pytest.raises(DataError, match=cause):
        ids(save(text))


def test_a_labs_own_numbers_match_only_its_own_links(v2, cases, save):
    header, *lines = (cases / "lists" / "03_local_numbers.csv").read_text().splitlines()
    file = save("\n".join([header, *lines, f"{HIPK3},1"]))
    dataset, listed = with_circrnas(v2, file)
    own = list(listed)[:6]
    assert min(own) >= v2.shape[0]
    assert not any(listed[row].position or listed[row].host_gene for row in own)
    assert (correspond(dataset, v2).rows[own] == -1).all()
    links = load_dataset(save("circRNA,disease\ncirc2918,gout\ncirc1,asthma\n", "links.csv"))
    assert list(with_circrnas(links, file)[1])[1] == find_circrna(links, "circ2918")


def test_running_numbers_of_six_digits_are_not_the_arrays(ids, save):
    with pytest.raises(DataError, match="your own numbers"):
        ids(save("".join(f"circRNA_{n:06}\n" for n in range(1, 30_000, 1000))))


def test_two_junctions_of_one_name_stay_apart(v2, save):
    rows = ["circTP53,chr17:7577018-7578554", "circTP53,chr17:7576852-7578289"]
    rows += [f"{HIPK3},{HIPK3_AT}", f"{HIPK3},chr11:33307958-33309000"]
    dataset, listed = with_circrnas(v2, save("\n".join(["circRNA,position", *rows])))
    first, second, known, shorter = listed
    twins, vague = dataset.twins.tolist(), find_circrna(v2, "circTP53")
    assert known == find_circrna(v2, HIPK3)
    assert all(pair in twins for pair in ([vague, first], [vague, second], [known, shorter]))


def test_the_other_strand_of_a_known_link_is_its_twin_and_has_no_gene(v2, cases):
    dataset, listed = with_circrnas(v2, cases / "lists" / "08_dcc_wrong_strand.tsv")
    row, entry = list(listed.items())[2]
    assert entry.notes == ("Circ_HIPK3, which has known links, is on the other strand",)
    assert (entry.position, entry.host_gene) == ("hg38 chr11:33286412-33287511:-", "")
    assert dataset.side.host_genes[row] == ""
    assert [find_circrna(v2, HIPK3), row] in dataset.twins.tolist()
    assert {*map(tuple, v2.twins)} < {*map(tuple, dataset.twins)}


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("chr11:33307959-33309057", HIPK3),
        ("chr11:33307958-33309056", HIPK3),
        ("circRNA_001061", "hsa_circ_0000069"),
        ("circFBXW7(9,9)", FBXW7),
    ],
)
def test_a_row_that_may_be_a_known_one_is_its_twin(v2, save, name, known):
    dataset, listed = with_circrnas(v2, save(f"{name}\n{HIPK3_AT}\n{SMARCA5_AT}\n"))
    assert len(listed) == 3
    assert [find_circrna(v2, known), next(iter(listed))] in dataset.twins.tolist()


def test_positions_are_given_on_the_lists_own_genome(v2, cases, save):
    text = (cases / "lists" / "13_mixed_genomes.csv").read_text() + f"{HIPK3},1,1\n"
    assert [entry.position for entry in with_circrnas(v2, save(text))[1].values()] == [
        "hg38 chr4:143543508-143543972:+",
        "hg38 chr5:146691127-146701142",
        "hg38 chr1:95143890-95151419:+",
        "hg38 chr11:33286412-33287511:+",
    ]


def test_the_users_columns_are_kept(v2, cases):
    entry = next(iter(with_circrnas(v2, cases / "lists" / "09_row_numbers.csv")[1].values()))
    (typed,) = entry.typed
    assert dict(zip(typed.headings, typed.cells, strict=True))["log2FoldChange"] == "0.7"


def test_a_constant_strand_is_ignored_by_its_signature_or_refused(ids, save, junctions):
    def bed(name):
        rows = [[f"chr{x.chromosome}", x.start, x.end, name, 0, "+"] for x in junctions.values()]
        return save(rows, delimiter="\t")

    assert ids(bed("FUSIONJUNC_7/3")) == list(junctions)
    with pytest.raises(DataError, match=r"wrong strand.*--strand-column none"):
        ids(bed("junction"))
    assert ids(bed("junction"), strand_column="none") == list(junctions)


def test_new_junctions_tell_their_genome_and_foreign_ones_are_refused(v2, save, junctions):
    def shifted(start, end):
        loci = junctions.values()
        return save([[f"chr{x.chromosome}:{x.start + start}-{x.end + end}"] for x in loci])

    listed = with_circrnas(v2, shifted(1, 7))[1].values()
    assert [x.position for x in listed] == [
        f"hg19 chr{x.chromosome}:{x.start}-{x.end + 7}" for x in junctions.values()
    ]
    with pytest.raises(DataError, match="Give --genome hg19"):
        with_circrnas(v2, shifted(1, 7), genome="hg38")
    with pytest.raises(DataError, match="another species or genome"):
        with_circrnas(v2, shifted(33, 77), genome="hg19")


@pytest.mark.parametrize("seed", range(12))
def test_options_name_the_columns_of_any_table(ids, save, junctions, seed):
    rng = np.random.default_rng(seed)
    order, first_base = rng.permutation(5).tolist(), int(rng.integers(2))
    rows = [
        [f"chr{x.chromosome}", x.start + first_base, x.end, x.strand, 0.5]
        for x in junctions.values()
    ]
    header = [list("abcde")] if seed % 2 else []
    table = [[row[at] for at in order] for row in header + rows]
    file = save(table, delimiter="\t,; "[rng.integers(4)])
    if rng.integers(2):
        file.write_bytes(gzip.compress(file.read_bytes()))
    roles = enumerate(("chromosome", "start", "end", "strand"))
    options = {f"{role}_column": order.index(at) + 1 for at, role in roles}
    assert ids(file, **options, no_header=seed % 4 == 0) == list(junctions)


@pytest.mark.parametrize("seed", range(10))
def test_a_position_is_found_whatever_follows_it(seed):
    rng = np.random.default_rng(seed)
    start, strand = int(rng.integers(1, 10**8)), str(rng.choice(["", ":+", ":-"]))
    place = f"chr{rng.integers(1, 23)}:{start}-{start + rng.integers(1, 10**5)}{strand}"
    for rest in ("", ";NA", "|100-200", "_HIPK3", " (exons 2-3)"):
        assert find_locus(place + rest) == parse_locus(place)
    assert find_locus(f"{place}|{place}") is None


@pytest.mark.usefixtures("toy_mesh")
def test_links_are_read_from_gzip_and_from_r_and_a_matrix_is_no_pipeline(save):
    file = save('"circRNA" "disease"\n"1" "circA" "lung cancer"\n"2" "circB" "glioma"\n')
    file.write_bytes(gzip.compress(file.read_bytes()))
    assert load_dataset(file).diseases.tolist() == ["glioma", "lung cancer"]
    assert load_dataset(save("1,1,1,1,1,1\n1,0,1,0,0,1\n")).shape == (2, 6)


def test_a_field_of_any_length_is_read(v2, save):
    reads = "SRR000001.123456789," * 20_000
    text = f"circRNA_ID\tjunction_reads_ID\tn\n{HIPK3_AT}\t{reads}\t7\n{SMARCA5_AT}\tr1,\t1\n"
    first, _ = with_circrnas(v2, save(text))[1].values()
    assert first.typed[0].cells == [reads, "7"]


def test_damaged_and_huge_gzip_files_are_refused(ids, tmp_path, monkeypatch):
    packed, file = gzip.compress(f"{HIPK3}\n".encode() * 1000), tmp_path / "list.gz"
    file.write_bytes(packed[:-12])
    with pytest.raises(DataError, match="damaged gzip"):
        ids(file)
    file.write_bytes(packed)
    monkeypatch.setitem(limits.LIMITS, "bytes", 5000)
    with pytest.raises(DataError, match="the limit is 5,000"):
        ids(file)


@pytest.mark.usefixtures("v2")
def test_the_command_takes_the_columns_and_refuses_mouse(cases, cli, save):
    rank = ["predict", "--model", "circrank", "--dataset", "circr2disease-v2", "--no-confirm"]
    rank += ["--no-backtest", "--disease", "sarcoidosis", "--json", "--candidates"]
    file = save("s c a b\n+ chr11 33307958 33309057\n+ chr4 144464661 144465125\n")
    columns = ["--chromosome-column", "c", "--start-column", "a", "--end-column", "b"]
    rows = json.loads(cli(*rank, file, *columns, "--strand-column", "s").stdout)
    assert {row["circbase"] for row in rows} == {HIPK3, SMARCA5}
    assert "mouse" in cli(*rank, cases / "lists" / "04_mouse.gtf", code=2).stderr
