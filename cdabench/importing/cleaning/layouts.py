"""Why the same links can have other counts as a list of pairs than as a matrix."""

from collections.abc import Collection, Hashable

from cdabench.importing.cleaning.draft import Draft
from cdabench.importing.reading.listing import Listing
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.rules import Rules

_REASON = "A list merges aliases and spellings, while a matrix joins only equal names"


def layout_notes(table: Listing | Matrix, draft: Draft, rules: Rules) -> list[str]:
    """Give the counts that the other layout would have, if merged names make them differ."""
    if rules.keep_names or not (draft.circrnas and draft.diseases and draft.disease_keys):
        return []
    if isinstance(table, Listing):
        return _as_matrix(table, draft, rules)
    circrnas, keys = draft.circrnas, draft.disease_keys
    links = [(row, column) for row, column in draft.links.tolist()]
    merged = {(circrnas[row].keys, keys[column][0]) for row, column in links}
    notes = []
    if repeated := draft.cleaning.get("repeated_links"):
        notes.append(
            f"Joining equal names leaves {len(links)} of the {len(links) + repeated} links. "
            "--keep-names keeps them all."
        )
    if _counts(merged, rules) != _counts(links, rules):
        notes.append(f"As a list of pairs, these would be {_counts(merged, rules)}. {_REASON}.")
    return notes


def _as_matrix(listing: Listing, draft: Draft, rules: Rules) -> list[str]:
    written = {(record.circrna, record.disease) for record in listing.records}
    apart = {(rules.standard_name(rna).casefold(), name.casefold()) for rna, name in written}
    if len(apart) <= len(draft.links):
        return []
    return [f"As a matrix, these would be {_counts(apart, rules)}. {_REASON}."]


def _counts(links: Collection[tuple[Hashable, Hashable]], rules: Rules) -> str:
    rnas, diseases = (len({link[end] for link in links}) for end in (0, 1))
    return f"{len(links)} links of {rnas} {rules.kind.plural} and {diseases} diseases"
