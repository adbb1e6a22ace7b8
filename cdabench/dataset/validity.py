"""Checks of the arrays that a dataset is built from. Each returns a copy, or raises ValueError."""

from typing import Any

import numpy as np

from cdabench.arrays import Pairs, Texts


def checked_texts(name: str, given: Any, count: int | None = None) -> Texts:
    """One string for each of ``count`` things."""
    texts = np.array(given, dtype=object)
    if texts.ndim != 1 or count not in (None, len(texts)):
        raise ValueError(
            f"{name} has shape {texts.shape}, and must be a list of {count or 'names'}"
        )
    if odd := [value for value in texts.tolist() if not isinstance(value, str)]:
        raise ValueError(f"{name} must hold text, empty where unknown, and not {odd[0]!r}")
    return texts


def checked_numbers(name: str, given: Any, shape: tuple[int, ...], *, whole: bool = False) -> Any:
    """Finite numbers from 0 on."""
    numbers = np.array(given)
    if numbers.shape != shape:
        raise ValueError(f"{name} has shape {numbers.shape}, not {shape}")
    if numbers.dtype.kind not in "iuf" or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise ValueError(f"{name} must hold numbers from 0 on, and no NaN")
    if whole and (numbers % 1).any():
        raise ValueError(f"{name} must hold whole numbers")
    return numbers.astype(np.int64 if whole else np.float64, copy=False)


def checked_pairs(name: str, given: Any, shape: tuple[int, int]) -> Pairs:
    """Distinct (row, column) positions in a matrix of this shape."""
    listed = given if np.size(given) else np.empty((0, 2))
    pairs: Pairs = checked_numbers(name, listed, (*np.shape(listed)[:1], 2), whole=True)
    if len(outside := pairs[(pairs >= shape).any(axis=1)]):
        raise ValueError(f"{name} has the pair {outside[0].tolist()}, outside a matrix of {shape}")
    cells = np.sort(pairs[:, 0] * shape[1] + pairs[:, 1])
    if len(twice := cells[1:][cells[1:] == cells[:-1]]):
        # One copy would be trained on while the other is tested.
        pair = list(divmod(int(twice[0]), shape[1]))
        raise ValueError(
            f"{name} has {len(twice)} repeated pair(s), such as {pair}; give each once"
        )
    return pairs
