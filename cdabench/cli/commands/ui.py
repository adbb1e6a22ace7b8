"""``cdabench ui``."""

from pathlib import Path

import click

from cdabench.cli import options


@click.command("ui")
@click.option("--port", type=click.IntRange(1, 65535), default=5000, show_default=True)
@options.workspace
def command(workspace: Path | None, port: int) -> None:
    """Serve MLflow's interface to the workspace on 127.0.0.1."""
    import signal
    import subprocess

    from cdabench.tracking.ui import HOST, ui_command

    server = ui_command(workspace, port)
    click.echo(f"Open http://{HOST}:{port} in a few seconds. Ctrl-C stops the server.", err=True)
    with subprocess.Popen(server) as process:
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    raise SystemExit(int(process.returncode > 0))
