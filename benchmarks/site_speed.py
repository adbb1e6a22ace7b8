"""Time the writing of the official site against an earlier checkout, as ratios of CPU time.

git worktree add ../before 649a937
python benchmarks/site_speed.py ../before
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_PACKAGES = (".", "plugins", "datasets", "leaderboards")


def site(checkout, *options, repeats=3):
    """Return the least CPU time, and the numbers of pages and of figure files."""
    path = os.pathsep.join(str(checkout.resolve() / each) for each in _PACKAGES)
    settings = {"PYTHONPATH": path, "CDABENCH_WORKSPACE": "runs", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "cdabench", "leaderboard", "--format=html", "--output=site"]
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            start = sum(os.times()[2:4])
            subprocess.run([*command, *options], cwd=folder, env=os.environ | settings, check=True)
            times.append(sum(os.times()[2:4]) - start)
            counts = [len(list(Path(folder, "site").glob(x))) for x in ("*.html", "figures/*")]
    return min(times), *counts


def main(before):
    here = Path(__file__).parents[1]
    found = {
        "Before": site(Path(before)),
        "Now": site(here),
        "Now, with --all-figures": site(here, "--all-figures", repeats=1),
    }
    for name, (seconds, pages, figures) in found.items():
        share = seconds / found["Before"][0]
        print(
            f"{name}: {seconds:.1f} s, {pages} pages, {figures} figure files; {share:.2f} of before"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
