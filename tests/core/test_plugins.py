"""Loading plugins, and what importing and listing cost."""

import ast
import inspect
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Literal

import pytest

import cdabench
import cdabench_plugins
import faulty
from cdabench.protocols.options import AXES, SplitOptions

PLUGIN = """
import cdabench

class Mine(cdabench.Model):
    name = "{name}"

    def score(self, view, rng):
        return view.links

@cdabench.hookimpl
def register_models():
    return [Mine]
"""


def test_broken_and_clashing_plugins_are_reported_and_the_rest_work(cli, installed):
    installed("a_broken", "import no_such_library")
    installed("a_clash", PLUGIN.format(name="gip-rls"))
    installed("a_misnamed", PLUGIN.format(name="Bad Name"))
    env = installed("sound", PLUGIN.format(name="mine"))
    result = cli("models", "--json", env=env)
    models = {each["name"]: each for each in json.loads(result.stdout)}
    assert {"mine", "mhda"} <= set(models)
    assert models["gip-rls"]["summary"]
    broken, clash, misnamed = sorted(result.stderr.splitlines(), key=lambda s: s[s.index("a_") :])
    assert "no_such_library" in broken
    assert "'gip-rls' of plugin a_clash (package a_clash) is left out" in clash
    assert "'Bad Name'" in misnamed


@pytest.mark.parametrize(
    ("arguments", "banned"),
    [
        (["--help"], {"numpy", "pandas", "pydantic", "torch", "sklearn", "mlflow"}),
        (["models"], {"torch", "sklearn", "mlflow", "dgl"}),
        (["leaderboard"], {"torch", "pandas", "mlflow", "matplotlib", "cdabench_plugins"}),
    ],
)
def test_light_commands_import_no_heavy_library(arguments, banned):
    code = f"import sys, cdabench.cli as c; c.main({arguments}, standalone_mode=False)"
    code += "; print(*sys.modules)"
    loaded = (
        subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1].split()
    )
    assert "click" in loaded
    assert not banned & set(loaded)


def imports(package):
    for path in Path(package.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield node.module or ""
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


def test_our_models_use_the_public_api_and_the_core_imports_no_model():
    used = {name for name in imports(cdabench_plugins) if name.partition(".")[0] == "cdabench"}
    assert {"cdabench"} <= used <= {"cdabench", "cdabench.similarity"}
    assert not [name for name in imports(cdabench) if name.startswith("cdabench_plugins")]


def test_every_public_name_imports():
    assert all(getattr(cdabench, name) is not None for name in cdabench.__all__)


def test_names_ignore_case_and_near_misses_are_only_suggested():
    assert cdabench.get_model("MHDA", Epochs="7").epochs == 7
    with pytest.raises(cdabench.InputError, match="Did you mean mhda"):
        cdabench.get_model("mdha")
    with pytest.raises(cdabench.InputError, match="epochs = -1: Input should be greater"):
        cdabench.get_model("mhda", epochs=-1)


def test_parameters_of_any_type_can_be_given_as_text():
    class Typed(faulty.Votes):
        widths: tuple[int, ...] = ()
        depth: Literal[1, 2] = 1
        limit: int | None = 3
        label: str = ""

    model = cdabench.get_model(Typed, widths="[4,2]", depth="2", limit="null", label="12")
    assert (model.widths, model.depth, model.limit, model.label) == ((4, 2), 2, None, "12")


@pytest.mark.parametrize(
    "declared",
    [
        {"published": {"auc": "high"}},
        {"published": (cdabench.Published({"auc": "high"}, "", ""),)},
        {"inputs": "semantics"},
        {"search_space": {"powr": [1, 2]}},
        {"quick": {"epochs": 1}},
        {"version": "1.0"},
    ],
    ids=str,
)
def test_a_malformed_declaration_is_named_by_run_and_by_check(declared):
    model = type("Mine", (faulty.Votes,), declared)
    for call in (cdabench.check, lambda model: cdabench.run(model, "demo")):
        with pytest.raises(cdabench.InputError, match=f"votes declares {next(iter(declared))} ="):
            call(model)


def test_public_functions_have_real_signatures():
    functions = [f for name in cdabench.__all__ if inspect.isfunction(f := getattr(cdabench, name))]
    open_ended = {
        name
        for function in functions
        for name, each in inspect.signature(function).parameters.items()
        if each.kind == each.VAR_KEYWORD
    }
    assert open_ended == {"params", "read_options"}  # Each is checked by name where it is used.
    for function in (cdabench.run, cdabench.tune, cdabench.write_splits, cdabench.split):
        parameters = inspect.signature(function).parameters
        assert parameters.keys() >= SplitOptions.model_fields.keys()
        for name in ("seed", "cutoff", *AXES):
            assert parameters[name].default == SplitOptions.model_fields[name].default
    with pytest.raises(cdabench.InputError, match="Did you mean seed"):
        cdabench.run("rwr", "demo", sed=1)


def test_a_class_name_has_one_meaning():
    trees = (ast.parse(path.read_bytes()) for path in Path(cdabench.__file__).parent.rglob("*.py"))
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_published_figures_may_be_a_plain_dictionary():
    class Mine(faulty.Votes):
        published = {"auc": 0.976}

    (record,) = cdabench.run_records(Mine, "demo", folds=2, controls=False)
    assert record.model.published == {"auc": 0.976}
