"""Looking rows up by their keys."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cdabench.data.names.circrnas import is_identity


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
