"""Saying what was taken from a user's file, and what was left in doubt."""

import logging
from collections.abc import Mapping
from typing import Any

logger = logging.getLogger(__name__)
_SHOWN = 5


def tell(file: str, taken: str, cleaning: Mapping[str, Any]) -> None:
    """Log one line on the file, and a warning for each kind of cell that was not understood."""
    done = [taken, *([f"positions on {cleaning['genome']}"] if cleaning.get("genome") else [])]
    done += [f"dropped {count} rows ({why})" for why, count in cleaning["dropped"].items()]
    for key, what in (("merged_circrnas", "circRNAs"), ("merged_diseases", "diseases")):
        if groups := cleaning.get(key):
            done.append(f"merged the names of {len(groups)} {what}")
    logger.log(
        logging.WARNING if cleaning["dropped"] else logging.INFO, "%s: %s.", file, "; ".join(done)
    )
    for what, count in cleaning.get("unreadable", {}).items():
        logger.warning("%s: %d cells of the %s column hold no valid %s.", file, count, what, what)
    if doubts := doubts_text(cleaning):
        more = f"; and {len(doubts) - _SHOWN} more" * (len(doubts) > _SHOWN)
        logger.warning(
            "%s: these names have several readings: %s%s.", file, "; ".join(doubts[:_SHOWN]), more
        )


def doubts_text(cleaning: Mapping[str, Any]) -> list[str]:
    """List each ambiguous name with its readings."""
    return [f"{name} ({' or '.join(found)})" for name, found in cleaning.get("doubts", {}).items()]
