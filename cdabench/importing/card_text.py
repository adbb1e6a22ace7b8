"""A dataset's card as text, and the note on what was taken from a user's file."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from cdabench.dataset.dataset import counts_text
from cdabench.rna import RnaKind, kind_named
from cdabench.text import cell, paragraph, plain_table

_EXAMPLES = 3
_GROUPS = {
    "merged_circrnas": "{rnas} have several names, merged by alias or spelling",
    "merged_diseases": "diseases have several spellings, merged",
    "unmerged_circrnas": "{rnas} stand in several rows, as published; that can leak under 5fold",
    "possible_twins": "pairs of rows may be one molecule; one's link is not scored in the other",
}


def card_text(card: Mapping[str, Any]) -> str:
    """Lay out what ``describe_dataset`` returns. Long lists are left to the JSON form."""
    title = card["name"] + (" (synthetic)" if card["synthetic"] else "")
    rnas = kind_named(card["rna"]).plural
    sections = [
        [title, *map(paragraph, _about(card, rnas))],
        ["Sources", *(f"{role}: {cell(at)}" for role, at in card.get("sources", {}).items())],
        ["Cleaning", *map(paragraph, _cleaning(card.get("cleaning", {}), rnas))],
        ["MeSH", *map(paragraph, _mesh(card["mesh"]))],
        ["Side inputs", *map(paragraph, _inputs(card, rnas))],
    ]
    if overlap := card["overlap"]:
        rows = [[name, *counts.values()] for name, counts in overlap.items()]
        table = plain_table(["also in", rnas, "diseases", "links"], rows)
        sections.append(["Overlap", table])
    return "\n\n".join("\n".join(lines) for lines in sections if len(lines) > 1)


def _about(card: Mapping[str, Any], rnas: str) -> Iterator[str]:
    if summary := card.get("summary"):
        yield summary
    yield f"{counts_text(card['counts'], card['rna'])}."
    yield (
        f"{card['one_link_share']:.1%} of {rnas} have one link. {card['empty_rows']} {rnas} "
        f"and {card['empty_columns']} diseases have none."
    )
    if (papers := card["papers"])["count"]:
        yield (
            f"{papers['count']} papers give {papers['links_with_pmid']} links; the largest gives "
            f"{papers['largest_share']:.1%}. {papers['links_with_year']} links have a year."
        )
    yield from filter(None, [card.get("caveat"), *card.get("notes", ())])
    yield from (f"{key.title()}: {card[key]}" for key in ("citation", "licence") if card.get(key))


def _cleaning(cleaning: Mapping[str, Any], rnas: str) -> Iterator[str]:
    if "rows" in cleaning:
        yield f"{cleaning['rows']} rows were read."
    for why, count in cleaning.get("dropped", {}).items():
        yield f"{count} dropped: {why}."
    if repeated := cleaning.get("repeated_links"):
        yield f"{repeated} repeat a link, which keeps its earliest paper."
    for what, count in cleaning.get("unreadable", {}).items():
        yield f"{count} have no valid {what} in that column."
    for key, meaning in _GROUPS.items():
        if groups := cleaning.get(key):
            examples = _some([" = ".join(group[:3]) for group in groups])
            yield f"{len(groups)} {meaning.format(rnas=rnas)}: {examples}"
    if doubts := doubts_text(cleaning):
        yield f"{len(doubts)} names have several readings, by id or position: {_some(doubts)}"
    if names := cleaning.get("ambiguous_names"):
        yield f"{len(names)} names fit several circBase ids and join none: {_some(names)}"


def _mesh(mesh: Mapping[str, Any] | None) -> Iterator[str]:
    if mesh:
        links = mesh["links"]
        yield (
            f"{mesh['link_coverage']:.1%} of links have a heading: {links.get('entry_term', 0)} by "
            f"entry term, {links.get('model_labelled', 0)} by our model-labelled table, and "
            f"{links.get('model_labelled_broader', 0)} by a broader heading from that table."
        )
        if unmapped := mesh["unmapped"]:
            yield f"{len(unmapped)} diseases have no heading: {_some(unmapped)}"


def _inputs(card: Mapping[str, Any], rnas: str) -> Iterator[str]:
    for name, facts in card["inputs"].items():
        parts = [f"{name}:", facts["note"]]
        if name == "semantics" and "semantics" in card:
            parts.append(f"Source: {card['semantics']}.")
        if "circrna_coverage" in facts:
            parts.append(f"Known for {facts['circrna_coverage']:.0%} of {rnas}.")
            if None not in (means := facts["mean_links"]).values():
                parts.append(
                    f"They average {means['with']:.2f} links, others {means['without']:.2f}."
                )
        if "path_auc" in facts:
            verdict = "RESTATES" if facts["restates_labels"] else "does not restate"
            parts.append(f"That alone has AUC {facts['path_auc']:.2f}, so it {verdict} the labels.")
        yield " ".join(parts)


def _some(items: list[str]) -> str:
    return "; ".join(items[:_EXAMPLES]) + ("; ... (--json has all)" if items[_EXAMPLES:] else ".")


logger = logging.getLogger(__name__)
_SHOWN = 5


def tell(file: str, taken: str, cleaning: Mapping[str, Any], kind: RnaKind) -> None:
    """Log one line on the file, and a warning for each kind of cell that was not understood."""
    done = [taken, *([f"positions on {cleaning['genome']}"] if cleaning.get("genome") else [])]
    done += [f"dropped {count} rows ({why})" for why, count in cleaning["dropped"].items()]
    for key, what in (("merged_circrnas", kind.plural), ("merged_diseases", "diseases")):
        if groups := cleaning.get(key):
            done.append(f"merged the names of {len(groups)} {what}")
    logger.log(
        logging.WARNING if cleaning["dropped"] else logging.INFO, "%s: %s.", file, "; ".join(done)
    )
    for what, count in cleaning.get("unreadable", {}).items():
        logger.warning("%s: %d cells of the %s column hold no valid %s.", file, count, what, what)
    if doubts := doubts_text(cleaning):
        more = f"; and {len(doubts) - _SHOWN} more" if len(doubts) > _SHOWN else ""
        logger.warning(
            "%s: these names have several readings: %s%s.", file, "; ".join(doubts[:_SHOWN]), more
        )


def doubts_text(cleaning: Mapping[str, Any]) -> list[str]:
    """List each ambiguous name with its readings."""
    return [f"{name} ({' or '.join(found)})" for name, found in cleaning.get("doubts", {}).items()]
