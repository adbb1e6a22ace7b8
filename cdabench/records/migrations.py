"""What records of formats 1 to 3 held as English text, and later formats hold as data.

The texts here are frozen: they are those of release 0.2.0, whatever today's reports say.
"""

from typing import Any

_SINGLE = {
    "similarities from the full matrix": "similarities",
    "test links left in the graph": "graph",
    "training links scored": "training_scored",
    "epoch and threshold picked on test": "picked_on_test",
    "file's row order kept": "file_order",
    "leaking inputs as they are": "leaking_input",
}
_SEVERAL = {
    "full matrix in similarities and graph": list(_SINGLE.values())[:2],
    "all of these mistakes": list(_SINGLE.values())[:5],
}
_REWIRED = " (rewired)"
_CAVEATS = {
    "circrank is ours, and was designed on the links of circr2disease-v2 before PMID 32000000.": (
        "circrank was made by the authors of cdabench, and designed on the links of "
        "circr2disease-v2 before PMID 32000000."
    )
}


def stored_caveat(stored: str) -> str:
    """Reword a model's caveat that was true only in cdabench's own pages."""
    return _CAVEATS.get(stored, stored)


def stored_mistakes(stored: Any) -> Any:
    """Return the identifiers of a record's mistakes, also from the earlier key ``mistake``."""
    if isinstance(stored, str):
        return _SEVERAL.get(stored) or [_SINGLE.get(text, text) for text in stored.split(" + ")]
    return () if stored is None else stored


def stored_dataset(stored: Any) -> Any:
    """Add ``rewired_from`` where only the name told that a dataset was rewired."""
    if isinstance(stored, dict) and str(stored.get("name")).endswith(_REWIRED):
        return {"rewired_from": stored["name"].removesuffix(_REWIRED), **stored}
    return stored
