"""How metrics, parameters, inputs and files are named in reports."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from cdabench.text import cell

INPUT_LETTERS = {
    "semantics": "S",
    "names": "N",
    "host_genes": "G",
    "sequences": "Q",
    "mirnas": "M",
    "lncrnas": "L",
    "catalogues": "C",
}
_ACRONYMS = ("auc", "aupr", "f1", "mcc", "mrr")
_NUMBERED = re.compile(r"(?:(?:Table|Figure|Fig\.) ?S?\d+\w?(?: and |, )?)+[:.] +(?=\S)", re.I)


def spelled(name: str) -> str:
    """Spell out the name of a metric or a curve: ``matched_auc`` is "matched AUC"."""
    words = [word.upper() if word in _ACRONYMS else word for word in name.split("_")]
    if len(words) > 1 and words[-1] in ("all", "warm", "cold"):
        words[-1] = f"({words[-1]})"
    return " ".join(words)


def heading(name: str) -> str:
    """Spell out a name as the title of a column or an axis."""
    return capital(spelled(name))


def is_auc(metric: str) -> bool:
    """Whether a metric is a kind of AUC, and so is 0.5 at chance."""
    return "auc" in metric.split("_")


def capital(text: str) -> str:
    """Make the first letter a capital, and leave the others."""
    return text[:1].upper() + text[1:]


def joined(words: Sequence[str]) -> str:
    """Join words as "a, b and c"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def unnumbered(title: str) -> str:
    """Drop a leading "Table 2:" from a user's title, since LaTeX adds a number of its own."""
    found = _NUMBERED.match(title)
    return (capital(title[found.end() :]) if found else title).rstrip(".")


def shown(value: Any) -> str:
    """Show a parameter's value as it is typed."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def p_value(value: float | None) -> str:
    """Show a p-value to three decimals."""
    return "<0.001" if value is not None and value < 0.001 else cell(value)


def in_letters(inputs: Sequence[str]) -> str:
    """Abbreviate the built-in inputs. The others follow in full or, if many, as a count."""
    letters = "".join(INPUT_LETTERS.get(name, "") for name in inputs)
    if counted := counted_inputs(inputs):
        return f"{letters}+{len(counted)}"
    return " ".join([letters, *(name for name in inputs if name not in INPUT_LETTERS)]).strip()


def counted_inputs(inputs: Sequence[str]) -> list[str]:
    """Return the inputs that have no letter, if there are too many to name in a table."""
    others = [name for name in inputs if name not in INPUT_LETTERS]
    return others if len(others) > 2 else []


class UniqueNames:
    """Turns texts into names that are safe in paths, addresses and LaTeX labels, each only once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def new(self, *texts: str) -> str:
        """Return a name that is not taken yet. A repeated one gets a number."""
        parts = (re.sub("[^a-z0-9]+", "-", text.lower())[:60].strip("-") for text in texts)
        base = "-".join(filter(None, parts)) or "page"
        name = base
        number = 1
        while name in self._taken:
            number += 1
            name = f"{base}-{number}"
        self._taken.add(name)
        return name
