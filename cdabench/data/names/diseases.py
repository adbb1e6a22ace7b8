"""The identity of a disease. It needs no download, so rows never depend on being online."""

import csv
import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from cdabench.data.references import table_text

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
    label = labels().get(loose_key(name))
    return loose_key(label.same_as if label and label.same_as else name)


def loose_key(name: str) -> str:
    """As :func:`spelling_key`; the databases also use "X carcinoma" and "X cancer" alike."""
    first, *rest = _words(name)
    return first + "".join("cancer" if word == "carcinoma" else word for word in rest)


@cache
def labels() -> dict[str, Label]:
    """Return the mapping table by :func:`loose_key`."""
    lines = [line for line in table_text("diseases.tsv").splitlines() if not line.startswith("#")]
    table = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        relation, target = row["relation"], row["target"]
        same = relation == "same"
        table[loose_key(row["name"])] = Label(
            target if same else "", "" if same else target, relation == "broader"
        )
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
