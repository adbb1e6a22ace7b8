"""What the lab measured: adjusted p-values and directions of change, found by their headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.workflows.predict.filters import Selection
from cdabench.workflows.predict.user_table import UserTable

SIGNIFICANT = 0.05

# These match headings as _words spells them.
_P = r"p(?: ?val(?:ue)?s?)?"
_CORRECTED = r"(?:adj(?:ust(?:ed)?)?|corr(?:ected)?|fdr|bh|bonferroni)"
_ADJUSTED = re.compile(
    rf"\b(?:(?:{_CORRECTED} ?)+{_P}|{_P} ?{_CORRECTED}|q ?val(?:ue)?s?|fdr|false discovery rate)\b"
    r"|^(?:bh|bonferroni)$"
)
_P_VALUE = re.compile(r"\bp ?val(?:ue)?s?\b|^p$")
_FOLD = re.compile(r"\b(?:log ?(?:2|10)? ?)?(?:fc|fold ?change)\b|\b(?:l2?fc|log ?2? ?ratio)\b")
_ERROR = re.compile(r"\b(?:se|sd|std|error|ci)\b")
_LOGARITHM = re.compile(r"\b(?:neg)?log|\bl2?fc\b")
_ABSOLUTE = re.compile(r"\babs(?:olute)?\b")
_ABUNDANCE = re.compile(r"base ?mean|log ?cpm|ave ?expr|junction reads|bsj|read ?(?:number|count)")
_UP_OR_DOWN = re.compile(r"(up|down)(?:[-_ ]?regulat(?:ed|ion))?(?![a-z])", re.IGNORECASE)
_MOST_LABELS = 6


@dataclass(frozen=True, eq=False)
class Measurements:
    """What the user's table says of each row of the dataset.

    Attributes:
        p_values: the row's least adjusted p-value, or NaN. ``None`` if no such column is used.
        p_heading: the heading of that column.
        directions: 1 for up, -1 for down, and 0 where that is unknown or its lines disagree.
        direction_heading: the headings of the columns that give the directions.
        key_columns: the columns that a reader wants to see first.
    """

    p_values: Floats | None
    p_heading: str
    directions: Ints
    direction_heading: str
    key_columns: list[int]
    notes: list[str]

    @property
    def significant(self) -> Bools | None:
        """Marks the rows that are put first."""
        return None if self.p_values is None else self.p_values < SIGNIFICANT


def measure(table: UserTable, selection: Selection, height: int) -> Measurements:
    """Read the lines that passed the filter, for a dataset of ``height`` rows."""
    words = list(map(_words, table.headings))
    adjusted = _adjusted_columns(table, words)
    folds = [at for at, x in enumerate(words) if _FOLD.search(x) and not _ERROR.search(x)]
    signs = _signs(table, words, folds)

    notes = list(selection.notes)
    p_values, p_heading = None, ""
    used = selection.kept
    # A filter on an adjusted p-value is the user's own threshold, and replaces ours.
    if adjusted and set(adjusted).isdisjoint(selection.columns):
        if len(adjusted) == 1 or all(_ADJUSTED.fullmatch(words[at]) for at in adjusted):
            values, p_heading = table.numbers(adjusted[0]), table.headings[adjusted[0]]
            p_values = np.full(height, np.nan)
            np.fmin.at(p_values, table.rows[used], values[used])
            # A significant line outranks its circRNA's other lines for the direction too.
            used = used & ((values < SIGNIFICANT) | ~(p_values[table.rows] < SIGNIFICANT))
        else:
            notes.append(
                "Your list has several columns of adjusted p-values, so no row is put first: "
                f"{', '.join(table.headings[at] for at in adjusted)}. Choose one with --filter."
            )

    up, down = np.zeros((2, height), dtype=np.int64)
    for sign in signs.values():
        up[table.rows[used & (sign > 0)]] = 1
        down[table.rows[used & (sign < 0)]] = 1
    others = [at for at, x in enumerate(words) if _P_VALUE.search(x) or _ABUNDANCE.fullmatch(x)]
    key_columns = list(dict.fromkeys([*folds, *signs, *adjusted, *selection.columns, *others]))
    direction_heading = " and ".join(table.headings[at] for at in signs)
    return Measurements(p_values, p_heading, up - down, direction_heading, key_columns, notes)


def _words(heading: str) -> str:
    """Spell a heading in lower-case words. Bars around it say that it is an absolute value."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"^\|(.*)\|$", r"abs \1", heading.casefold())))


def _adjusted_columns(table: UserTable, words: Sequence[str]) -> list[int]:
    found = []
    for at, heading in enumerate(words):
        if _ADJUSTED.search(heading) and not _LOGARITHM.search(heading):
            values = table.numbers(at)
            values = values[~np.isnan(values)]
            if len(values) and values.min() >= 0 and values.max() <= 1:
                found.append(at)
    return found


def _signs(table: UserTable, words: Sequence[str], folds: Sequence[int]) -> dict[int, Floats]:
    """Return the columns that give a direction, each with numbers whose signs are that direction.

    A fold change that is never negative may be an absolute one, so a column of "up" and "down"
    outranks it. A ratio that is never below 1 gives no direction, for the same reason.
    """
    signed, unsigned = {}, {}
    for at in folds:
        if _ABSOLUTE.search(words[at]):
            continue
        values = table.numbers(at)
        if (values < 0).any():
            signed[at] = values
        elif _LOGARITHM.search(words[at]):
            unsigned[at] = values
        elif (values < 1).any():
            signed[at] = values - 1
    return signed or _labelled_signs(table) or unsigned


def _labelled_signs(table: UserTable) -> dict[int, Floats]:
    """Find the first column of "up" and "down", which may have other labels, such as "ns"."""
    for at in range(len(table.headings)):
        cells = [line.cells[at] for line in table.lines]
        if len(labels := set(cells)) <= _MOST_LABELS:
            found = {label: _UP_OR_DOWN.match(label.strip()) for label in labels}
            signs = {k: 1.0 if v[1].casefold() == "up" else -1.0 for k, v in found.items() if v}
            if signs:
                return {at: np.array([signs.get(cell, 0.0) for cell in cells])}
    return {}
