"""What cannot be written to a read-only corpus goes to a folder that ends with the process."""

import errno
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from flux.errors import FileInUse
from flux.files import despite_sweeps

log = logging.getLogger(__name__)

_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)
_stand_ins: dict[Path, Path] = {}


def write_somewhere(path: Path, write: Callable[[Path], None]) -> None:
    """Call `write` with `path`, or with a stand-in if that is read-only or Windows holds it."""
    try:
        despite_sweeps(lambda: write(path))
        _stand_ins.pop(path, None)
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise
        if not (_stand_ins or isinstance(error, FileInUse)):
            log.warning(
                "The corpus is read-only, so the index that it lacks is made for this run alone."
            )
        write(stand_in := Path(_scratch().name) / path.name)
        _stand_ins[path] = stand_in


def located(path: Path) -> Path:
    """Where the file really is."""
    return _stand_ins.get(path, path)


def files_in(folder: Path, pattern: str) -> list[Path]:
    """The files that match a pattern, including those that have only a stand-in."""
    elsewhere = (path for path in list(_stand_ins) if path.parent == folder and path.match(pattern))
    return sorted({*folder.glob(pattern), *elsewhere})


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="flux-", ignore_cleanup_errors=True)
