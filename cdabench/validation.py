"""Putting pydantic's findings into words."""

from pydantic import ValidationError


def explain(error: ValidationError) -> str:
    """Put all findings on one line, with the values that were given."""
    parts = []
    for each in error.errors():
        place, message = ".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ")
        if place and each["type"] != "missing":
            place += f" = {each['input']!r:.60}"
        parts.append(f"{place}: {message}" if place else message)
    return "; ".join(parts)
