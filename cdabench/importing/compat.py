"""The rules of earlier releases, for data that they stored without a snapshot. This is frozen.

| Edition | Release | What needs it |
|---|---|---|
| 1 | 0.1.0 | Its records and split folders, manifests of version 1, and ``NAME@1`` |
| 2 | 0.2.0 | Its records and split folders. Today's ``Rules`` are still this edition. |

Tests pin the fingerprints that both editions give. When a change to ``Rules`` fails those of
edition 2, add a class here that overrides the changed method, and list it in ``_RULES``.
"""

import csv
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cdabench.dataset.leak_checks import Screening
from cdabench.importing.diseases.spelling import (
    Label,
    export_key,
    export_label,
    loose_key,
    spelling_key,
)
from cdabench.importing.diseases.thesaurus import Thesaurus, load_thesaurus
from cdabench.importing.download import reference_file
from cdabench.importing.manifest import VERSION, Manifest
from cdabench.importing.names.circrnas import alias_keys, circbase_id
from cdabench.importing.names.identities import first_keys
from cdabench.importing.names.resolver import Resolution
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.columns import Layout
from cdabench.importing.reading.links import read_links
from cdabench.importing.reading.listing import NOT_HUMAN, Listing, Mention, read_listing
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.row_filters import NO_LINK, labels
from cdabench.importing.reading.sheet import Sheet
from cdabench.importing.rules import Rules

logger = logging.getLogger(__name__)
_SUFFIX = "@1"


def split_edition(name: str) -> tuple[str, int]:
    """Split ``NAME@1`` or ``FILE@1`` into the name and the edition. An existing file wins."""
    if name.endswith(_SUFFIX) and not Path(name).is_file():
        return name.removesuffix(_SUFFIX), 1
    return name, VERSION


def with_edition(name: str, edition: int) -> str:
    """Return the name under which a dataset loads in this edition."""
    return name.removesuffix(_SUFFIX) + _SUFFIX if edition == 1 else name


def first_manifest(manifest: Manifest) -> Manifest:
    """Return the manifest of ``NAME@1``."""
    if manifest.version == 1:
        return manifest
    changes = {"version": 1, "name": with_edition(manifest.name, 1), "counts": manifest.counts_1}
    return manifest.model_copy(update=changes)


def rules_of(edition: int) -> type[Rules]:
    """Return the rules of an edition."""
    return _RULES.get(edition, Rules)


class _FirstThesaurus(Thesaurus):
    """It knows no abbreviations, and takes a heading's narrower concepts for synonyms."""

    def label(self, name: str) -> Label | None:
        return export_label(name)

    def node(self, name: str) -> str | None:
        return self.terms.get(spelling_key(name)) or self.terms.get(loose_key(name))


@dataclass(frozen=True)
class _FirstRules(Rules):
    """A circRNA is known by the ids that its file states, and by Arraystar's if ``annotate``."""

    edition = 1

    @property
    def trusts_inputs(self) -> bool:
        return True

    def thesaurus(self) -> Thesaurus:
        return _FirstThesaurus(**vars(load_thesaurus()))

    def read_links(self, path: Path, options: ReadOptions) -> Listing | Matrix:
        return read_links(path, options, _read_first_pairs)

    def resolve(self, mentions: Sequence[Mention]) -> Resolution:
        ids, _, _ = self._probes
        resolved = []
        for mention in mentions:
            keys = alias_keys(mention.circrna, mention.aliases)
            identity = circbase_id(keys) or next(filter(None, map(ids.get, keys)), "")
            resolved.append(mention._replace(identity=identity))
        return Resolution(resolved)

    def complete(self, keys: tuple[str, ...], first: Mention) -> tuple[tuple[str, ...], Mention]:
        _, probes, genes = self._probes
        gene = first.host_gene or next(filter(None, map(genes.get, first_keys(first))), "")
        keys = tuple(dict.fromkeys([*keys, *filter(None, map(probes.get, keys))]))
        return keys, first._replace(host_gene=gene)

    def twins(
        self,
        keys: Sequence[Sequence[str]],
        genes: Sequence[Collection[str]],
        readings: Sequence[Collection[str]] = (),
    ) -> None:
        return None

    def disease_key(self, name: str) -> str:
        return export_key(name)

    def disease_keys(self, name: str) -> tuple[str, ...]:
        return (export_key(name),)

    def on_leak(self, screening: Screening, file: str) -> None:
        if screening.evidence:
            logger.warning("%s leaks test links: %s.", file, screening.evidence)

    @cached_property
    def _probes(self) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
        """Arraystar's circBase ids by probe, its probes by id, and host genes by either."""
        ids: dict[str, str] = {}
        genes: dict[str, str] = {}
        if not self.annotate:
            return {}, {}, {}
        with reference_file("arraystar").open(encoding="utf-8", newline="") as stream:
            for row in csv.DictReader(stream, delimiter="\t"):
                probe = row["circRNA"].casefold()
                if circbase := clean(row["Alias"]):
                    ids[probe] = circbase
                if gene := clean(row["GeneSymbol"]).upper():
                    genes.update(dict.fromkeys(filter(None, (probe, circbase)), gene))
        return ids, {circbase: probe for probe, circbase in ids.items()}, genes


def _read_first_pairs(
    grid: Sheet, layout: Layout, options: ReadOptions, sheets: list[Sheet]
) -> Listing:
    """Read no positions, and drop only other species and the zeros of a clean column of labels."""
    found = labels(grid, layout)
    is_clean = all(value in (1, 0, -1) or not cell for cell, value in found.values())
    negatives = {row for row, (_, value) in found.items() if is_clean and value in (0, -1)}

    def reason_to_drop(row: int, mention: Mention) -> str | None:
        if not (mention.human or options.all_species):
            return NOT_HUMAN
        return NO_LINK if row in negatives else None

    columns = {role: at for role, at in layout.columns.items() if role not in ("position", "start")}
    return read_listing(grid, replace(layout, columns=columns), reason_to_drop)


_RULES: dict[int, type[Rules]] = {1: _FirstRules}
