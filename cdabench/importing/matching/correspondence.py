"""Finding a name, or all of another dataset, in a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cdabench.arrays import Bools, Ints, Pairs, Texts
from cdabench.dataset.dataset import Dataset
from cdabench.errors import InputError
from cdabench.importing.diseases.spelling import disease_key, meanings
from cdabench.importing.names.circrnas import (
    PROBE,
    UNSURE,
    KeyIndex,
    alias_keys,
    circbase_id,
    circrna_key,
    is_identity,
    split_aliases,
)
from cdabench.importing.names.list_resolver import OWN
from cdabench.importing.names.resolver import stated_key
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.listing import Mention
from cdabench.importing.rna_kinds import for_kind
from cdabench.importing.rules import Rules
from cdabench.validation import resolve_name

Keys = Sequence[tuple[str, ...]]


def rules_for(dataset: Dataset, file: str, genome: str | None = None) -> Rules:
    """Return the rules by which names are read that are to be found in a dataset."""
    return for_kind(Rules(file, genome=genome, offline=dataset.synthetic), dataset.kind)


def row_keys(dataset: Dataset) -> Keys:
    """Return each circRNA's keys. A dataset built without any is known by its labels."""
    return dataset.circrna_keys or [alias_keys(name) for name in dataset.circrnas]


def column_keys(dataset: Dataset) -> Keys:
    """Return each disease's keys."""
    return dataset.disease_keys or [(disease_key(name),) for name in dataset.diseases]


class Finder:
    """Looks up one side of a dataset. A label as it is written outranks an alias."""

    def __init__(self, labels: Texts, keys: Keys) -> None:
        self._labels = {label.casefold(): at for at, label in enumerate(labels)}
        self._index = KeyIndex(keys)

    def labelled(self, name: str) -> int | None:
        """Return the position that has exactly this label, in any letter case."""
        return self._labels.get(name.casefold())

    def find(self, name: str, keys: Sequence[str]) -> list[int]:
        """Return all positions that ``keys`` match, best first."""
        exact = self.labelled(name)
        return sorted(self._index.find(keys), key=lambda at: at != exact)

    def find_mention(self, mention: Mention, keys: Sequence[str]) -> list[int]:
        """Find a resolved circRNA.

        What the dataset states of a six-digit name outranks the tables, unless the mention itself
        is exact: an id, a position, or a name of the array as the array writes it.
        """
        aliases = split_aliases(mention.circrna)
        of_array = is_identity(mention.identity) and mention.circrna.casefold().startswith(PROBE)
        exact = of_array or mention.position or circbase_id(map(circrna_key, aliases))
        if (
            not exact
            and not mention.identity.startswith(OWN)
            and (found := self._index.find(list(map(stated_key, aliases))))
        ):
            return found
        if mention.identity.startswith(UNSURE):
            return [at for at in [self.labelled(mention.circrna)] if at is not None]
        return self.find(mention.circrna, keys)


def find_circrna(dataset: Dataset, name: str) -> int:
    """Return the row of a circRNA, given any of its names. An unknown or ambiguous one raises."""
    name, finder = clean(name), Finder(dataset.circrnas, row_keys(dataset))
    if (exact := finder.labelled(name)) is not None:
        return exact
    resolved = rules_for(dataset, repr(name)).resolve([Mention(name or "?")])
    (mention,) = resolved.mentions
    found = finder.find_mention(mention, (*filter(None, [mention.identity]), *alias_keys(name)))
    if resolved.doubts and not found:
        (readings,) = resolved.doubts.values()
        raise InputError(f"{name!r} has several readings. Give one of: {'; '.join(readings)}")
    return _only(dataset, dataset.kind.label, dataset.circrnas, name, found)


def find_disease(dataset: Dataset, name: str) -> int:
    """Return the column of a disease, by any spelling, MeSH term or usual abbreviation."""
    name = clean(name)
    return _only(dataset, "disease", dataset.diseases, name, matching_diseases(dataset, name))


def matching_diseases(dataset: Dataset, name: str) -> list[int]:
    """Return the columns that a clean name may mean."""
    finder = Finder(dataset.diseases, column_keys(dataset))
    if (exact := finder.labelled(name)) is not None:
        return [exact]
    rules, readings = rules_for(dataset, repr(name)), meanings(name) or [name]
    # The dataset may be of the first edition, or a plugin's, and so have no MeSH keys.
    by_mesh = Finder(dataset.diseases, list(map(rules.disease_keys, dataset.diseases)))
    if len(readings) > 1:
        raise InputError(f"{name!r} may stand for {' or '.join(readings)}. Give the full name.")
    return finder.find(name, [disease_key(name)]) or by_mesh.find(name, rules.disease_keys(name))


def _only(dataset: Dataset, kind: str, labels: Texts, name: str, found: list[int]) -> int:
    if len(found) > 1:
        choices = "; ".join(labels[found])
        raise InputError(f"{name!r} fits several {kind}s of {dataset.name}. Give one of: {choices}")
    if found:
        return found[0]
    hint = f"{dataset.name} has no {kind} of that name or alias."
    return list(labels).index(resolve_name(name, labels, kind, hint))


@dataclass(frozen=True, eq=False)
class Correspondence:
    """Where a source's rows and columns are in a target.

    Each has a list of positions, best first: the papers' matrices keep aliases as separate rows.
    """

    source: Dataset
    target: Dataset
    all_rows: list[list[int]]
    all_columns: list[list[int]]

    @property
    def rows(self) -> Ints:
        """The target's row for each of the source's; -1 where it has none."""
        return np.array([found[0] if found else -1 for found in self.all_rows], dtype=np.int64)

    @property
    def columns(self) -> Ints:
        """The target's column for each of the source's; -1 where it has none."""
        return np.array([found[0] if found else -1 for found in self.all_columns], dtype=np.int64)

    def link_indices(self, pairs: Pairs) -> Ints:
        """For pairs of the source, their index in the target's links; -1 where not linked."""
        links = {(i, j): at for at, (i, j) in enumerate(self.target.links.tolist())}
        found = (
            (links[i, j] for i in self.all_rows[c] for j in self.all_columns[d] if (i, j) in links)
            for c, d in pairs.tolist()
        )
        return np.array([next(indices, -1) for indices in found], dtype=np.int64)

    def linked(self, pairs: Pairs) -> Bools:
        """For pairs of the source, whether the target links them."""
        return self.link_indices(pairs) >= 0

    def shared(self) -> dict[str, int]:
        """Count the source's circRNAs, diseases and links that the target has too."""
        return {
            "circrnas": sum(map(bool, self.all_rows)),
            "diseases": sum(map(bool, self.all_columns)),
            "links": int(self.linked(self.source.links).sum()),
        }


def correspond(source: Dataset, target: Dataset) -> Correspondence:
    """Map the rows and columns of ``source`` on to those of ``target``."""
    rows = _row_finder(target)
    columns = Finder(target.diseases, column_keys(target))
    return Correspondence(
        source,
        target,
        list(map(rows.find, source.circrnas, row_keys(source), strict=True)),
        list(map(columns.find, source.diseases, column_keys(source), strict=True)),
    )


@lru_cache(maxsize=1)
def _row_finder(dataset: Dataset) -> Finder:
    """One dataset, grown by a long list, is looked up in every other."""
    return Finder(dataset.circrnas, row_keys(dataset))
