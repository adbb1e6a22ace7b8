"""What a model reports of one fit: training curves, arrays to keep, and its reasons."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdabench.arrays import Ints, Pairs, renumber
from cdabench.dataset.inputs import SIDES
from cdabench.errors import ModelError

MAX_CURVES = 100
MAX_POINTS = 500
MAX_KEPT_BYTES = 2**30
MAX_REASONS = 3
type Curves = dict[str, list[tuple[int, float | None]]]
"""The steps and values of each curve. A value that was not finite is ``None``."""
_NAME = re.compile(r"\w([\w -]|[./](?=\w)){0,199}", re.ASCII)


class Reason(NamedTuple):
    """A piece of evidence on one pair, in words.

    Attributes:
        effect: how far it moved the pair's score; below 0 if it speaks against the pair.
        links: the training links that it rests on, each as a row and a column of the view.
            ``predict`` prints them with their names and PMIDs.
        direction: 1 if it says that the circRNA or its gene is up in the disease, and -1 if down.
            ``predict`` flags a reason that contradicts the user's own fold change.
    """

    text: str
    effect: float
    links: Sequence[tuple[int, int]] = ()
    direction: int = 0


type Explainer = Callable[[int, int], Iterable[Reason]]
"""Gives the reasons for the score of a row and a column of the view."""


@dataclass
class Journal:
    """Each kept array has, for each of its axes, ``circrna``, ``disease`` or ``None``."""

    curves: Curves = field(default_factory=dict)
    kept: dict[str, tuple[NDArray[Any], Sequence[str | None]]] = field(default_factory=dict)
    explainer: Explainer | None = None

    def log(self, step: int, name: str, number: Any) -> None:
        """Add a point to a curve."""
        try:
            point = int(step), float(number.item() if hasattr(number, "item") else number)
        except TypeError, ValueError, RuntimeError:
            raise ModelError(f"view.log takes a step and single numbers; {name} is not.") from None
        if name not in self.curves and len(self.curves) == MAX_CURVES:
            raise ModelError(f"A fit can log {MAX_CURVES} curves. Is the step part of {name!r}?")
        curve = self.curves.get(name) or self.curves.setdefault(_checked(name), [])
        curve.append((point[0], point[1] if math.isfinite(point[1]) else None))

    def keep(
        self, name: str, array: Any, axes: Sequence[str | None] | None, shape: tuple[int, int]
    ) -> None:
        """Copy an array. Without ``axes``, the length of an axis tells what it is."""
        values = np.array(array.numpy(force=True) if hasattr(array, "numpy") else array)
        sizes: dict[str, int] = dict(zip(SIDES, shape, strict=True))
        if values.dtype.kind not in "biuf":
            raise ModelError(f"view.keep takes a dense array of numbers; {name} is not.")
        if axes is None and shape[0] == shape[1] and shape[0] in values.shape:
            raise ModelError(f"There are as many circRNAs as diseases, so give the axes of {name}.")
        axes = axes or [dict(zip(shape, SIDES, strict=True)).get(size) for size in values.shape]
        if len(axes) != values.ndim or any(
            side and sizes.get(side) != size for side, size in zip(axes, values.shape, strict=True)
        ):
            raise ModelError(f"{name} has the shape {values.shape}, which {axes} does not suit.")
        self.kept[_checked(name)] = values, axes
        if sum(array.nbytes for array, _ in self.kept.values()) > MAX_KEPT_BYTES:
            raise ModelError(f"A fit can keep {MAX_KEPT_BYTES:,} bytes, and {name} passes that.")

    def reasons(self, pairs: Pairs, rows: Ints, columns: Ints) -> list[list[Reason]]:
        """Return the strongest reasons for pairs of the dataset, given the view's shuffle."""

        def strongest(row: int, column: int) -> Iterator[Reason]:
            found = list(self.explainer(row, column)) if self.explainer else []
            for reason in found:
                if not isinstance(reason, Reason) or not math.isfinite(reason.effect):
                    raise ModelError(
                        f"view.explain needs Reasons with finite effects, not {reason!r}."
                    )
            found.sort(key=lambda reason: -abs(reason.effect))
            for text, effect, links, direction in found[:MAX_REASONS]:
                restored = [(int(rows[i]), int(columns[j])) for i, j in links]
                yield Reason(str(text), float(effect), restored, int(np.sign(direction)))

        return [list(strongest(*pair)) for pair in renumber(pairs, rows, columns).tolist()]

    def thinned(self) -> Curves:
        """Return the curves with evenly spaced points, and always the last."""
        return {
            name: points[:: -math.ceil(len(points) / MAX_POINTS)][::-1]
            for name, points in self.curves.items()
        }

    def restored(self, rows: Ints, columns: Ints) -> dict[str, NDArray[Any]]:
        """Return the kept arrays in the dataset's order, given the view's shuffle."""
        back = {"circrna": np.argsort(rows), "disease": np.argsort(columns)}
        arrays = {}
        for name, (values, axes) in self.kept.items():
            arrays[name] = values
            for axis, side in enumerate(axes):
                if side:
                    arrays[name] = arrays[name].take(back[side], axis)
        return arrays


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ModelError(f"{name!r} cannot name a curve or array. Use letters, digits and _.")
    return name
