"""The report's figures, and the table of blogs. Both are read from `report/`, once."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from flux.corpus.decisions import in_force, read_decisions
from flux.corpus.reading import open_snapshot, outputs_folder
from flux.report.render import without_gaps
from flux.report.report_files import write_report
from flux.store.folder import CorpusFolder
from flux.web.addresses import readable_address
from flux.web.attachments import attachment, chart_attachment, table_attachment
from flux.web.blog_troubles import page_troubles
from flux.web.page_request import PAGE, PageRequest
from flux.web.templating import render

_TEXT_COLUMNS = ("url", "completeness", "state", "route")
_NUMBER_COLUMNS = ("posts", "comments", "tokens", "posts_missing", "comments_missing")
_MEDIA_TYPES = {".html": "text/html", ".csv": "text/csv", ".json": "application/json"}
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'"

Record = dict[str, Any]


class StoredReport:
    def __init__(self, path: Path) -> None:
        self.figures: Record = json.loads("".join(_without_links(path)))
        self.years = without_gaps(self.figures["years"])
        self.blogs = {blog["url"]: blog for blog in self.figures["blogs"]}
        self.sorted_blogs = lru_cache(maxsize=16)(self._sorted_blogs)

    def _sorted_blogs(self, column: str, reverse: bool, verdict: str, part: str) -> list[Record]:
        chosen = [
            blog
            for blog in self.blogs.values()
            if verdict in ("", blog.get("completeness", "unknown"))
            and part
            in f"{blog['url']} {readable_address(blog['url'])} {blog['title'] or ''}".lower()
        ]
        empty = "" if column in _TEXT_COLUMNS else 0
        return sorted(chosen, key=lambda blog: blog.get(column) or empty, reverse=reverse)


def stored_report(folder: Path) -> StoredReport | None:
    """None if it is missing or cannot be read."""
    try:
        status = (path := _report_folder(folder) / "report.json").stat()
        return _report(path, (status.st_ino, status.st_mtime_ns, status.st_size))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def overview(request: PageRequest) -> Response:
    with open_snapshot(request.folder):
        report = stored_report(request.folder)
    return request.page("overview.html", report=report, command=request.command("report"))


def chart(request: PageRequest) -> Response:
    report, name = stored_report(request.folder), request.path["name"]
    if not report or name not in ("posts", "comments"):
        raise HTTPException(404)
    return chart_attachment(name, render("years.svg", name=name, years=report.years))


def blogs(request: PageRequest) -> Response:
    with open_snapshot(request.folder):
        if not (report := stored_report(request.folder)):
            return overview(request)
    column = request.get("sort")
    column = column if column in (*_TEXT_COLUMNS, *_NUMBER_COLUMNS) else "posts"
    descending = request.get("order", "up" if column in _TEXT_COLUMNS else "down") == "down"
    verdict, part = request.get("completeness"), request.get("name").lower()
    rows = report.sorted_blogs(column, descending, verdict, part)
    if request.get("format") == "csv":
        return table_attachment("blogs", list(rows[0]) if rows else ["url"], rows)
    shown = rows[request.offset : request.offset + PAGE]
    lacking = [blog["url"] for blog in shown if blog.get("completeness") == "incomplete"]
    with open_snapshot(request.folder) as snapshot:
        troubles = page_troubles(snapshot, lacking)
    standing = in_force(read_decisions(request.folder))
    return request.page(
        "blogs.html",
        rows=shown,
        troubles=troubles,
        excluded={
            each.url for each in standing if (each.scope, each.action) == ("blog", "exclude")
        },
        total=len(rows),
        column=column,
        descending=descending,
        command=request.command("status", options=["--blogs"]),
    )


def report_file(request: PageRequest) -> Response:
    known = {path.name: path for path in _report_folder(request.folder).glob("*")}
    path = known.get(request.path["name"])
    if not path or path.suffix not in _MEDIA_TYPES:
        raise HTTPException(404)
    return _file(path.parent.parent, path, _MEDIA_TYPES[path.suffix])


def datasheet(request: PageRequest) -> Response:
    return _file(request.folder, request.folder / "datasheet.md", "text/plain")


def rewrite_report(request: PageRequest) -> Response:
    with open_snapshot(request.folder) as snapshot:
        write_report(snapshot)
    return request.done("The report and the data sheet are up to date.", "/")


def _report_folder(folder: Path) -> Path:
    return outputs_folder(CorpusFolder(folder)) / "report"


def _file(folder: Path, path: Path, media_type: str) -> Response:
    if not (path.is_file() and path.resolve().is_relative_to(folder.resolve())):
        raise HTTPException(404)
    if media_type in ("text/html", "text/plain"):
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return Response(path.read_bytes(), headers=headers, media_type=media_type)
    with path.open("rb") as stream:
        return attachment(path.name, media_type, lambda file: file.writelines(stream))


@lru_cache(maxsize=1)
def _report(path: Path, version: object) -> StoredReport:
    return StoredReport(path)


def _without_links(path: Path) -> Iterator[str]:
    """That table can have millions of rows, each on its own line."""
    with path.open(encoding="utf-8") as lines:
        yield from (line for line in lines if not line.startswith('    {"source": '))
