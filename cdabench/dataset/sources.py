"""What the ``register_inputs`` hook returns."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cdabench.dataset.inputs import NAME
from cdabench.dataset.side import BUILT_IN, KNOWLEDGE
from cdabench.errors import InputError
from cdabench.files import PathLike

RESERVED = frozenset(
    {"links", "profiles", "positives", "negatives", "validation", "params", "scores", "dataset"}
    | {"circrna_names", "disease_names", "test_dataset", "similarity", "candidates", "database"}
    | {"circrna_mirna", "mirna_disease", "mirna_lncrna", "lncrna_disease", *BUILT_IN, *KNOWLEDGE}
) - {"semantics"}
"""These name our own inputs, the files of a command, or those in a fold's folder."""


@dataclass(frozen=True, eq=False)
class InputSource:
    """A named input that is read only if a model declares it.

    ``table`` is a file, an array or a DataFrame, or a function that returns one.
    """

    name: str
    table: PathLike | Callable[[], Any] | Any
    read_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(NAME, self.name):
            raise InputError(
                f"{self.name!r} cannot name an input. Use lower-case letters, digits and _."
            )
        if self.name in RESERVED:
            raise InputError(f"cdabench uses the name {self.name}. Give the input another.")


class KnowledgeSource(InputSource):
    """Marks an input of ``KNOWLEDGE``, which is made for each dataset and has no table to read."""

    def __post_init__(self) -> None:
        """These alone may have their reserved names."""
