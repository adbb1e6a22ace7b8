"""Choices that several models make alike."""

from cdabench import Kind, Model, TrainingView


def refuse_unused(model: Model, cause: str, *parameters: str) -> None:
    """In a validator, refuse any change to ``parameters``, which ``cause`` has switched off."""
    for name in parameters:
        if getattr(model, name) != type(model).model_fields[name].default:
            raise ValueError(f"{name} has no effect with {cause} = {getattr(model, cause)}")


def richest_kind(view: TrainingView) -> Kind:
    """The integrated similarity where the view has semantics, and else GIP."""
    return "gip" if view.side.semantics is None else "integrated"
