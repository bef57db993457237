"""Lists of posts: the kept ones, and the queues of the doubtful and the dropped."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from sqlite3 import Row
from typing import Any

from starlette.responses import Response

from flux.corpus.curation import obstacle_to_keeping
from flux.corpus.decisions import in_force, read_decisions
from flux.corpus.reading import open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.selection import Selection
from flux.curate.row_stamps import ROW_STAMP, row_stamp
from flux.errors import UsageError
from flux.search.scope import selected_posts
from flux.web.attachments import table_attachment
from flux.web.filter_form import filter_choices, selection_of
from flux.web.overview import stored_report
from flux.web.page_request import PAGE, PageRequest

QUEUE_VALUES = ("show", "of", "reason", "year")  # those of an address that name a `Queue`

# Each condition and order has an index in the catalogue.
_LISTS = {
    "kept": ("verdict IS NULL", "blog, date, id"),
    "doubtful": ("doubts NOT NULL AND verdict IS NULL", "id"),
    "dropped": ("verdict NOT NULL", "verdict, id"),
}
_NARROWING = {"of": "blog = ?", "reason": "verdict = ?", "year": "substr(date, 1, 4) = ?"}
_COLUMNS = (
    "id", "url", "blog", "date", "title", "author", "language", "comments", "doubts", "verdict",
    "detail",
)  # fmt: skip
_REMEMBERED = 10_000
_sizes: dict[tuple[object, ...], int] = {}  # by catalogue and condition; a catalogue never changes

Entry = tuple[int, Row]  # a shard, and a row of its catalogue


class Queue:
    """The posts that the catalogues can list by themselves."""

    def __init__(self, snapshot: Snapshot, request: PageRequest) -> None:
        if (show := request.get("show", "kept")) not in _LISTS:
            raise UsageError(f"There is no list {show!r}. Choose from {', '.join(_LISTS)}.")
        given = {test: value for name, test in _NARROWING.items() if (value := request.get(name))}
        condition, order = _LISTS[show]
        self._snapshot, self._values = snapshot, tuple(given.values())
        self._rows = f"FROM posts WHERE {' AND '.join([condition, *given])}"
        self._order = "date, id" if request.get("of") else order
        self._sizes = {shard: self._size(shard) for shard in snapshot.shards}
        self.total = sum(self._sizes.values())

    def entries(self, offset: int, limit: int) -> Iterator[Entry]:
        query = f"SELECT * {self._rows} ORDER BY {self._order} LIMIT ? OFFSET ?"
        for shard, size in self._sizes.items():
            if limit > 0 and offset < size:
                with self._snapshot.catalogue(shard) as catalogue:
                    rows = catalogue.execute(query, (*self._values, limit, offset)).fetchall()
                yield from ((shard, row) for row in rows)
                limit -= len(rows)
            offset = max(0, offset - size)

    def _size(self, shard: int) -> int:
        key = (self._snapshot.shards[shard].catalogue, self._rows, self._values)
        if (size := _sizes.get(key)) is None:
            with self._snapshot.catalogue(shard) as catalogue:
                size = catalogue.execute(f"SELECT count(*) {self._rows}", self._values).fetchone()[
                    0
                ]
            if len(_sizes) > _REMEMBERED:
                _sizes.clear()
            _sizes[key] = size
        return size


class SelectedPosts:
    """The kept posts that meet some filters, or have a comment that does. This takes a query."""

    def __init__(self, snapshot: Snapshot, selection: Selection) -> None:
        self._snapshot, self._ids = snapshot, selected_posts(snapshot, selection)
        self.total = sum(len(each) for _, each in self._ids)

    def entries(self, offset: int, limit: int) -> Iterator[Entry]:
        return islice(self._from(offset), limit)

    def _from(self, offset: int) -> Iterator[Entry]:
        query = "SELECT * FROM posts WHERE id = ?"
        for shard, ids in self._ids:
            if offset < len(ids):
                with self._snapshot.catalogue(shard) as catalogue:
                    for identifier in ids[offset:].to_pylist():
                        yield shard, catalogue.execute(query, (identifier,)).fetchone()
            offset = max(0, offset - len(ids))


def posts(request: PageRequest) -> Response:
    show, blog = request.get("show", "kept"), request.get("of")
    with request.attempt() as found, open_snapshot(request.folder) as snapshot:
        listing = _listing(snapshot, request)
        if request.get("format") == "csv":
            rows = (dict(row) for _, row in listing.entries(0, listing.total))
            stamped = (row | {ROW_STAMP: row_stamp(row)} for row in rows)
            return table_attachment(f"{show}-posts", [*_COLUMNS, ROW_STAMP], stamped)
        entries = listing.entries(request.offset, PAGE)
        found["rows"] = [_shown(snapshot, *entry, excerpt=show != "kept") for entry in entries]
        found |= {"total": listing.total, "is_queue": isinstance(listing, Queue)}
        found["command"] = _command(request, show)
    report = stored_report(request.folder)
    standing = in_force(read_decisions(request.folder))
    return request.page(
        "posts.html",
        show=show,
        blog=report and report.blogs.get(blog),
        funnel=report.figures["funnel"] if report else [],
        judged={each.target: each for each in standing if not each.field},
        on_blog=[each for each in standing if each.scope == "blog" and each.url == blog],
        queue_values=QUEUE_VALUES,
        **filter_choices(request),
        **found,
    )


def _listing(snapshot: Snapshot, request: PageRequest) -> Queue | SelectedPosts:
    selection = selection_of(request)
    if not selection.as_values():
        return Queue(snapshot, request)
    if any(request.get(name) not in ("", "kept") for name in QUEUE_VALUES):
        raise UsageError("Filters apply to the list of all kept posts only.")
    if not (selection.subcorpus or selection.only_comments):
        selection = replace(selection, kind="post")
    return SelectedPosts(snapshot, selection)


def _shown(snapshot: Snapshot, shard: int, row: Row, *, excerpt: bool) -> dict[str, Any]:
    if not (excerpt and (post := snapshot.get(row["id"], shard))):
        return dict(row) | {"excerpt": ""}
    obstacle = post.drop and obstacle_to_keeping(post)
    return dict(row) | {"excerpt": post.text[:400], "obstacle": obstacle}


def _command(request: PageRequest, show: str) -> str | None:
    """No command lists just the doubtful posts, or the dropped ones of all reasons."""
    options = selection_of(request).as_arguments() + (
        ["--blog", blog] if (blog := request.get("of")) else []
    )
    options += ["--since", year, "--until", year] if (year := request.get("year")) else []
    if reason := request.get("reason"):
        options += ["--dropped", "--where", f"drop={reason}"]
    elif show != "kept":
        return None
    return request.command("export", options=["--format", "csv", *options])
