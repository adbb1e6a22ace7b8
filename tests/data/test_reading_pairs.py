import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cdabench import DataError, InputError, load_dataset
from cdabench.importing.limits import LIMITS
from cdabench.importing.reading.cells import clean, is_human, parse_pmid, parse_year

pytestmark = pytest.mark.usefixtures("toy_mesh")
reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

HEADER = ["circRNA Name", "Disease", "PubMed ID", "Year", "Species", "Gene Symbol"]
ROWS = [
    ["circHIPK3", "Gastric cancer", 27000001, 2016, "Human", "HIPK3"],
    ["hsa_circ_0000284/circHIPK3", "Glioma", 29000002, 2018, "Homo sapiens", "HIPK3"],
    ["circ-HIPK3", "Gastric carcinoma", 30000003, 2019, "human", "HIPK3"],
    ["CDR1as", "Alzheimer\u2019s disease", 24000004, 2013, "Human", ""],
    ["CDR1as", "Carcinoma, lung", 28000005, 2017, "Human", "CDR1"],
    ["circTtn", "Glioma", 28000006, 2017, "Mouse", "Ttn"],
]


def pairs(dataset):
    return [(dataset.circrnas[row], dataset.diseases[column]) for row, column in dataset.links]


def test_worked_example(save, caplog):
    dataset = load_dataset(save([HEADER, *ROWS]))
    assert pairs(dataset) == [
        ("CDR1as", "Alzheimer's disease"),
        ("CDR1as", "Carcinoma, lung"),
        ("circHIPK3", "Gastric cancer"),
        ("circHIPK3", "Glioma"),
    ]
    assert dataset.pmids.tolist() == [24000004, 28000005, 27000001, 29000002]
    assert dataset.years.tolist() == [2013, 2017, 2016, 2018]
    assert dataset.file_rows.tolist() == [1, 0]
    assert dataset.card["cleaning"]["dropped"] == {"not human": 1}
    assert "dropped 1 rows (not human)" in caplog.text


def test_a_model_sees_nothing_of_a_later_report(save):
    side = load_dataset(save([HEADER, *ROWS])).side
    assert side.names.circrnas.tolist() == ["cdr1as", "circhipk3"]
    assert side.host_genes.tolist() == ["", "HIPK3"]


@reusing_fixtures
@given(
    rows=st.permutations([*ROWS, ROWS[0], [], [""] * 6]),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    case=st.sampled_from([str, str.upper, str.lower]),
    space=st.sampled_from(["", "  "]),
    title=st.sampled_from([[], [["circRNA"], []], [["# Exported 2024"]]]),
)
def test_how_a_list_is_saved_changes_nothing(save, rows, delimiter, encoding, case, space, title):
    messy = [[f"{space}{case(str(cell))}{space}" for cell in row] for row in (HEADER, *rows)]
    found = load_dataset(save(title + messy, "messy.txt", delimiter=delimiter, encoding=encoding))
    assert found.fingerprint == load_dataset(save([HEADER, *ROWS])).fingerprint


@reusing_fixtures
@given(st.lists(st.sampled_from([*'01,;\t\n\r" /(-\0é', "circRNA,disease\n", "x"]), max_size=30))
def test_any_text_is_read_or_refused_with_a_message(save, parts):
    try:
        outcome = len(load_dataset(save("".join(parts))).links) > 0
    except DataError as error:
        outcome = "data.csv" in str(error)
    assert outcome


def test_the_content_decides_the_format(save):
    expected = load_dataset(save([HEADER, *ROWS])).fingerprint
    book = {"Notes": [["Read me"]], "Data": [["Table S1"], HEADER, *ROWS]}
    assert load_dataset(save(book, "book.xls")).fingerprint == expected
    assert load_dataset(save([HEADER, *ROWS], "text.xls", delimiter="\t")).fingerprint == expected


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["circRNA", "circA", "circB"])
        sheet.write("B1", "disease")
        sheet.merge_range("B2:B3", "glioma")
    assert pairs(load_dataset(tmp_path / "merged.xlsx")) == [
        ("circA", "glioma"),
        ("circB", "glioma"),
    ]


def test_a_stray_cell_at_the_far_corner_is_refused_before_reading(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "circRNA")
        sheet.write("AE1000000", "x")
    with pytest.raises(DataError, match="reaches cell AE1000000, has 31,000,000 cells"):
        load_dataset(tmp_path / "far.xlsx")


def test_two_sheets_of_links_need_a_choice(save):
    path = save({"Old": [HEADER, ROWS[0]], "New": [HEADER, *ROWS]}, "book.xlsx")
    with pytest.raises(DataError, match=r"Old, New\. Give --sheet"):
        load_dataset(path)
    assert len(load_dataset(path, sheet="new").links) == 4


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("circA,glioma\ncircB,glioma\n", {}),
        ("x,y\nglioma,circA\nglioma,circB\n", {"circrna_column": "Y", "disease_column": 1}),
        (
            "7,circA,glioma\n8,circB,glioma\n",
            {"no_header": True, "circrna_column": 2, "disease_column": 3},
        ),
        ("circRNA,disease,label\ncircA,glioma,1\ncircB,glioma,1\ncircC,glioma,0\n", {}),
        ("sep=;\ncircRNA;disease\ncircA;glioma\ncircRNA;disease\ncircB;glioma\nTotal: 2\n", {}),
        ("circRNA,disease\n<a href=\"x\">circA</a>,glioma\n'circB ',glioma\n", {}),
    ],
)
def test_other_layouts(save, text, options):
    assert pairs(load_dataset(save(text), **options)) == [("circA", "glioma"), ("circB", "glioma")]


def test_cleaning_can_be_turned_off(save):
    dataset = load_dataset(save([HEADER, *ROWS]), keep_names=True, all_species=True)
    assert dataset.counts == {"circrnas": 5, "diseases": 5, "links": 6}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("circRNA,disease\n", {}, "header but no rows"),
        ("circRNA,tissue\na,b\n", {}, "no disease column.*'tissue'.*--disease-column"),
        ("circRNA,disease,disease\na,b,c\n", {}, "columns 2 and 3"),
        ("circRNA,disease\na,Carcinoma, lung\nb,c\n", {}, "line 2 has 3 fields"),
        ('circRNA,disease\na,"b\nc,d\ne,f\n', {}, "line 2: a quotation mark"),
        ("circRNA,disease,species\na,b,rat\n", {}, "1 not human.*--all-species"),
        ("circRNA,disease\na,b\n", {"pmid_column": "paper"}, "no column 'paper'"),
        ("circRNA,disease\na,b\n", {"sheet": "x"}, "--sheet has no effect"),
        ("circRNA,disease\na,b\n", {"transpose": True}, "--transpose has no effect"),
        ("circRNA,disease\na,é\n", {"encoding": "ascii"}, "--encoding ascii"),
        ("circRNA,disease\na,b\n", {"colour": "red"}, "Bad reading option colour"),
        ("PK\x03\x04 cut off", {}, "cannot be opened as a workbook"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(save, text, options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(save(text), **options)


@pytest.mark.parametrize("what", LIMITS)
def test_each_limit_is_enforced(save, monkeypatch, what):
    monkeypatch.setitem(LIMITS, what, 3)
    with pytest.raises(DataError, match=f"{what}; the limit is 3"):
        load_dataset(save([HEADER, *ROWS]))


@given(st.integers(1_000_000, 99_999_999))
def test_a_pmid_is_read_however_it_is_formatted(pmid):
    forms = [f"{pmid}.0", f"{pmid:,}", f"PMID: {pmid}", f"99999999/{pmid}", f"{pmid:.7E}"]
    assert {parse_pmid(clean(form)) for form in forms} == {pmid}


def test_what_is_no_pmid_is_not_guessed():
    assert {parse_pmid(each) for each in ("289151929", "10.1093/x", "PMC1234567", "2.9E+07")} == {0}


def test_years_and_species():
    assert {parse_year(each) for each in ("2017.9.14", "2017 Dec", "01/02/2017", "2,017")} == {2017}
    assert all(map(is_human, ("Human", "H. sapiens", "mouse, human", "9606")))
    assert not any(map(is_human, ("Mouse", "non-human primate", "humanized mouse")))


@pytest.mark.parametrize(
    ("cell", "pmid"),
    [
        ("28500000 (2015)", 28500000),
        ("Mol Cancer 2018;17:21. PMID: 28500000", 28500000),
        ("doi:10.1186/s12943; PubMed 28500000", 28500000),
        ("Li et al., 2018", 0),
        ("1002/1001", 1001),
    ],
)
def test_a_year_or_volume_is_never_taken_for_a_pmid(cell, pmid):
    assert parse_pmid(cell) == pmid


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("disease \u03b2", "utf-8"), ("\u80c3\u764c", "gbk"), ("Sj\u00f6gren ", "cp1252")],
)
def test_short_names_beyond_ascii_are_not_garbled(word, encoding, tmp_path):
    rows = ["circRNA,disease", *(f"circ{n},{word}{n % 7}" for n in range(40))]
    (tmp_path / "links.csv").write_text("\n".join(rows), encoding=encoding)
    assert load_dataset(tmp_path / "links.csv").diseases[0] == f"{word}0"
