"""The trials of one search, kept by Optuna in SQLite, and the choice of the next."""

import fcntl
import hashlib
import json
import os
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import Error, require_extra
from .space import Knob, Setting, Space

FORMAT_VERSION = 1

_FIRST_MODELLED = 8
_MODELLED_EVERY = 3
_CLEARLY = 1.05
"""A time this many times another is not noise."""
_MOST_REPEATS = 40
"""So many proposals in a row that were all tried before mean that the space is used up."""


class Fate(StrEnum):
    SCORED = "scored"
    UNCHANGED = "changed nothing"
    REFUSED = "refused"
    FAILED = "failed"
    WRONG = "wrong values"


@dataclass(frozen=True)
class Trial:
    setting: Setting
    fate: Fate
    score: float | None = None
    """Its time over the starting schedule's."""
    digest: str = ""
    """Of its script."""
    reason: str = ""


def default_database() -> Path:
    return user_cache_path("tt-transforms") / "tuning.sqlite3"


class Trials:
    """Mostly a climb from the best setting, one knob at a time, as a schedule's defaults are a good start.

    Every third step, and once no single change is left, Optuna's TPE model picks a whole group's knobs.
    """

    def __init__(self, space: Space, database: Path, key: Mapping[str, str]) -> None:
        self._optuna = optuna = require_extra("optuna", "tune")
        self._space, self._database = space, database
        self._distributions = {
            name: optuna.distributions.CategoricalDistribution(list(knob.values))
            for name, knob in space.knobs.items()
        }
        facts = {**key, "knobs": json.dumps({name: list(knob.values) for name, knob in space.knobs.items()})}
        name = f"v{FORMAT_VERSION}-{hashlib.sha256(json.dumps(facts).encode()).hexdigest()}"
        with self._storing(), _alone_in(database.parent):
            url = require_extra("sqlalchemy", "tune").URL.create("sqlite", database=str(database))
            self._storage = optuna.storages.RDBStorage(url.render_as_string())
            self._stored = optuna.create_study(storage=self._storage, study_name=name, load_if_exists=True)
            for fact, value in {"format_version": FORMAT_VERSION, **facts}.items():
                self._stored.set_user_attr(fact, value)
            earlier = self._stored.get_trials()
        self.done = [
            Trial(each.params, Fate(facts["fate"]), each.value, facts["digest"], facts["reason"])
            for each in earlier
            for facts in [each.user_attrs]
        ]
        self._random = random.Random(len(self.done))
        # The model works on a copy in memory, so that a proposal that is never tried leaves no trace.
        with self._storing():
            self._model = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=len(self.done)))
        self._model.add_trials(earlier)
        self._proposed = {_frozen(each.setting) for each in self.done} | {_frozen(space.start)}

    def close(self) -> None:
        self._storage.engine.dispose()

    def ranked(self) -> list[Trial]:
        """The best first. A later trial of a setting, such as a finalist's, overrules an earlier one."""
        latest = {_frozen(each.setting): each for each in self.done}.values()
        return sorted((each for each in latest if each.score is not None), key=lambda each: each.score or 0)

    def record(self, trial: Trial) -> None:
        states = self._optuna.trial.TrialState
        finished = self._optuna.trial.create_trial(
            state=states.PRUNED if trial.score is None else states.COMPLETE,
            value=trial.score,
            params=dict(trial.setting),
            distributions=self._distributions,
            user_attrs={"fate": trial.fate.value, "digest": trial.digest, "reason": trial.reason},
        )
        with self._storing():
            self._stored.add_trial(finished)
        self._model.add_trial(finished)
        self._proposed.add(_frozen(trial.setting))
        self.done.append(trial)

    def propose(self) -> Setting | None:
        """A setting that was not proposed before, or None if there seems to be none."""
        best = next((each.setting for each in self.ranked()), self._space.start)
        count = len(self._proposed)
        steps = [] if count >= _FIRST_MODELLED and count % _MODELLED_EVERY == 0 else [self._step]
        for way in [*steps, *[self._modelled] * _MOST_REPEATS, self._step, *[self._any] * _MOST_REPEATS]:
            if (setting := way(best)) and _frozen(setting) not in self._proposed:
                self._proposed.add(_frozen(setting))
                return setting
        return None

    def _step(self, best: Setting) -> Setting | None:
        """One knob changed, in a group drawn by its weight.

        An untried change of structure goes first. A size goes first the way that last paid, and last past a
        value that was clearly worse. Among equals, the value that has had the fewest trials goes first.
        """
        steps = [
            (knob, text)
            for knob in self._space.knobs.values()
            for text in knob.values
            if _frozen({**best, knob.name: text}) not in self._proposed
        ]
        if not steps:
            return None
        group = self._draw({knob.group for knob, _ in steps})
        uses = Counter(pair for setting in self._proposed for pair in setting)

        def explored(step: tuple[Knob, str]) -> tuple[int, int, int, float]:
            knob, text = step
            return (
                -(
                    self._promise(knob, best[knob.name], text)
                    or (knob.is_structure and not uses[knob.name, text])
                ),
                uses[knob.name, text],
                sum(uses[knob.name, each] > 0 for each in knob.values),
                self._random.random(),
            )

        knob, text = min((step for step in steps if step[0].group == group), key=explored)
        return {**best, knob.name: text}

    def _promise(self, knob: Knob, now: str, then: str) -> int:
        """1 if changing the size this way has paid, -1 if a smaller change this way has cost, or else 0."""
        here, there = knob.values[now], knob.values[then]
        if not (type(here) is int and type(there) is int):
            return 0
        scores = {_frozen(each.setting): each.score for each in self.done if each.score}
        promise = 0
        for trial in (each for each in self.done if each.score and each.setting[knob.name] == now):
            for text, size in knob.values.items():
                other = scores.get(_frozen({**trial.setting, knob.name: text}), 0)
                if type(size) is int and other > _CLEARLY * (trial.score or 0):
                    if here < size < there or there < size < here:
                        return -1
                    promise |= (size < here < there or there < here < size) and 0.5 <= there / (
                        here or 1
                    ) <= 4
        return promise

    def _modelled(self, best: Setting) -> Setting:
        group = self._draw({knob.group for knob in self._space.knobs.values()})
        free = {
            name: each for name, each in self._distributions.items() if self._space.knobs[name].group == group
        }
        asked = self._model.ask(free)
        self._model.tell(asked, state=self._optuna.trial.TrialState.FAIL)
        return {**best, **asked.params}

    def _any(self, best: Setting) -> Setting:
        """For when the model only repeats itself."""
        group = self._draw({knob.group for knob in self._space.knobs.values()})
        knobs = (knob for knob in self._space.knobs.values() if knob.group == group)
        return {**best, **{knob.name: self._random.choice(list(knob.values)) for knob in knobs}}

    def _draw(self, groups: set[int]) -> int:
        return self._random.choices(sorted(groups), [self._space.weights[each] for each in sorted(groups)])[0]

    @contextmanager
    def _storing(self) -> Iterator[None]:
        """Keep Optuna's chatter off the terminal, and put the database's failures in words."""
        logging, errors = self._optuna.logging, require_extra("sqlalchemy.exc", "tune")
        verbosity = logging.get_verbosity()
        logging.set_verbosity(logging.ERROR)
        try:
            yield
        except (
            OSError,
            RuntimeError,
            errors.SQLAlchemyError,
            self._optuna.exceptions.OptunaError,
        ) as problem:
            cause = getattr(problem, "orig", problem)
            raise Error(f"cannot keep the trials in {self._database}: {cause}") from None
        finally:
            logging.set_verbosity(verbosity)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Optuna makes a new database's tables in several steps, which two tuners must not take together."""
    folder.mkdir(parents=True, exist_ok=True)
    # The folder is locked, since closing any handle of the file would drop SQLite's own locks on it.
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # not every file system has locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _frozen(setting: Setting) -> frozenset[tuple[str, str]]:
    return frozenset(setting.items())
