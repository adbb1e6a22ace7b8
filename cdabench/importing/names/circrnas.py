"""The aliases in a circRNA's name, the key by which each is compared, and an index of keys."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

CIRCBASE = "hsa_circ_"
PROBE = "hsa_circrna_"
JUNCTION = "at "
"""Starts the identity of a circRNA that is known only by its position."""
UNSURE = "unsure "
"""Starts the identity of a name that has several readings."""
MAJORITY = 0.75
# "circCDKN2A/B" is one name, and so is "circHIPK3(2,3)".
_SEPARATOR = re.compile(r"[/;](?=[^/;]{3})|,(?=\s*[^\W\d])|\((?=\s*(?:hsa|circ))", re.IGNORECASE)
# "cir-ITCH" and the typo "cricRNA" occur in the databases; "ciRS-7" has no prefix.
_PREFIX = re.compile(
    r"(?:(?:hsa|has)[\W_]*)?(?:circ(?:ular)?|cric(?=rna)|cir(?=[\W_]))[\W_]*(?:rna)?[\W_]*"
)
_INNER_ID = re.compile(r"(?:hsa|has)[\W_]*circ[\W_]*(\d{7})(?!\d)")
_PUNCTUATION = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?![\W_]*\d)")


@lru_cache(maxsize=1 << 16)
def split_aliases(text: str) -> tuple[str, ...]:
    """Split a cell that joins several names of one circRNA."""
    parts = (part.strip(" /;,") for part in _SEPARATOR.split(text))
    closed = (part if "(" in part else part.rstrip(")") for part in parts)
    aliases = tuple(part for part in closed if any(map(str.isalnum, part)))
    return (text,) if text and not aliases else aliases


@lru_cache(maxsize=1 << 16)
def circrna_key(alias: str) -> str:
    """Ignore case, punctuation and the ways of writing "circ".

    Seven digits are a circBase id and six an Arraystar or an old one.
    They are never padded into each other.
    """
    text = alias.casefold()
    if inner := _INNER_ID.search(text):  # Also with a gene or a probe's suffix attached.
        return CIRCBASE + inner[1]
    if prefix := _PREFIX.match(text):
        rest = text[prefix.end() :]
        if rest.isdecimal() and len(rest) in (6, 7):
            return (CIRCBASE if len(rest) == 7 else PROBE) + rest
        text = rest if rest[:1].isalpha() else f"circ{rest}"
    return re.sub(r"[\W_]+", ":", _PUNCTUATION.sub("", text)) or text


def alias_keys(*cells: str) -> tuple[str, ...]:
    """Return the distinct keys of all aliases in ``cells``, in order."""
    return tuple(
        dict.fromkeys(circrna_key(alias) for cell in cells for alias in split_aliases(cell))
    )


def circbase_id(keys: Iterable[str]) -> str:
    """Return the first circBase id among ``keys``, or nothing."""
    return next((key for key in keys if key.startswith(CIRCBASE)), "")


def is_identity(key: str) -> bool:
    """Whether a key names one junction, so that two such keys are never one circRNA."""
    return key.startswith((CIRCBASE, JUNCTION))


def majority(votes: Counter[str]) -> str:
    """Return what at least ``MAJORITY`` of the votes are for, or nothing."""
    identity, count = votes.most_common(1)[0]
    return identity if count >= MAJORITY * votes.total() else ""


class KeyIndex:
    """Finds the entries that share a key. Two different junctions never match."""

    def __init__(self, entries: Iterable[Sequence[str]]) -> None:
        self._entries: list[Sequence[str]] = []
        self._positions: dict[str, list[int]] = defaultdict(list)
        for keys in entries:
            self.add(keys)

    def add(self, keys: Sequence[str]) -> int:
        """Append an entry and return its position."""
        for key in keys:
            self._positions[key].append(len(self._entries))
        self._entries.append(keys)
        return len(self._entries) - 1

    def find(self, keys: Sequence[str]) -> list[int]:
        """Return the matching positions, with those that share an id first."""
        ids = _ids(keys)
        ordered = sorted(keys, key=lambda key: key not in ids)
        found = dict.fromkeys(at for key in ordered for at in self._positions.get(key, ()))
        return [at for at in found if not (ids and (own := _ids(self._entries[at]))) or ids & own]


def _ids(keys: Sequence[str]) -> set[str]:
    return {key for key in keys if is_identity(key)}
