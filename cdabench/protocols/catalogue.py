"""The list of protocols."""

import pandas as pd

from cdabench.protocols.registry import PROTOCOLS


def list_protocols() -> pd.DataFrame:
    """Return a row for each protocol: its name, what it holds out, and what it needs."""
    return pd.DataFrame(
        {"name": name, "summary": each.summary, "needs": each.needs}
        for name, each in PROTOCOLS.items()
    )
