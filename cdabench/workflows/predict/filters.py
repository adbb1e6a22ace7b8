"""``--filter``: comparisons on the user's own columns. The text is parsed, and never run."""

import math
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cdabench.arrays import Bools, Floats
from cdabench.errors import InputError
from cdabench.validation import resolve_name
from cdabench.workflows.predict.user_table import AMBIGUOUS, UserTable, number

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = str.maketrans({"\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u2212": "-"})
_QUOTED = r"""(?:"[^"]*"|'[^']*'|`[^`]*`)"""
_ABSOLUTE = re.compile(r"abs ?\((.+)\)|\|(.+)\|", re.IGNORECASE)
_COMPARISON = re.compile(
    rf"""
    (?P<column>{_QUOTED} | abs\ ?\(\ ?{_QUOTED}\ ?\) | \|\ ?{_QUOTED}\ ?\| | [^<>=!"'`][^<>=!]*?)
    \ ?(?P<operator>[<>=!]=|[<>=])\ ?
    (?P<value>{_QUOTED} | [^<>=!"'`&\ ](?:(?!\ (?:or|and)\b)[^<>=!&])*?)
    (?:\ and\ |\ ?&&?\ ?(?=.)|$)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HELP = (
    'Write comparisons joined by "and", as in "padj < 0.05 and abs(log2FC) > 1 and type == exon". '
    'There is no "or". Put quotation marks around a heading or a text that holds <, >, = or "and".'
)


class Comparison(NamedTuple):
    """One comparison. Its ``column`` and its ``value`` are as typed, with any quotation marks."""

    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return " ".join(self)


class Selection(NamedTuple):
    """Marks the lines that a filter ``kept``, with the ``columns`` that it compared."""

    kept: Bools
    columns: list[int]
    notes: list[str]


def parse_filter(expression: str) -> list[Comparison]:
    """Split an expression into its comparisons. Anything else in it raises ``InputError``."""
    text = _spelling(expression)
    comparisons: list[Comparison] = []
    while text or not comparisons:
        if not (found := _COMPARISON.match(text)):
            raise InputError(f"--filter cannot be read at {text!r}. {_HELP}")
        sign = "==" if found["operator"] == "=" else found["operator"]
        comparison = Comparison(found["column"], sign, found["value"])
        if AMBIGUOUS.fullmatch(value := comparison.value):
            readings = f"{value.replace(',', '.')} or {value.replace(',', '')}"
            raise InputError(f"--filter: {value} may be two numbers. Write {readings}.")
        if sign in _ORDERS and math.isnan(_threshold(comparison)):
            raise InputError(f"--filter: {sign} needs a number, not {value}. {_HELP}")
        comparisons.append(comparison)
        text = text[found.end() :]
    return comparisons


def select(table: UserTable, comparisons: Sequence[Comparison]) -> Selection:
    """Keep the lines that meet every comparison. A missing value meets none."""
    kept = np.ones(len(table.lines), dtype=bool)
    if not comparisons:
        return Selection(kept, [], [])
    columns, counts = [], []
    for comparison in comparisons:
        column, absolute = _find_column(table.headings, comparison.column)
        meets, present = _compare(table, column, comparison, absolute=absolute)
        kept &= meets & present
        columns.append(column)
        lacking = "" if present.all() else f" ({(~present).sum()} have no value to compare)"
        counts.append(f"{(meets & present).sum()} have {comparison}{lacking}")
    summary = f"Of the {len(kept)} rows of your list, {', and '.join(counts)}."
    if not kept.any():
        raise InputError(f"No row passes the whole --filter. {summary}")
    return Selection(kept, columns, [f"{summary} The filter keeps {kept.sum()}."])


def _spelling(text: str) -> str:
    return " ".join(text.translate(_SPELLINGS).split())


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if re.fullmatch(_QUOTED, text) else text


def _threshold(comparison: Comparison) -> float:
    """Return NaN for a text. Quotation marks make a text of a number, except after < and >."""
    value = _unquoted(comparison.value) if comparison.operator in _ORDERS else comparison.value
    return number(value.replace(",", "."))


def _find_column(headings: Sequence[str], typed: str) -> tuple[int, bool]:
    """Return the column, and whether its absolute value is meant."""
    if not headings:
        raise InputError("--filter compares the columns of your list, but it has only names.")
    spellings = list(map(_spelling, headings))
    name = _unquoted(typed)
    is_heading = name.casefold() in map(str.casefold, spellings)
    if absolute := None if is_heading else _ABSOLUTE.fullmatch(typed):
        name = _unquoted(absolute[1] or absolute[2])
    found = [at for at, heading in enumerate(spellings) if heading == name]
    if not found:
        folded = resolve_name(name, spellings, "--filter column").casefold()
        found = [at for at, heading in enumerate(spellings) if heading.casefold() == folded]
    if len(found) > 1:
        names = " and ".join(repr(spellings[at]) for at in found)
        raise InputError(f"--filter: {name!r} fits the columns {names}. Rename one of them.")
    return found[0], bool(absolute)


def _compare(
    table: UserTable, column: int, comparison: Comparison, *, absolute: bool
) -> tuple[Bools, Bools]:
    """Mark the lines that meet a comparison, and those that have a value to compare."""
    texts, threshold = table.texts(column), _threshold(comparison)
    present = np.array([bool(text) for text in texts])
    if math.isnan(threshold):
        if absolute:
            raise InputError(f"--filter: {comparison} compares a number with a text.")
        wanted = _unquoted(comparison.value).casefold()
        equal = np.array([text.casefold() == wanted for text in texts])
    else:
        values = _numbers(table, column, texts)
        if absolute:
            values = np.abs(values)
        if comparison.operator in _ORDERS:
            if np.isnan(values).all() and present.any():
                raise InputError(
                    f"--filter: {comparison} needs numbers, but that column holds text, such as "
                    f"{texts[present.argmax()]!r:.40}."
                )
            return _ORDERS[comparison.operator](values, threshold), ~np.isnan(values)
        equal = values == threshold
    return equal if comparison.operator == "==" else ~equal, present


def _numbers(table: UserTable, column: int, texts: Sequence[str]) -> Floats:
    values = table.numbers(column)
    for at in np.flatnonzero(np.isnan(values)).tolist():
        if AMBIGUOUS.fullmatch(texts[at]):
            raise InputError(
                f"--filter: the comma of {texts[at]} in {table.headings[column]!r} may mark "
                "decimals or thousands. Save that column without commas."
            )
    return values
