"""Finding things by name: letter case is ignored, and a near miss is never substituted."""

import difflib
from collections.abc import Iterable

from cdabench.errors import UnknownNameError


def resolve_name(name: str, known: Iterable[str], kind: str, hint: str = "") -> str:
    """Return the spelling of ``name`` in ``known``, or raise with suggestions."""
    spellings = {each.casefold(): each for each in known}
    wanted = name.strip().casefold()
    if wanted in spellings:
        return spellings[wanted]
    message = f"Unknown {kind} {name!r}."
    if close := difflib.get_close_matches(wanted, spellings):
        message += f" Did you mean {' or '.join(spellings[each] for each in close)}?"
    choices = f"Choose from: {', '.join(sorted(spellings.values())) or '(none)'}."
    raise UnknownNameError(f"{message} {hint or choices}")
