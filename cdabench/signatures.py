"""What all public functions share: real signatures, and help with a misspelt argument."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from cdabench.errors import UnknownNameError
from cdabench.lookup import resolve_name

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Refuse an unknown keyword as bad input, with suggestions."""
    known = inspect.signature(function).parameters

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords.keys() - known:
            meant = resolve_name(name, known, "argument")
            raise UnknownNameError(f"Unknown argument {name!r}. Did you mean {meant}?")
        return function(*arguments, **keywords)

    return checked


def applied_to(source: Callable[P, T]) -> Callable[[Callable[[T], U]], Callable[P, U]]:
    """Turn a function of ``source``'s result into one that takes ``source``'s arguments."""

    def decorate(convert: Callable[[T], U]) -> Callable[P, U]:
        @wraps(convert)
        def function(*arguments: P.args, **keywords: P.kwargs) -> U:
            return convert(source(*arguments, **keywords))

        returns: Any = inspect.signature(convert).return_annotation
        vars(function)["__signature__"] = inspect.signature(source).replace(
            return_annotation=returns
        )
        return function

    return decorate
