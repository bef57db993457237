"""How many crawl tasks of a round still run. Those that do take over the others' budgets."""

import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class RunningTasks:
    """A task that has sent its last request leaves an empty file in `folder`.

    Whoever sees that late, as on shared storage, only keeps the smaller share for longer.
    """

    folder: Path  # of this round alone
    tasks: int
    at_once: int

    def count(self) -> int:
        """How many can be sending requests, now or later."""
        ended = len(list(self.folder.glob("*")))
        return max(1, min(self.at_once, self.tasks - ended))

    def note_start(self, task: int) -> None:
        """A task runs again if its worker dies."""
        (self.folder / str(task)).unlink(missing_ok=True)

    def note_end(self, task: int) -> None:
        if self.at_once > 1:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / str(task)).touch()

    def forget_rounds(self) -> None:
        """Also those of killed runs."""
        shutil.rmtree(self.folder.parent, ignore_errors=True)
