"""``--filter``, and the columns of p-values and fold changes that are recognised."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdabench import InputError
from cdabench.importing.reading.listing import Typed
from cdabench.workflows.predict.filters import parse_filter, select
from cdabench.workflows.predict.measurements import measure
from cdabench.workflows.predict.user_table import UserTable

COLUMNS = {
    "adj.P.Val": ["0,01", "NA", "<0.001", "0,5"],
    "FC (abs)": ["2", "1,234", "1,5", "Inf"],
    "log2 FC": ["-2", "0.5", "3", ""],
    "#reads": ["1,200", "7", "1,000,000", "7.0"],
    "Type": ["Exon", "sense overlapping", "", "exon"],
    "strand": ["+", "-", "-", "."],
    "up and >1": ["007", "7", "a and b", "x"],
    "count": ["1,234", "5", "5", "5"],
    "B": ["1", "2", "3", "4"],
    "b": ["4", "3", "2", "1"],
}


def table_of(columns, rows=None):
    cells = list(zip(*columns.values(), strict=True))
    lines = [Typed("circ", tuple(columns), list(line)) for line in cells]
    return UserTable(lines, np.array(rows or range(len(lines))))


def kept(expression, columns=COLUMNS):
    return np.flatnonzero(select(table_of(columns), parse_filter(expression)).kept).tolist()


def measured(columns, expression=None, rows=None):
    table = table_of(columns, rows)
    selection = select(table, parse_filter(expression) if expression else [])
    return measure(table, selection, table.rows.max() + 1)


@pytest.mark.parametrize(
    ("expression", "lines"),
    [
        ("adj.P.Val < 0.05", [0, 2]),
        ("ADJ.p.val\u22640,05", [0, 2]),
        ("adj.P.Val != 0.5", [0, 2]),
        ("FC (abs) >= 1.5 AND adj.P.Val<1e-3", [2]),
        ("FC (abs) < 2", [1, 2]),
        ("abs(log2 FC) > 1", [0, 2]),
        ("|log2 FC| > 1 & log2 FC<-1", [0]),
        ("abs(`log2 FC`) < 1", [1]),
        ("#reads > 1000", [0, 2]),
        ("#reads = 7", [1, 3]),
        ("type == exon", [0, 3]),
        ("type != 'EXON'", [1]),
        ("type == sense overlapping and strand == -", [1]),
        ("strand != -", [0]),
        ('"up and >1" == "007"', [0]),
        ("'up and >1' == 'a and b'", [2]),
        ("B > 3", [3]),
        ("b > 3", [0]),
    ],
)
def test_a_filter_keeps_the_lines_that_meet_it(expression, lines):
    assert kept(expression) == lines


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("", "cannot be read"),
        ("B > 1 and", "cannot be read"),
        ("B > 3 or B < 2", 'There is no "or"'),
        ("type == exon or intron", 'There is no "or"'),
        ("1 < B < 3", "cannot be read"),
        ("__import__('os').getcwd()", "cannot be read"),
        ("B > b", "needs a number"),
        ("B > 1,000", "Write 1.000 or 1000"),
        ("adj.P.Vall < 1", "Did you mean adj.P.Val"),
        ("type > 1", "holds text, such as 'Exon'"),
        ("abs(type) == exon", "a number with a text"),
        ("count > 1", "decimals or thousands"),
        ("B > 3 and adj.P.Val < 0.1", r"1 have B > 3, and 2 have .* \(1 have no value"),
    ],
)
def test_a_bad_filter_is_refused_with_its_cause(expression, message):
    with pytest.raises(InputError, match=message):
        kept(expression)


@pytest.mark.parametrize("seed", range(40))
def test_random_filters_agree_with_pandas(seed):
    rng = np.random.default_rng(seed)
    headings = ["p (Corr)", "log2.FC", "5' reads [n]"]
    frame = pd.DataFrame(rng.integers(-4, 5, (60, 3)) / 2, columns=headings)
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    mark = str(rng.choice([".", ","]))
    columns = {name: [str(x).replace(".", mark) for x in frame[name]] for name in headings}
    methods = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
    parts, expected = [], pd.Series(True, frame.index)
    for name in rng.choice(headings, rng.integers(1, 3)):
        sign, value = rng.choice(list(methods)), rng.integers(1, 4) / 2
        space, quote = rng.choice(["", " ", "  "]), rng.choice(["", '"', "`"])
        typed, values = f"{quote}{name.swapcase()}{quote}", frame[name]
        if rng.random() < 0.5:
            typed, values = f"abs({typed})", values.abs()
        parts.append(f"{typed}{space}{sign}{space}{str(value).replace('.', mark)}")
        expected &= getattr(values, methods[sign])(value) & values.notna()
    if expected.any():
        assert kept(" and ".join(parts), columns) == np.flatnonzero(expected).tolist()
    else:
        with pytest.raises(InputError, match="No row passes"):
            kept(" and ".join(parts), columns)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"B<>=!'\"`|()&1,.- ", "B>1", " and ", "abs(", "\n"]), max_size=8))
def test_any_text_is_refused_or_parsed_to_what_parses_alike(pieces):
    try:
        parsed = parse_filter("".join(pieces))
        select(table_of(COLUMNS), parsed)
    except InputError:
        return
    assert parse_filter(" and ".join(map(str, parsed))) == parsed


@pytest.mark.parametrize(
    "heading",
    [
        *("padj", "FDR", "adj.P.Val", "p.adjust", "q_value", "qval", "p_val_adj", "p (Corr)"),
        *("Adjusted P-value", "FDR p-value correction", "T_vs_N.padj", "Bonferroni"),
    ],
)
def test_adjusted_p_values_are_recognised(heading):
    found = measured({"PValue": ["0.001"] * 3, heading: ["0.05", "0.049", "NA"]})
    assert found.significant.tolist() == [False, True, False]


@pytest.mark.parametrize(
    "columns",
    [{"pvalue": ["0.01"]}, {"-log10(FDR)": ["0.01"]}, {"FDR": ["3"]}, {"FDR": ["yes"]}],
)
def test_other_columns_are_not_taken_for_them(columns):
    assert measured(columns).significant is None


def test_the_user_chooses_between_contrasts_and_may_set_the_threshold():
    found = measured({"padj A": ["0.01", "1"], "padj B": ["1", "0.01"]})
    assert found.significant is None
    assert "padj A, padj B. Choose one with --filter" in found.notes[0]
    columns = {"padj": ["0.01", "0.08"], "n": ["3", "4"]}
    assert measured(columns, "padj < 0.1").significant is None
    assert measured(columns, "n > 1").significant.tolist() == [True, False]


@pytest.mark.parametrize(
    ("columns", "directions"),
    [
        ({"log2FoldChange": ["-0.5", "0.5"], "lfcSE": ["1", "1"]}, [-1, 1]),
        ({"logFC": ["0.5", "NA"]}, [1, 0]),
        ({"FC (abs)": ["2", "3"], "Regulation": ["down", "Up"]}, [-1, 1]),
        ({"logFC": ["2", "3"], "sheet": ["Down-regulated", "ns"]}, [-1, 0]),
        ({"Fold change": ["0.5", "2"]}, [-1, 1]),
        ({"Fold change": ["-2", "2"]}, [-1, 1]),
        ({"Fold change": ["3", "2"]}, [0, 0]),
        ({"|log2FC|": ["3", "2"], "where": ["upstream", "downstream"]}, [0, 0]),
        ({"logFC A": ["-1", "1"], "logFC B": ["-1", "-1"]}, [-1, 0]),
    ],
)
def test_the_direction_is_read_only_where_the_table_gives_it(columns, directions):
    assert measured(columns).directions.tolist() == directions


def test_of_several_lines_of_a_circrna_the_significant_one_speaks():
    columns = {"padj": ["0.9", "0.01", "0.5", "0.6"], "logFC": ["1", "-1", "1", "-1"]}
    found = measured(columns, rows=[0, 0, 1, 1])
    assert (found.p_values.tolist(), found.directions.tolist()) == ([0.01, 0.5], [-1, 0])
