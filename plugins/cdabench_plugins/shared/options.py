"""Refusing parameters that would have no effect."""

from cdabench import Model


def refuse_unused(model: Model, cause: str, *parameters: str) -> None:
    """In a validator, refuse any change to ``parameters``, which ``cause`` has switched off."""
    for name in parameters:
        if getattr(model, name) != type(model).model_fields[name].default:
            raise ValueError(f"{name} has no effect with {cause} = {getattr(model, cause)}")
