"""Time the writing of the official site against an earlier checkout, as ratios of CPU time.

git worktree add ../before 649a937
python benchmarks/site_speed.py ../before
"""

import sys
import tempfile
from pathlib import Path

from timing import least_cost


def site(checkout, *options, repeats=3):
    """Return the least CPU time, and the numbers of pages and of figure files."""
    command = ["-m", "cdabench", "leaderboard", "--format=html", "--output=site", *options]
    with tempfile.TemporaryDirectory() as folder:
        cost = least_cost(*command, repeats=repeats, folder=folder, checkout=checkout)
        return cost.cpu, *(len(list(Path(folder, "site").glob(x))) for x in ("*.html", "figures/*"))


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
