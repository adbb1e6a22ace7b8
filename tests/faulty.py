"""Models that break the contract on purpose, and a few that help tests to look inside a run."""

import os
import signal
import time
from pathlib import Path

import numpy as np

from cdabench import Model, Range


class Votes(Model):
    """A sound model that needs NumPy alone."""

    name = "votes"
    power: float = 1.0

    def score(self, view, rng):
        return (view.links @ view.links.T) ** self.power @ view.links


class Raises(Model):
    name = "raises"

    def score(self, view, rng):
        raise ZeroDivisionError("no luck")


class Exits(Model):
    name = "exits"

    def score(self, view, rng):
        raise SystemExit(0)


class ReturnsNan(Model):
    name = "returns-nan"

    def score(self, view, rng):
        return np.full(view.shape, np.nan)


class Transposed(Model):
    name = "transposed"

    def score(self, view, rng):
        return view.links.T


class Crashes(Model):
    name = "crashes"

    def score(self, view, rng):
        os.kill(os.getpid(), signal.SIGKILL)


class Hangs(Model):
    name = "hangs"

    def score(self, view, rng):
        time.sleep(600)


class Huge(Votes):
    name = "huge"

    def memory(self, size):
        return 10**15


class BadEstimate(Votes):
    name = "bad-estimate"

    def memory(self, size):
        return size.rows


class Private(Votes):
    name = "private"
    tags: frozenset[str] = frozenset()
    _sign: int = 1

    def score(self, view, rng):
        return self._sign * super().score(view, rng)


class Chatty(Votes):
    name = "chatty"

    def score(self, view, rng):
        print("epoch 1")
        return super().score(view, rng)


class DividesByDegree(Model):
    name = "divides-by-degree"

    def score(self, view, rng):
        with np.errstate(all="ignore"):
            return view.links / view.diseases.degree


class Unseeded(Model):
    name = "unseeded"

    def score(self, view, rng):
        return np.random.default_rng().random(view.shape)


FIRST_LINKS = {}


class Caches(Model):
    name = "caches"

    def score(self, view, rng):
        return FIRST_LINKS.setdefault(view.shape, view.links)


class Overwrites(Model):
    name = "overwrites"

    def score(self, view, rng):
        view.links.setflags(write=True)
        view.links[0] = 0.5
        return view.links


class NeedsValidation(Model):
    name = "needs-validation"

    def score(self, view, rng):
        return view.links + view.validation_pairs[0, 0]


class Counted(Votes):
    """Notes each fit in ``log``, and waits while the log has ``hold`` lines and no go-ahead."""

    name = "counted"
    log: str = ""
    hold: int = 0

    def score(self, view, rng):
        log = Path(self.log)
        with log.open("a") as file:
            file.write(f"{os.getpid()}\n")
        deadline = time.time() + 120
        while 0 < self.hold <= len(log.read_text().split()) and time.time() < deadline:
            if log.with_suffix(".go").exists():
                break
            time.sleep(0.05)
        return super().score(view, rng)


class Backwards(Votes):
    """Its default ranks the wrong way round, so tuning has something to find."""

    name = "backwards"
    search_space = {"sign": Range(-1.0, 4.0), "power": [1.0, 2.0]}
    sign: float = -1.0

    def score(self, view, rng):
        return self.sign * super().score(view, rng)


class Witness(Model):
    """Scores a pair by its two names, once it has seen that the view is as promised."""

    name = "witness"
    inputs = ("names",)

    def score(self, view, rng):
        assert (len(view.positives), len(view.validation_pairs)) == (720, 0)
        assert view.side.available == ("names",)
        rows, columns = ([int(x[-5:]) for x in names] for names in vars(view.names).values())
        assert rows != sorted(rows)
        return np.add.outer(100.0 * np.array(rows), columns)
