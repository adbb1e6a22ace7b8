"""``python -m cdabench``."""

from cdabench.cli import main

main(prog_name="cdabench")
