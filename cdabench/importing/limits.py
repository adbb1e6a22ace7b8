"""The sizes past which input is refused. Models and metrics hold dense matrices."""

from cdabench.errors import DataError

LIMITS = {
    "bytes": 250_000_000,
    "rows": 2_000_000,
    "cells": 30_000_000,
    "diseases": 5_000,
    "circRNA-disease pairs": 200_000_000,
}


def check_limit(what: str, count: int, name: str) -> None:
    """Refuse ``name`` if it has more of ``what`` than the limit."""
    if count > LIMITS[what]:
        raise DataError(f"{name} has {count:,} {what}; the limit is {LIMITS[what]:,}.")
