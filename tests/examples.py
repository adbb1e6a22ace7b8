"""The fenced examples of a page."""

import re
import shlex
import subprocess
import sys


def blocks(page):
    """Yield the language, the mark after it, and the code of each fenced block."""
    text = page.read_text(encoding="utf-8")
    yield from re.findall(r"^```(\w*) ?(.*)\n((?:.*\n)*?)```$", text, re.MULTILINE)


def commands(code):
    for line in code.replace("\\\n", " ").splitlines():
        for part in line.split("&&"):
            if part.strip().startswith("cdabench "):
                yield shlex.split(part, comments=True)[1:]


def run_examples(page, cli, folder):
    """Write the blocks that are marked as files, and run those that are marked as tested."""
    for language, mark, code in blocks(page):
        if mark.startswith("file="):
            (folder / mark[5:]).write_text(code)
        elif mark == "tested" and language == "python":
            subprocess.check_call([sys.executable, "-c", code], cwd=folder)
        elif mark == "tested":
            assert all(cli(*words).stdout for words in commands(code))
