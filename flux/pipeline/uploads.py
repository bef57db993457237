"""Sources from the browser, which wait until a build has taken them in.

Lists and web archives wait in the corpus's folder. An export holds drafts and e-mail addresses, so
it waits in a private temporary folder, and the corpus only has that folder's name.
"""

import logging
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from typing import IO

from flux.errors import UsageError
from flux.files import atomic_text, atomic_write, delete_file
from flux.inputs.wxr import is_export
from flux.store.folder import SERVE
from flux.warc.reader import is_archive

log = logging.getLogger(__name__)

_POINTER = ".elsewhere"  # a file that names the temporary folder; no upload's name has a dot first
_PREFIX = "flux-upload-"


def uploads_folder(corpus: Path) -> Path:
    return corpus / SERVE / "uploads"


def store_upload(place: Path, name: str, content: IO[bytes]) -> None:
    """Keep one upload. `place` is a folder of its own in `uploads_folder`."""
    outside = Path(mkdtemp(prefix=_PREFIX))
    is_kept_outside = False
    try:
        with (outside / name).open("wb") as file:
            shutil.copyfileobj(content, file)
        if is_export(outside / name):
            with atomic_text(place / _POINTER) as pointer:
                pointer.write(outside.name)
            is_kept_outside = True
        else:
            with (outside / name).open("rb") as file, atomic_write(place / name) as inside:
                shutil.copyfileobj(file, inside)
    finally:
        if not is_kept_outside:
            shutil.rmtree(outside)


def store_folder(place: Path, files: Iterable[tuple[str, IO[bytes]]]) -> None:
    """Keep an uploaded folder, each of whose files comes with its path. It may hold exports."""
    outside = Path(mkdtemp(prefix=_PREFIX)).resolve()
    with atomic_text(place / _POINTER) as pointer:
        pointer.write(outside.name)
    try:
        for name, content in files:
            path = (outside / name).resolve()
            if outside not in path.parent.parents:
                raise UsageError(f"{name} does not lie within the chosen folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
    except BaseException:
        shutil.rmtree(outside)
        shutil.rmtree(place)
        raise


def waiting_places(corpus: Path) -> Iterator[tuple[Path, Path]]:
    """Each upload's place, and its file or folder, in the order in which they came."""
    for path in sorted(uploads_folder(corpus).glob("*/*")):
        found = _files_behind(path) if path.name == _POINTER else [path]
        if not found:
            log.warning("An upload has vanished from the temporary folder. Upload it again.")
        yield from ((path.parent, each) for each in found)


def waiting_uploads(corpus: Path) -> list[Path]:
    return [path for _, path in waiting_places(corpus)]


def review_file(corpus: Path) -> Path:
    """The browser's review of pseudonyms, which quotes the texts."""
    return corpus / SERVE / "replacements.json"


def without_upload_folders(message: str, corpus: Path) -> str:
    """`message` with each upload called by its name alone."""
    inside = re.escape(str(uploads_folder(corpus))) + r".[\d-]+."
    outside = re.escape(str(Path(gettempdir(), _PREFIX))) + r"\w+."
    return re.sub(f"{inside}|{outside}", "", message)


def discard_uploads(corpus: Path, places: Collection[str] | None = None) -> None:
    """Those in the places of these names, or all."""
    for place in list(uploads_folder(corpus).glob("*")):
        if places is None or place.name in places:
            if (place / _POINTER).exists():
                _discard(place / _POINTER)
            shutil.rmtree(place, ignore_errors=True)


def discard_uploaded_texts(corpus: Path) -> None:
    """Delete the waiting archives and exports and the review, which may hold a removed text."""
    delete_file(review_file(corpus))
    for path in uploads_folder(corpus).glob("*/*"):
        if path.name == _POINTER or is_archive(path) or is_export(path):
            name = (
                next(iter(_files_behind(path)), path).name if path.name == _POINTER else path.name
            )
            log.warning("%s was waiting for a build, and is deleted. Upload it again.", name)
            _discard(path)


def move_exports_out(corpus: Path) -> None:
    """Move the exports that an earlier version has left in the corpus's folder."""
    for path in filter(is_export, list(uploads_folder(corpus).glob("*/*"))):
        with path.open("rb") as content:
            store_upload(path.parent, path.name, content)
        delete_file(path)


def _discard(path: Path) -> None:
    if path.name == _POINTER:
        for file in _files_behind(path):
            shutil.rmtree(file.parent, ignore_errors=True)
    delete_file(path)


def _files_behind(pointer: Path) -> list[Path]:
    name = pointer.read_text(encoding="utf-8", errors="replace")
    is_own = re.fullmatch(rf"{_PREFIX}\w+", name)  # a corpus from elsewhere must name no other path
    return list(Path(gettempdir(), name).glob("*")) if is_own else []
