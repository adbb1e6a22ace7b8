"""The command line. Each module in ``commands`` parses, calls one public function and prints."""

import gc
import importlib
import io
import logging
import pkgutil
import sys
from typing import Any

import click

from cdabench import __version__
from cdabench.cli import commands
from cdabench.errors import CdabenchError
from cdabench.validation import resolve_name


class _Notes(logging.Handler):
    """Sends the library's notes and warnings to stderr, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " * (record.levelno >= logging.WARNING and not hasattr(record, "note"))
        print(prefix + record.getMessage(), file=sys.stderr)


class _Commands(click.Group):
    """Finds each command in the module of its name, and turns our errors into exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [each.name.replace("_", "-") for each in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        name = resolve_name(cmd_name, self.list_commands(ctx), "command")
        module = importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}")
        command: click.Command = module.command
        return command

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


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cdabench")
def main() -> None:
    """Benchmark predictors of circRNA-disease associations, without leaks."""
    gc.set_threshold(50_000)  # At the default, collecting takes a fifth of a short command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write a redirected result in a code page that lacks most names' letters.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    logger = logging.getLogger("cdabench")
    logger.handlers = [_Notes()]
    logger.setLevel(logging.INFO)
