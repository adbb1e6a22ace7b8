"""Fixtures for the tests of reports."""

import os
import shutil
import subprocess

import pytest

from cdabench.records.record_files import write_record


@pytest.fixture
def save(workspace):
    """Store records in the workspace."""

    def save(*records):
        for record in records:
            write_record(record, workspace / "records")

    return save


@pytest.fixture
def latex(tmp_path):
    """Run a LaTeX command in the temporary folder. Only outside CI may LaTeX be absent."""
    if not (shutil.which("pdflatex") and shutil.which("latexmk")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex or latexmk is not on PATH")

    def run(*command):
        result = subprocess.run(
            command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        assert result.returncode == 0, result.stdout.decode("latin-1")

    return run
