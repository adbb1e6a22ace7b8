"""Writing a new plugin package."""

from importlib.resources import files
from pathlib import Path
from string import Template

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.models.registry import NAME_PATTERN, registered_models


def new_plugin(name: str, folder: PathLike = ".") -> Path:
    """Write ``folder/name``: a package with a model, its test, a paper's suite and a submission."""
    model = name.lower().replace("_", "-")
    if not NAME_PATTERN.fullmatch(model):
        raise InputError(
            f"A name starts with a letter and has letters, digits and hyphens: {name!r}."
        )
    if model in registered_models():
        raise InputError(f"A model called {model} is installed already. Choose another name.")
    root = Path(folder, name)
    if root.exists():
        raise InputError(f"{root} exists already. Choose another name, or move it away.")
    module = "cdabench_model_" + model.replace("-", "_")
    values = {"name": model, "module": module, "cls": model.title().replace("-", "") + "Predictor"}
    root.mkdir(parents=True)
    targets = {"pyproject": "pyproject.toml", "model": f"{module}.py", "test": f"test_{module}.py"}
    targets |= {"paper": "paper.toml", "submission": "submission.toml"}
    for source, target in targets.items():
        text = (files("cdabench.testing") / "templates" / f"{source}.txt").read_text("utf-8")
        (root / target).write_text(Template(text).substitute(values), encoding="utf-8")
    return root
