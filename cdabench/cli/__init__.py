"""The command line. Each command parses its options, calls one public function and prints.

The commands import the library only when they run, so that ``--help`` is quick.
"""

import gc
import io
import logging
import sys
from typing import Any

import click

from cdabench import __version__
from cdabench.cli import datasets, models, results, running, studies, submitting
from cdabench.errors import CdabenchError
from cdabench.validation import resolve_name


class _Notes(logging.Handler):
    """Sends the library's notes and warnings to stderr, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if record.levelno >= logging.WARNING and not hasattr(record, "note"):
            text = f"Warning: {text}"
        print(text, file=sys.stderr)


def _refuse_repeats(command: click.Command, words: list[str]) -> None:
    """click would keep only the last value of an option that is given twice."""
    context = click.Context(command, resilient_parsing=True)
    _, rest, given = command.make_parser(context).parse_args(list(words))
    for option in given:
        takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
        if takes_one and given.count(option) > 1:
            raise click.UsageError(f"{option.opts[0]} takes one value, but is given again.")
    if isinstance(command, click.Group) and rest:
        inner = command.get_command(context, rest[0])
        if inner:
            _refuse_repeats(inner, rest[1:])


class _Commands(click.Group):
    """Suggests a name for a misspelled command, and turns our errors into exit codes."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return self.commands[resolve_name(cmd_name, self.list_commands(ctx), "command")]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        _refuse_repeats(self, args)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CdabenchError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(
    cls=_Commands,
    commands=[
        *(running.run, running.tune, running.suite, running.audit, running.verify),
        *(results.leaderboard, results.compare, results.diagnose, results.sync, results.ui),
        *(datasets.datasets, datasets.protocols, datasets.splits, datasets.evaluate),
        *(models.models, models.check, models.new_plugin),
        *(studies.predict, studies.review),
        *(submitting.submit, submitting.accept),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="cdabench")
def main() -> None:
    """Benchmark predictors of circRNA-disease associations, without leaks."""
    gc.set_threshold(50_000)  # By default, garbage collection takes a fifth of a short command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output would use a code page that lacks many letters.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    logger = logging.getLogger("cdabench")
    logger.handlers = [_Notes()]
    logger.setLevel(logging.INFO)
