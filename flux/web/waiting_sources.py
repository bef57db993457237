"""What was pasted or uploaded, from the form to the folder in which it waits for a build."""

import io
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from flux.errors import UsageError
from flux.files import atomic_text
from flux.pipeline.uploads import store_folder, store_upload, uploads_folder, waiting_places
from flux.web.page_request import PageRequest
from seeds.failures import SeedError
from seeds.lists import Rejected, read_list

PASTED = "your addresses"
_LONGEST_SHOWN = 2000  # characters of a pasted list


class WaitingSource(NamedTuple):
    place: str  # its folder in `uploads_folder`
    name: str
    text: str  # the beginning of what was pasted


def waiting_sources(folder: Path) -> Iterator[WaitingSource]:
    for place, path in waiting_places(folder):
        text = path.read_text("utf-8-sig")[:_LONGEST_SHOWN] if path.name == PASTED else ""
        yield WaitingSource(place.name, path.name, text)


def store_files(request: PageRequest) -> None:
    """The files of a chosen folder come with their paths in it."""
    uploads, now = uploads_folder(request.folder), time.time_ns()
    for number, upload in enumerate(request.uploads.get("files", ())):
        name = re.sub(r"[^\w.-]", "_", upload.filename or "")[-60:].lstrip(".") or "upload"
        store_upload(uploads / f"{now}-{number}", name, upload.file)
    if saved := request.uploads.get("folder"):
        store_folder(uploads / f"{now}", [(each.filename or "", each.file) for each in saved])


def store_addresses(folder: Path, pasted: str) -> None:
    """They become a list, whose lines can name web addresses but no files."""
    content = f"\ufeff{pasted}\n"  # the signature outranks the encoding of uploads
    try:
        lines = list(read_list(io.BytesIO(content.encode(errors="replace"))))
    except SeedError:
        lines = []
    if all(isinstance(line, Rejected) for line in lines):
        example = f" See {lines[0]}." if lines else ""
        raise UsageError(f"None of these lines is a web address.{example}")
    with atomic_text(uploads_folder(folder) / f"{time.time_ns()}" / PASTED) as text:
        text.write(content)
