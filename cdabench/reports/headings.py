"""Names as a reader of a paper expects them."""

import re
from typing import Any

_WORDS = {"auc": "AUC", "aupr": "AUPR", "f1": "F1", "mcc": "MCC", "mrr": "MRR"}
_NUMBERED = re.compile(r"(?:(?:Table|Figure|Fig\.) ?S?\d+\w?(?: and |, )?)+[:.] +(?=\S)", re.I)


def heading(name: str) -> str:
    """Spell out the name of a metric or a curve: ``matched_auc`` is "Matched AUC"."""
    text = " ".join(_WORDS.get(word, word) for word in name.split("_"))
    return capital(re.sub(" (all|warm|cold)$", r" (\1)", text))


def capital(text: str) -> str:
    """Make the first letter a capital, and leave the others."""
    return text[:1].upper() + text[1:]


def unnumbered(title: str) -> str:
    """Drop a leading "Table 2:", which LaTeX would follow with a number of its own."""
    found = _NUMBERED.match(title)
    return (capital(title[found.end() :]) if found else title).rstrip(".")


def shown(value: Any) -> str:
    """Show a parameter's value as it is typed."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def slug(text: str) -> str:
    """Keep of a text what is safe in a file's name and in a LaTeX label."""
    return re.sub("[^a-z0-9]+", "-", text.lower())[:60].strip("-")
