"""Every export format, as a download."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from starlette.responses import Response

from flux.corpus.reading import open_snapshot
from flux.errors import UsageError
from flux.export.formats import FORMATS, export_corpus
from flux.options import hint
from flux.web.attachments import attachment
from flux.web.filter_form import filter_choices, selection_of
from flux.web.page_request import PageRequest

_FLAGS = ("split_comments", "dropped", "pseudonymise")


def form(request: PageRequest) -> Response:
    with open_snapshot(request.folder), request.attempt() as found:
        options = [f"--{name.replace('_', '-')}" for name in request.given(_FLAGS)]
        options += selection_of(request).as_arguments()
        name, file = _format(request)
        found["command"] = request.command("export", [], ["--format", name, *options, "-o", file])
    return request.page("export.html", formats=FORMATS, **filter_choices(request), **found)


def download(request: PageRequest) -> Response:
    """One file comes as it is. Several come as a ZIP archive, in which warnings are one more."""
    with request.attempt(), TemporaryDirectory(prefix="flux-") as scratch:
        name, file = _format(request)
        if not export_corpus(
            request.folder,
            name,
            target := Path(scratch, file),
            selection=selection_of(request),
            split_comments=request.flag("split_comments"),
            dropped=request.flag("dropped"),
            pseudonymise=request.flag("pseudonymise"),
        ):
            raise UsageError("No text meets these filters, so there is nothing to export.")
        if request.notes:
            Path(scratch, "messages.txt").write_text("\n".join(request.notes) + "\n", "utf-8")
        written = {path.name for path in Path(scratch).iterdir()} - {f"{file}.export.json"}
        if target.is_file() and written == {file}:
            with target.open("rb") as stream:
                media_type = "application/octet-stream"
                return attachment(file, media_type, lambda to: shutil.copyfileobj(stream, to))
        return attachment(f"{file}.zip", "application/zip", lambda to: _zip(Path(scratch), to))
    return form(request)


def _format(request: PageRequest) -> tuple[str, str]:
    """Its name, and that of its file or folder."""
    if (name := request.get("format", "jsonl")) not in FORMATS:
        raise UsageError(f"There is no format {name!r}.{hint(name, FORMATS)}")
    return name, f"corpus-{name}" if FORMATS[name].folder else f"corpus.{name}"


def _zip(folder: Path, file: IO[bytes]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
