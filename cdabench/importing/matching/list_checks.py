"""Checks that the reading of a lab's list makes sense. Each refusal names the likely cause."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

from cdabench.errors import DataError
from cdabench.importing.names.list_resolver import OWN, ListResolution
from cdabench.importing.reading.cells import parse_number
from cdabench.importing.reading.listing import NOT_HUMAN, Listing, Mention

logger = logging.getLogger(__name__)
_FOREIGN_NAME = re.compile(r"(mmu|rno|mm9|mm10|dme|cel|dre|gga|ssc|bta|mml)[-_]", re.IGNORECASE)
_FOREIGN_GENE = re.compile(r"\bENS[A-Z]{3}[GT]\d{11}|\bFBgn\d{7}")
_RODENT_SYMBOL = re.compile(r"[A-Z][a-z][a-z\d]+")
_SAMPLE = 200


def check_lines(listing: Listing, file: str) -> None:
    """Refuse names that are whole lines of a table."""
    names = [record.circrna for record in listing.records[:_SAMPLE]]
    lines = [name for name in names if _is_line(name.split())]
    if 2 * len(lines) > len(names):
        raise DataError(
            f"{file} was read with whole lines as names, such as {lines[0][:60]!r}. Its lines "
            "have no separator that gives them all one width. Save it with tabs or commas."
        )


def _is_line(words: list[str]) -> bool:
    return len(words) > 2 and any(parse_number(word) is not None for word in words)


def only_human(listing: Listing, is_in_dataset: Callable[[str], bool], file: str) -> Listing:
    """Drop the rows whose name or gene is an id of another species. Refuse a list of such."""
    kept = [not _foreign_id(x) or is_in_dataset(x.circrna) for x in listing.records]
    if all(kept):
        return listing
    if 2 * sum(kept) < len(kept):
        raise _other_species(file, f"the id {_foreign_id(listing.records[kept.index(False)])}")
    return replace(
        listing,
        records=list(compress(listing.records, kept)),
        typed=list(compress(listing.typed, kept)),
        dropped=listing.dropped + Counter({NOT_HUMAN: kept.count(False)}),
    )


def _foreign_id(record: Mention) -> str:
    if _FOREIGN_NAME.match(record.circrna):
        return record.circrna
    return record.host_gene if _FOREIGN_GENE.match(record.host_gene) else ""


def check_species(listing: Listing, found: ListResolution, file: str, *, allowed: bool) -> None:
    """Refuse a list that has signs of another species, and no known human circRNA."""
    if any(found.positions.is_known(mention.identity) for mention in found.resolved.mentions):
        return
    if not (sign := _sign_of_other_species(listing)):
        return
    if not allowed:
        raise _other_species(file, sign)
    logger.warning(
        "%s is not human: it has %s. Its circRNAs are judged by the human genes of the same names.",
        file,
        sign,
    )


def _sign_of_other_species(listing: Listing) -> str:
    symbols = []
    for record, row in zip(listing.records[:_SAMPLE], listing.typed, strict=False):
        match = _FOREIGN_GENE.search(" ".join(row.cells))
        if foreign := _foreign_id(record) or (match and match[0]):
            return f"the id {foreign}"
        if record.host_gene:
            cells = (cell.strip() for cell in row.cells)
            symbols.append(next((x for x in cells if x.upper() == record.host_gene), ""))
    of_rodents = [symbol for symbol in symbols if _RODENT_SYMBOL.fullmatch(symbol)]
    if len(set(of_rodents)) > 2 and 2 * len(of_rodents) > len(symbols):
        return f"gene symbols such as {of_rodents[0]}, as those of mice and rats are written"
    return ""


def _other_species(file: str, sign: str) -> DataError:
    return DataError(
        f"{file} seems to be of mouse or another species: it has {sign}. Only human circRNAs are "
        "ranked. --all-species judges its rows by the human genes of the same names."
    )


def check_anything_is_known(
    listing: Listing, found: ListResolution, rows: Sequence[int], file: str
) -> None:
    """Refuse a list in which no circRNA has a row of the dataset, a known id or a host gene."""
    mentions = found.resolved.mentions
    if max(rows) >= 0 or any(
        x.host_gene or x.sequence or found.positions.is_known(x.identity) for x in mentions
    ):
        return
    if any(found.loci) and not found.positions.genome:
        cause = "No position is a known junction, so the genome is unclear. Give --genome."
    elif any(found.loci):
        cause = f"No position lies in a gene on {found.positions.genome}. Check --genome."
    elif mentions[0].identity.startswith(OWN):
        cause = (
            "These seem to be your own numbers, which no database knows. Add a column of "
            "positions or of host genes, or name it with --position-column or --host-gene-column."
        )
    else:
        cause = (
            "If that is the wrong column, give --circrna-column. Otherwise add a column of "
            "positions or of host genes."
        )
    examples = ", ".join(repr(mention.circrna[:40]) for mention in mentions[:3])
    raise DataError(
        f"Nothing is known of any circRNA in {file}, so they cannot be told apart. It was read as "
        f"{listing.took}, with {examples}. {cause} If an --input describes them by these names, "
        "give --read candidates.keep_names=true."
    )
