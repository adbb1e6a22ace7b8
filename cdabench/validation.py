"""Checking the names and arguments that a user gives, with messages that suggest a correction."""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any

from cdabench.errors import UnknownNameError

if TYPE_CHECKING:
    from pydantic import ValidationError


def resolve_name(name: str, known: Iterable[str], kind: str, hint: str = "") -> str:
    """Return the spelling of ``name`` in ``known``, ignoring letter case.

    A similar name is never substituted. It is suggested in the error.
    """
    spellings = {spelling.casefold(): spelling for spelling in known}
    wanted = name.strip().casefold()
    if wanted in spellings:
        return spellings[wanted]
    message = f"Unknown {kind} {name!r}."
    if close := difflib.get_close_matches(wanted, spellings):
        message += f" Did you mean {' or '.join(spellings[match] for match in close)}?"
    choices = f"Choose from: {', '.join(sorted(spellings.values())) or '(none)'}."
    raise UnknownNameError(f"{message} {hint or choices}")


def flag(option: str) -> str:
    """Spell an option as the command line does."""
    return "--" + option.replace("_", "-")


def explain(error: ValidationError) -> str:
    """Put pydantic's findings on one line, with the values that were given."""
    parts = []
    for finding in error.errors():
        place = ".".join(map(str, finding["loc"]))
        message = finding["msg"].removeprefix("Value error, ")
        if place and finding["type"] != "missing":
            place += f" = {finding['input']!r:.60}"
        parts.append(f"{place}: {message}" if place else message)
    return "; ".join(parts)


def public[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Make a public function refuse an unknown keyword as bad input, with suggestions."""
    known = inspect.signature(function).parameters

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        if unknown := keywords.keys() - known:
            name = min(unknown)
            meant = resolve_name(name, known, "argument")
            raise UnknownNameError(f"Unknown argument {name!r}. Did you mean {meant}?")
        return function(*arguments, **keywords)

    return checked


def applied_to[**P, T, U](source: Callable[P, T]) -> Callable[[Callable[[T], U]], Callable[P, U]]:
    """Turn a function of ``source``'s result into one that takes ``source``'s arguments."""

    def decorate(convert: Callable[[T], U]) -> Callable[P, U]:
        @wraps(convert)
        def function(*arguments: P.args, **keywords: P.kwargs) -> U:
            return convert(source(*arguments, **keywords))

        returns: Any = inspect.signature(convert).return_annotation
        signature = inspect.signature(source).replace(return_annotation=returns)
        vars(function)["__signature__"] = signature
        return function

    return decorate
