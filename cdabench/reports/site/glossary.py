"""The terms that the pages link to."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from cdabench.metrics.values import METRICS
from cdabench.protocols.mistakes import Mistake
from cdabench.reports.headings import heading

PAGE = "glossary"


@dataclass(frozen=True)
class Term:
    """A definition. ``key`` is a metric's name in commands and downloads."""

    section: str
    anchor: str
    title: str
    text: str
    key: str = ""

    @property
    def href(self) -> str:
        """Its address."""
        return f"{PAGE}.html#{self.anchor}"


@cache
def terms() -> dict[str, Term]:
    """Return every term by its anchor; a mistake also by its name in a record."""
    source = (files(__package__) / "templates" / "glossary.toml").read_text("utf-8")
    found = {}
    for section, entries in tomllib.loads(source).items():
        for key, entry in entries.items():
            if key in Mistake.__members__:
                name = str(Mistake[key])
                found[name] = Term(section, key.lower(), name.capitalize(), entry)
            elif key in METRICS:
                found[key] = Term(section, key, heading(key), entry, key)
            else:
                title, text = (key, entry) if isinstance(entry, str) else entry
                found[key] = Term(section, key, title, text)
    return found
