"""Finding the kind of RNA in a file, and the rules for the kinds that are not circRNAs."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from itertools import compress

import numpy as np

from cdabench.arrays import Pairs
from cdabench.dataset.dataset import Dataset
from cdabench.errors import DataError
from cdabench.importing.names.resolver import Resolution
from cdabench.importing.reading.listing import Listing, Mention, nothing_usable
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.reading.row_filters import RNA_TYPE
from cdabench.importing.rules import Rules
from cdabench.rna import DEFAULT_KIND, RnaKind, kinds

MIN_SHARE = 0.25
"""Names decide the kind only if this share of them show it."""
MIN_GENES = 4
"""Fewer symbols of one type decide nothing: CDR1as and ANRIL name circRNAs as well as lncRNAs."""


@dataclass(frozen=True)
class NamedRules(Rules):
    """The rules for a kind whose RNAs are known by their names alone."""

    def standard_name(self, name: str) -> str:
        if self.keep_names:
            return name
        return self.kind.standard_name(name, lambda x: self.tables[1].symbols.get(x.upper(), ""))

    def resolve(self, mentions: Sequence[Mention]) -> Resolution:
        names = {name: self.standard_name(name) for name in {x.circrna for x in mentions}}
        return Resolution(
            [
                x._replace(identity=names[x.circrna].casefold(), aliases="", host_gene="")
                for x in mentions
            ]
        )

    def complete(
        self, label: str, keys: tuple[str, ...], first: Mention
    ) -> tuple[str, tuple[str, ...], Mention]:
        """Models see the standard name, since a paper's own spelling would tell of the paper."""
        name = self.standard_name(first.circrna)
        return name, keys, first._replace(circrna=name)

    def twins(
        self,
        keys: Sequence[Sequence[str]],
        genes: Sequence[Collection[str]],
        readings: Sequence[Collection[str]] = (),
    ) -> Pairs | None:
        merging = replace(self, keep_names=False)
        names = [merging.standard_name(own[0]).casefold() if own else "" for own in keys]
        rows_named = defaultdict(list)
        for row, name in enumerate(names):
            rows_named[name].append(row)
        pairs = {
            (min(row, other), max(row, other))
            for row, name in enumerate(names)
            for form in filter(None, (name, *self.kind.broader_names(name)))
            for other in rows_named.get(form, ())
            if other != row
        }
        return np.array(sorted(pairs), dtype=np.int64) if pairs else None

    def catalogues(self, identities: Sequence[Collection[str]]) -> None:
        return None

    def with_relatives(self, dataset: Dataset, twins: Pairs | None = None) -> Dataset:
        return super().with_relatives(dataset, self.twins(dataset.circrna_keys, ()))


def for_kind(rules: Rules, kind: RnaKind) -> Rules:
    """Return the same rules for another kind of RNA."""
    if kind.name == DEFAULT_KIND:
        return rules
    given = {field.name: getattr(rules, field.name) for field in fields(rules)}
    return replace(NamedRules(**given), kind=kind, annotate=False)


def of_one_kind[Table: (Listing, Matrix)](
    table: Table, rules: Rules, asked: str | None
) -> tuple[Table, Rules]:
    """Decide a table's kind, and drop the rows that are plainly of another.

    Without ``asked``, a table that has any circRNA is one of circRNAs. Any other has the kind that
    its names show, or else that of its heading, or else circRNAs.
    """
    if isinstance(table, Listing):
        rows, heading = [(x.circrna, x.rna_type) for x in table.records], table.heading
    else:
        rows, heading = [(name, "") for name in table.circrnas or ()], ""
    stated = {row: _stated_label(*row) for row in set(rows)}
    if asked:
        kind = kinds()[asked]
    elif kinds()[DEFAULT_KIND].label in stated.values():
        kind = kinds()[DEFAULT_KIND]
    else:
        kind = _commonest(stated, rules) or _called(heading) or kinds()[DEFAULT_KIND]
    if not kind.words:
        return table, for_kind(rules, kind)
    kept = {row: label for row, label in stated.items() if label in ("", kind.label)}
    if (other := _commonest(kept, rules)) and other is not kind and other.name != DEFAULT_KIND:
        raise DataError(
            f"Most names in {rules.file} are those of {other.plural}, not {kind.plural}. "
            f"Give --rna {other.name}, or --rna other to keep every row."
        )
    dropped = Counter(f"{stated[row]}, not {kind.label}" for row in rows if row not in kept)
    if dropped:
        table = _without(table, [row in kept for row in rows], dropped, rules.file)
    return table, for_kind(rules, kind)


def _called(word: str) -> RnaKind | None:
    """Return the kind that a heading or a type names."""
    plain = re.sub(r"[\W_]", "", word.casefold())
    known = (kind for kind in kinds().values() if kind.words)
    return next((x for x in known if re.fullmatch(f"({x.words})s?(names?|ids?)?", plain)), None)


def _stated_label(name: str, rna_type: str) -> str:
    """Return the word for a row's kind, if its type or the spelling of its name tells it."""
    if RNA_TYPE.fullmatch(rna_type):
        return kind.label if (kind := _called(rna_type)) else rna_type
    return next((kind.label for kind in kinds().values() if kind.is_name(name)), "")


def _commonest(stated: dict[tuple[str, str], str], rules: Rules) -> RnaKind | None:
    """Return the kind that the most names have, by what is stated or by their genes."""
    labels = Counter(stated.values())
    if labels[""] >= MIN_SHARE * len(stated) > 0:
        genes = rules.tables[1]
        types = Counter(genes.biotype(name) for (name, _), label in stated.items() if not label)
        for kind in kinds().values():
            if (count := sum(types[name] for name in kind.biotypes)) >= MIN_GENES:
                labels[kind.label] += count
    kind = max(kinds().values(), key=lambda kind: labels[kind.label])
    return kind if labels[kind.label] >= max(MIN_SHARE * len(stated), 1) else None


def _without[Table: (Listing, Matrix)](
    table: Table, kept: list[bool], dropped: Counter[str], file: str
) -> Table:
    if not any(kept):
        raise nothing_usable(file, dropped, f" Choose a kind with --rna: {', '.join(kinds())}.")
    if isinstance(table, Listing):
        records, typed = list(compress(table.records, kept)), list(compress(table.typed, kept))
        return replace(table, records=records, typed=typed, dropped=table.dropped + dropped)
    skipped = {at for at, is_kept in enumerate(kept) if not is_kept}
    return replace(table, skipped=skipped, dropped={**table.dropped, **dropped})
