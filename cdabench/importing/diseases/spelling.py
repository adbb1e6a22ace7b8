"""The names of a disease, as far as spelling and our own tables tell them, without MeSH."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from cdabench.importing.download import table_rows

_WORD = re.compile(r"[^\W_]+|\+|(?<=\d)[\W_](?=\d)")
_BRACKETED = re.compile(r"(.+?)\s*\(([\w -]{2,12})\)\s*")
_POSSESSIVE = re.compile("['`\u2018\u2019\ufffd]s\\b")
_AMERICAN = {"tumour": "tumor", "leukaemia": "leukemia", "oesophageal": "esophageal"}


class Label(NamedTuple):
    """A model-labelled row of the mapping table.

    ``same_as`` is the usual name of the same disease. ``heading`` is its MeSH heading, or
    the nearest one above it if ``broader``.
    """

    same_as: str
    heading: str
    broader: bool


def spelling_key(name: str) -> str:
    """Ignore case, accents, punctuation, plurals and a trailing abbreviation."""
    return "".join(_words(name))


@lru_cache(maxsize=1 << 14)
def disease_key(name: str) -> str:
    """Return what all names of one disease share. A subtype never shares it with its parent."""
    return _key(name, label_of(name))


@lru_cache(maxsize=1 << 14)
def export_key(name: str) -> str:
    """Return the key by which the databases' own files are joined. It knows no abbreviations."""
    return _key(name, export_label(name))


def label_of(name: str) -> Label | None:
    """Return a name's row of the mapping tables, unless it has none or several."""
    found = _table("diseases-2.tsv", spelling_key).get(spelling_key(name))
    if not found:
        return export_label(name)
    return found[0] if len(found) == 1 else None


def export_label(name: str) -> Label | None:
    """Return a name's row of the table of the databases' own spellings."""
    found = _table("diseases.tsv", loose_key).get(loose_key(name))
    return found[-1] if found else None


def meanings(name: str) -> list[str]:
    """Return the diseases that an abbreviation may stand for."""
    labels = _table("diseases-2.tsv", spelling_key).get(spelling_key(name), [])
    return [label.same_as for label in labels]


def loose_key(name: str) -> str:
    """As :func:`spelling_key`; the databases also use "X carcinoma" and "X cancer" alike."""
    first, *rest = _words(name)
    return first + "".join("cancer" if word == "carcinoma" else word for word in rest)


def _key(name: str, label: Label | None) -> str:
    return loose_key(label.same_as if label and label.same_as else name)


@cache
def _table(file: str, key: Callable[[str], str]) -> dict[str, list[Label]]:
    table: dict[str, list[Label]] = {}
    for row in table_rows(file):
        if row["relation"] == "same":
            label = Label(same_as=row["target"], heading="", broader=False)
        else:
            label = Label(same_as="", heading=row["target"], broader=row["relation"] == "broader")
        table.setdefault(key(row["name"]), []).append(label)
    return table


def _words(name: str) -> list[str]:
    text = name.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text)
        text = "".join(char for char in text if not unicodedata.combining(char))
    if "(" in text and (match := _BRACKETED.fullmatch(text)) and _abbreviates(match[2], match[1]):
        text = match[1]
    words = _WORD.findall(_POSSESSIVE.sub("", text)) or [text]
    singular = (word[:-1] if len(word) > 4 and word[-1] == "s" else word for word in words)
    return [_AMERICAN.get(word, word) for word in singular]


def _abbreviates(short: str, name: str) -> bool:
    letters = iter(name)
    return short[0] == name[0] and all(char in letters for char in short if char.isalnum())
