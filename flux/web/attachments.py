"""Downloads: a page's table, chart or file as an attachment."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TextIO
from zipfile import ZIP_DEFLATED, ZipFile

from starlette.responses import Response, StreamingResponse

from flux.tables import in_columns, write_table


def attachment(name: str, media_type: str, write: Callable[[IO[bytes]], object]) -> Response:
    """The file is written whole before any of it is sent, so that a failure gives no half."""
    file = TemporaryFile()  # noqa: SIM115 (it is closed once it is sent)
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    headers = _named(name) | {"Content-Length": str(file.tell())}
    return StreamingResponse(_pieces(file), headers=headers, media_type=media_type)


def csv_attachment(name: str, write: Callable[[TextIO], object]) -> Response:
    def encode(file: IO[bytes]) -> None:
        # The signature is how Excel knows UTF-8.
        stream = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="")
        write(stream)
        stream.detach()

    return attachment(f"{name}.csv", "text/csv", encode)


def table_attachment(
    name: str, header: Sequence[str], rows: Iterable[Mapping[str, Any]], raw_cells: bool = False
) -> Response:
    cells = in_columns(header, rows)
    return csv_attachment(name, lambda stream: write_table(stream, header, cells, raw=raw_cells))


def chart_attachment(name: str, markup: str) -> Response:
    return Response(markup, headers=_named(f"{name}.svg"), media_type="image/svg+xml")


def folder_attachment(name: str, folder: Path) -> Response:
    def pack(file: IO[bytes]) -> None:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for path in sorted(folder.rglob("*")):
                archive.write(path, path.relative_to(folder))

    return attachment(f"{name}.zip", "application/zip", pack)


def _named(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(1 << 20):
            yield piece
