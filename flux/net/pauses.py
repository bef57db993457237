"""Pauses of a whole platform or service, which all processes of a run keep together.

This is a circuit breaker. A refusal stops all requests to the platform. When the pause is over, a
single trial request is sent: if it is served the pause ends, and if not, the pause doubles.
"""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from flux.errors import FluxError
from flux.files import atomic_text

if TYPE_CHECKING:  # a build from archives looks at the pauses, and needs no HTTP client
    from flux.net.refusals import Refusal

log = logging.getLogger(__name__)

FIRST_PAUSE = 3.0  # seconds; it doubles with each trial that is refused
LONGEST_PAUSE = 900.0  # unless the server asks for more
POLL = 0.1  # seconds for which a process trusts what it has read of the others' pauses
_LONGEST_TRIAL = 180.0  # seconds after which the process that sent a trial counts as dead
_MAX_STRIKES = 6  # after which a refusal counts as the answer to that one request


class Paused(FluxError):
    """A platform or service has refused for longer than this run waits."""


class RefusedAlone(FluxError):
    """One file was refused so often that its server may mean only that file."""


@dataclass(slots=True)
class _Pause:
    """One platform's or service's pause. Times are on the wall clock, which machines share."""

    cause: str
    since: float
    until: float = 0.0
    length: float = 0.0  # of the latest wait, in seconds
    trial_ends: float = 0.0  # in the future while a trial request is under way
    given_up: bool = False

    def is_trial_due(self, extra_wait: float) -> bool:
        return not self.given_up and time.time() >= max(self.until + extra_wait, self.trial_ends)


class Pauses:
    """The pauses in force, by the name of the platform or service.

    Processes share them through the file at `path`. A platform is given up for this run when its
    next trial would come more than `max_pause` seconds after its first refusal.
    """

    def __init__(self, path: Path | None, max_pause: float) -> None:
        self._path = path
        self._max_pause = max_pause
        self._pauses: dict[str, _Pause] = {}
        self._read_at = float("-inf")

    def __getstate__(self) -> dict[str, object]:
        """Make a worker read the file anew: this machine's monotonic clock means nothing there."""
        return self.__dict__ | {"_read_at": float("-inf")}

    def is_paused(self, name: str) -> bool:
        """Whether `name` is paused. Raises `Paused` once this run has given it up."""
        if time.monotonic() - self._read_at > POLL:
            self._read()
        pause = self._pauses.get(name)
        if pause and pause.given_up:
            raise Paused(_describe(name, pause))
        return pause is not None

    def claim_trial(self, name: str, extra_wait: float) -> bool:
        """Whether the caller may now send the one request that shows if the pause is over.

        A caller with an `extra_wait`, in seconds, lets other callers claim the trial first.
        """
        if not self._pauses[name].is_trial_due(extra_wait):  # which spares most calls the lock
            return False
        with self._changing():
            pause = self._pauses.get(name)
            if pause and pause.is_trial_due(extra_wait):
                pause.trial_ends = time.time() + _LONGEST_TRIAL
                return True
        return False

    def end_trial(self, name: str, *, served: bool) -> None:
        """End the pause if the trial was served. Otherwise let another request try."""
        with self._changing():
            if name not in self._pauses:
                return
            if served:
                del self._pauses[name]
                log.info("%s answers again.", name)
            else:
                self._pauses[name].trial_ends = 0.0

    def note_refusal(self, name: str, refusal: "Refusal", *, of_trial: bool) -> None:
        """Begin a pause, or double it if a trial was refused.

        Requests that were already under way when the pause began do not double it.
        """
        with self._changing():
            now = time.time()
            starts_wait = of_trial or name not in self._pauses
            pause = self._pauses.setdefault(name, _Pause(refusal.cause, now))
            demanded_until = max(pause.until, now + refusal.wait)
            pause.until = demanded_until
            if starts_wait:
                doubled = min(2 * pause.length, LONGEST_PAUSE)
                pause.length = max(doubled, FIRST_PAUSE, refusal.wait)
                pause.until = max(demanded_until, now + pause.length)
                pause.trial_ends = 0.0
            if pause.until - pause.since > self._max_pause:
                pause.given_up = True
                pause.until = demanded_until  # a later run owes only the server's own demand
            elif starts_wait:
                log.warning("%s; trying again in %.0f s.", _describe(name, pause), pause.length)

    def begin_run(self) -> None:
        """Give each pause of an earlier run a new trial, after the wait that was demanded."""
        self._read()
        if not self._pauses:
            return
        with self._changing():
            now = time.time()
            for name, old in self._pauses.items():
                too_long = old.until - now > self._max_pause
                self._pauses[name] = _Pause(old.cause, now, old.until, given_up=too_long)

    def given_up(self) -> list[str]:
        """A clause for each platform or service that this run no longer asks."""
        self._read()
        return [_describe(name, pause) for name, pause in self._pauses.items() if pause.given_up]

    def _read(self) -> None:
        self._read_at = time.monotonic()
        if self._path:
            # Shared storage may fail a read while another machine replaces the file.
            with suppress(OSError, ValueError, TypeError):
                stored = json.loads(self._path.read_bytes())
                self._pauses = {name: _Pause(**values) for name, values in stored.items()}

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Read the pauses, let the block change them, and write them, all under one lock."""
        if self._path is None:
            yield
            return
        with FileLock(self._path.with_suffix(".lock")):
            self._read()
            yield
            with atomic_text(self._path) as stream:
                json.dump({name: asdict(pause) for name, pause in self._pauses.items()}, stream)


def _describe(name: str, pause: _Pause) -> str:
    clause = f"{name} refuses requests ({pause.cause})"
    seconds_left = pause.until - time.time()
    if pause.given_up and seconds_left >= 1:
        return f"{clause} and wants {seconds_left:.0f} s of silence"
    return clause


class PauseWaiter:
    """Tells one request when it may be sent. As a context manager, it spans one attempt.

    A request that is refused again and again may be the only one that is. So each refusal gives it
    strikes: with them it leaves the trial to other requests, and after too many the refusal counts
    as its own answer.
    """

    def __init__(self, pauses: Pauses) -> None:
        self._pauses = pauses
        self.poll = POLL
        self._strikes = 0
        self._trial_of: str | None = None  # the name of the pause whose trial this request is

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._end_trial(served=False)

    def may_send(self, name: str) -> bool:
        """Whether the request may be sent now. If not, ask again in `poll` seconds."""
        if self._trial_of or not self._pauses.is_paused(name):
            return True
        # Within two polls, every request with a strike less has had its chance.
        extra_wait = 2 * POLL * self._strikes
        if not self._pauses.claim_trial(name, extra_wait):
            return False
        self._trial_of = name
        return True

    def note_served(self) -> None:
        self._strikes = 0
        self._end_trial(served=True)

    def note_refused(self, name: str, refusal: "Refusal") -> bool:
        """Count a refusal, and return whether the request is to be sent again after the pause."""
        is_trial = self._trial_of is not None
        # To be refused while others are served says more about a request than a failed trial.
        self._strikes += 1 if is_trial else 2
        send_again = self._strikes < _MAX_STRIKES
        if send_again or refusal.wait:
            self._pauses.note_refusal(name, refusal, of_trial=is_trial)
            self._trial_of = None
        return send_again

    def _end_trial(self, *, served: bool) -> None:
        if self._trial_of:
            self._pauses.end_trial(self._trial_of, served=served)
            self._trial_of = None
