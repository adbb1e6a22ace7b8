"""The rules of earlier releases, for data that they stored without a snapshot. This is frozen.

| Edition | Release | What needs it |
|---|---|---|
| 1 | 0.1.0 | Its records and split folders, manifests of version 1, and ``NAME@1`` |
| 2 | 0.2.0 | Its records and split folders, and ``NAME@2`` |

Tests pin the fingerprints that both editions give. When a change to ``Rules`` fails them, override
the changed method in ``_SecondRules`` with what it was.
"""

import csv
import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Bools, Pairs, incidence
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.leak_checks import Screening
from cdabench.importing.diseases.spelling import (
    Label,
    export_key,
    export_label,
    loose_key,
    spelling_key,
)
from cdabench.importing.diseases.thesaurus import Match, Thesaurus, load_thesaurus
from cdabench.importing.download import reference_file
from cdabench.importing.manifest import Manifest
from cdabench.importing.names.circrnas import alias_keys, circbase_id
from cdabench.importing.names.identities import first_keys
from cdabench.importing.names.resolver import Resolution
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.columns import Layout
from cdabench.importing.reading.links import read_links
from cdabench.importing.reading.listing import (
    NOT_HUMAN,
    Listing,
    Mention,
    nothing_usable,
    read_listing,
)
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.row_filters import NO_LINK, RNA_TYPE, labels
from cdabench.importing.reading.sheet import Sheet
from cdabench.importing.rules import EDITION, Rules
from cdabench.protocols.assignment import Assignment, Role
from cdabench.protocols.splits import FoldRule

logger = logging.getLogger(__name__)
_NAME = re.compile(r"(.+)@([12])")


def split_edition(name: str) -> tuple[str, int]:
    """Split ``NAME@1`` or ``FILE@2`` into the name and the edition. An existing file wins."""
    if (found := _NAME.fullmatch(name)) and not Path(name).is_file():
        return found[1], int(found[2])
    return name, EDITION


def with_edition(name: str, edition: int) -> str:
    """Return the name under which a dataset loads in this edition, or in an older one."""
    plain, own = split_edition(name)
    return name if own <= edition else f"{plain}@{edition}"


def in_edition(manifest: Manifest, edition: int) -> tuple[Manifest, int]:
    """Return a manifest as an edition builds it, and that edition. Version 1 has only the first."""
    if manifest.version == 1:
        return manifest, 1
    counts = manifest.counts_1 if edition == 1 else manifest.counts
    changes = {"name": with_edition(manifest.name, edition), "counts": counts}
    return manifest.model_copy(update=changes), edition


def rules_of(edition: int) -> type[Rules]:
    """Return the rules of an edition."""
    return _RULES.get(edition, Rules)


@dataclass(frozen=True)
class OldFoldRule(FoldRule):
    """Training links were dropped if a twin had a test link. 0.1.0 held validation links back."""

    def refits(self, protocol: str) -> bool:
        return self.version > 1 and super().refits(protocol)

    def apply(
        self,
        roles: Assignment,
        dataset: Dataset,
        protocol: str,
        thin: Callable[[Assignment], Assignment],
    ) -> Assignment:
        if dataset.twins is None:
            return thin(roles)
        twins = incidence(dataset.twins, (dataset.shape[0], dataset.shape[0]))

        def of_twins(chosen: Bools) -> Any:
            reached = (twins + twins.T) @ incidence(dataset.links[chosen], dataset.shape)
            return reached.astype(bool).toarray()

        links = tuple(dataset.links.T)
        kept, others = roles.links == Role.TEST, roles.links < Role.TEST
        if protocol in ("temporal", "external"):
            kept, others = others, kept
        clash = others & of_twins(kept)[links]
        roles = thin(replace(roles, links=np.where(clash, Role.UNUSED, roles.links)))
        return replace(roles, barred=np.argwhere(of_twins(roles.links < Role.TEST)))


class _SecondThesaurus(Thesaurus):
    """It follows a heading's parents into all of their trees, and knows no inverted names."""

    def match(self, name: str) -> Match | None:
        return self.match_as_written(name)

    def ancestors(self, node: str) -> dict[str, int]:
        found: dict[str, int] = {}
        level = {node}
        steps = 0
        while level:
            found |= dict.fromkeys(level, steps)
            level = {parent for child in level for parent in self.parents[child]} - found.keys()
            steps += 1
        return found


@dataclass(frozen=True)
class _SecondRules(Rules):
    """It knows only circRNAs, no catalogues and no related diseases. A matrix has no twins."""

    edition = 2

    def read_links(self, path: Path, options: ReadOptions) -> Listing | Matrix:
        table = read_links(path, options)
        if isinstance(table, Matrix):
            return table
        records = [
            x
            for x in table.records
            if not re.match(r"(hsa-)?(mir|let)-\d", x.circrna.casefold())
            and (x.rna_type.casefold().startswith("circ") or not RNA_TYPE.fullmatch(x.rna_type))
        ]
        others = Counter({"not circRNA": len(table.records) - len(records)})
        if not records:
            raise nothing_usable(path.name, others)
        return replace(table, records=records, dropped=table.dropped + others)

    def thesaurus(self) -> Thesaurus:
        return _SecondThesaurus(**vars(load_thesaurus()))

    def catalogues(self, identities: Sequence[Collection[str]]) -> None:
        return None

    def with_relatives(self, dataset: Dataset, twins: Pairs | None = None) -> Dataset:
        return dataset


class _FirstThesaurus(_SecondThesaurus):
    """It knows no abbreviations, and takes a heading's narrower concepts for synonyms."""

    def label(self, name: str) -> Label | None:
        return export_label(name)

    def node(self, name: str) -> str | None:
        return self.terms.get(spelling_key(name)) or self.terms.get(loose_key(name))


@dataclass(frozen=True)
class _FirstRules(_SecondRules):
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

    def complete(
        self, label: str, keys: tuple[str, ...], first: Mention
    ) -> tuple[str, tuple[str, ...], Mention]:
        _, probes, genes = self._probes
        gene = first.host_gene or next(filter(None, map(genes.get, first_keys(first))), "")
        keys = tuple(dict.fromkeys([*keys, *filter(None, map(probes.get, keys))]))
        return label, keys, first._replace(host_gene=gene)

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


_RULES: dict[int, type[Rules]] = {1: _FirstRules, 2: _SecondRules}
