"""Progress bars on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from flux.progress import Progress, silent


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage, if a person is watching and did not ask for quiet."""
    if not (sys.stderr.isatty() and logging.getLogger("flux").isEnabledFor(logging.INFO)):
        yield silent
        return

    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bars:
        stages: dict[str, progress.TaskID] = {}

        def show(stage: str, done: int, total: int | None, /) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, total=total)
            bars.update(stages[stage], completed=done, total=total)

        yield show
