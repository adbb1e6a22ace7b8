"""What all commands share: their names, their help, and the options of a run."""

import subprocess
import sys

import click
import pytest

from cdabench.cli import main

ON_DEMO = ["--model", "rwr", "--dataset", "demo"]


def test_no_commands_help_imports_a_heavy_library():
    code = (
        "import sys; from cdabench.cli import main\n"
        "for name in main.commands: main([name, '--help'], standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.count("Usage:") == len(main.commands)
    loaded = set(printed.splitlines()[-1].split())
    assert not loaded & {"numpy", "pandas", "pydantic", "rich", "torch", "sklearn", "mlflow"}


def test_a_misspelled_command_gets_a_suggestion(cli):
    assert "Did you mean leaderboard?" in cli("leaderbord", code=2).stderr


@pytest.mark.parametrize(
    "command", [["run", *ON_DEMO], ["tune", *ON_DEMO], ["audit", *ON_DEMO], ["suite", "quick"]]
)
def test_reuse_reaches_the_library_which_refuses_it_with_rerun(command, cli):
    result = cli(*command, "--reuse", "--rerun", code=2)
    assert "--reuse cannot be combined with --rerun" in result.stderr


def test_no_option_drops_a_value_when_it_is_repeated():
    def commands(group, path=()):
        for name, command in group.commands.items():
            if isinstance(command, click.Group):
                yield from commands(command, (*path, name))
            else:
                yield (*path, name), command

    tried = 0
    for path, command in commands(main):
        for option in command.params:
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                first, last = option.opts[0], option.opts[-1]
                with pytest.raises(click.UsageError, match=f"{first} takes one value"):
                    main([*path, first, "1", f"{last}=2"], standalone_mode=False)
                tried += 1
    assert tried > 100
