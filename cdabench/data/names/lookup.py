"""``resolve_circrnas``: the resolver, for a list of names from Python."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cdabench.data.names.circrnas import circbase_id, split_aliases
from cdabench.data.names.loci import GENOMES
from cdabench.data.names.rules import Rules
from cdabench.data.reading.cells import clean
from cdabench.data.reading.listing import Mention
from cdabench.lookup import resolve_name
from cdabench.signatures import public

if TYPE_CHECKING:
    import pandas as pd


@public
def resolve_circrnas(names: Iterable[str], *, genome: str | None = None) -> pd.DataFrame:
    """Return each name's ``circbase`` id, ``position`` (0-based) and ``host_gene``, where known.

    An ambiguous name has no id, and lists its ``readings``.
    """
    import pandas as pd

    given = [names] if isinstance(names, str) else list(names)
    rules = Rules(
        "the list", genome=genome and resolve_name(genome, GENOMES, "genome"), required=True
    )
    found = rules.resolve([Mention(clean(str(name)) or "?") for name in given])
    rows = []
    for name, each in zip(given, found.mentions, strict=True):
        place = rules.tables[0].position(each.identity)
        readings = found.doubts.get(split_aliases(each.circrna)[0], ())
        rows.append(
            (name, circbase_id([each.identity]), place, each.host_gene, "; ".join(readings))
        )
    return pd.DataFrame(rows, columns=["input", "circbase", "position", "host_gene", "readings"])
