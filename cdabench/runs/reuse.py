"""Finding finished work. A run's usage lies beside its scores, and never leaves the workspace."""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path

from cdabench.files import write_whole
from cdabench.records.schema import Record
from cdabench.records.store import read_records
from cdabench.workers.usage import Usage, outdated, state_of

USAGE = "usage.json"


def keep_usage(usage: Usage, scores: Path) -> None:
    """Write a usage in the folder of a run's scores."""
    write_whole(scores / USAGE, json.dumps(usage).encode())


class Earlier:
    """The records of a folder, by their keys. ``look`` sees each file once."""

    def __init__(self, folder: Path) -> None:
        self.records, self.look, self._folder = read_records(folder), cache(state_of), folder
        self._by_key: dict[str, list[Record]] = defaultdict(list)
        for record in reversed(self.records):
            self._by_key[record.key].append(record)

    def finished(self, key: str) -> tuple[Record | None, str | None]:
        """Return the newest run that did this work, or else why one with its key will not do."""
        reason = None
        for record in (each for each in self._by_key[key] if each.status == "finished"):
            try:
                usage = json.loads((self._folder / record.id / USAGE).read_bytes())
            except (OSError, ValueError):
                usage = {"other what is not noted in this workspace": ""}
            if not (why := outdated(usage, self.look)):
                return record, None
            reason = reason or why
        return None, reason

    def skipped(self, key: str, reason: str) -> Record | None:
        """Return the record of a run that was skipped for this reason."""
        return next(
            (r for r in self._by_key[key] if (r.status, r.error) == ("skipped", reason)), None
        )
