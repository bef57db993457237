"""Lists of posts: the kept ones, and the queues of the doubtful and the dropped."""

import heapq
import json
from collections import Counter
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
from flux.curate.row_stamps import ROW_STAMP, row_stamp
from flux.errors import UsageError
from flux.search.scope import selected_posts
from flux.text.keys import name_key
from flux.web.attachments import table_attachment
from flux.web.blog_troubles import page_troubles
from flux.web.filter_form import FILTERS, filter_choices, selection_of
from flux.web.overview import stored_report
from flux.web.page_request import PAGE, PageRequest

# The values of an address that name a `Queue`.
QUEUE_VALUES = ("show", "of", "reason", "year", "doubt", "in_title", "order", *FILTERS)

# Each condition and order has an index in the catalogue.
_LISTS = {
    "kept": ("verdict IS NULL", "blog, date, id"),
    "doubtful": ("doubts NOT NULL AND verdict IS NULL", "id"),
    "dropped": ("verdict NOT NULL", "verdict, id"),
}
_NARROWING = {
    "of": "blog = ?",
    "reason": "verdict = ?",
    "year": "substr(date, 1, 4) = ?",
    "doubt": "instr(' ' || doubts || ' ', ' ' || ? || ' ')",
    "in_title": "instr(name_key(ifnull(title, '')), name_key(?))",
}
# What to sort by, and whether downwards. Posts without that value come last.
_ORDERS = {
    "newest": ("ifnull(date, '')", True),
    "oldest": ("ifnull(date, 'z')", False),
    "title": ("ifnull(nullif(name_key(ifnull(title, '')), ''), char(0x10ffff))", False),
    "comments": ("comments", True),
}
_COLUMNS = (
    "id", "url", "blog", "date", "title", "author", "language", "comments", "doubts", "verdict",
    "detail",
)  # fmt: skip
_REMEMBERED = 10_000
_sizes: dict[tuple[object, ...], int] = {}  # by catalogue and condition; a catalogue never changes

Entry = tuple[int, Row]  # a shard, and a row of its catalogue


class Queue:
    """The posts that an address asks for. With filters, also those whose comments meet them."""

    def __init__(self, snapshot: Snapshot, request: PageRequest) -> None:
        if (show := request.get("show", "kept")) not in _LISTS:
            raise UsageError(f"There is no list {show!r}. Choose from {', '.join(_LISTS)}.")
        if (order := request.get("order")) and order not in _ORDERS:
            raise UsageError(f"There is no order {order!r}. Choose from {', '.join(_ORDERS)}.")
        given = {test: value for name, test in _NARROWING.items() if (value := request.get(name))}
        condition, usual_order = _LISTS[show]
        self._snapshot, self._values = snapshot, tuple(given.values())
        self._selected = _selected_ids(snapshot, request, show)
        tests = [condition, *given]
        if self._selected is not None:
            tests.append("id IN (SELECT value FROM json_each(?))")
        self._rows = f"FROM posts WHERE {' AND '.join(tests)}"
        self._usual_order = "date, id" if request.get("of") else usual_order
        self._order = _ORDERS.get(order)
        shards = snapshot.shards if self._selected is None else self._selected
        self._sizes = {shard: self._size(shard) for shard in shards}
        self.total = sum(self._sizes.values())

    def entries(self, offset: int, limit: int) -> Iterator[Entry]:
        if self._order:
            yield from islice(self._merged(offset + limit, *self._order), offset, offset + limit)
            return
        query = f"SELECT * {self._rows} ORDER BY {self._usual_order} LIMIT ? OFFSET ?"
        for shard, size in self._sizes.items():
            if limit > 0 and offset < size:
                rows = self._select(shard, query, limit, offset)
                yield from ((shard, row) for row in rows)
                limit -= len(rows)
            offset = max(0, offset - size)

    def _merged(self, limit: int, key: str, downwards: bool) -> Iterator[Entry]:
        way = "DESC" if downwards else "ASC"
        query = f"SELECT *, {key} AS key {self._rows} ORDER BY key {way}, id {way} LIMIT ?"
        lists = [[(n, row) for row in self._select(n, query, limit)] for n in self._sizes]
        return iter(heapq.merge(*lists, key=lambda e: (e[1]["key"], e[1]["id"]), reverse=downwards))

    def _select(self, shard: int, query: str, *further: int) -> list[Row]:
        selected = [] if self._selected is None else [json.dumps(self._selected[shard])]
        with self._snapshot.catalogue(shard) as catalogue:
            catalogue.create_function("name_key", 1, name_key, deterministic=True)
            return catalogue.execute(query, (*self._values, *selected, *further)).fetchall()

    def _size(self, shard: int) -> int:
        key = (self._snapshot.shards[shard].catalogue, self._rows, self._values)
        size = _sizes.get(key) if self._selected is None else None
        if size is None:
            [[size]] = self._select(shard, f"SELECT count(*) {self._rows}")
            if len(_sizes) > _REMEMBERED:
                _sizes.clear()
            _sizes[key] = size
        return size


def posts(request: PageRequest) -> Response:
    show, blog = request.get("show", "kept"), request.get("of")
    report = stored_report(request.folder)
    described = report and report.blogs.get(blog)
    is_incomplete = described and described.get("completeness") == "incomplete"
    with request.attempt() as found, open_snapshot(request.folder) as snapshot:
        found["troubles"] = page_troubles(snapshot, [blog] if is_incomplete else [])
        found["doubts"] = _count_doubts(snapshot, blog) if show == "doubtful" else []
        queue = Queue(snapshot, request)
        if request.get("format") == "csv":
            rows = (dict(row) for _, row in queue.entries(0, queue.total))
            stamped = (row | {ROW_STAMP: row_stamp(row)} for row in rows)
            return table_attachment(f"{show}-posts", [*_COLUMNS, ROW_STAMP], stamped)
        entries = queue.entries(request.offset, PAGE)
        found["rows"] = [_shown(snapshot, *entry, excerpt=show != "kept") for entry in entries]
        found |= {"total": queue.total, "command": _command(request, show)}
    standing = in_force(read_decisions(request.folder))
    return request.page(
        "posts.html",
        show=show,
        blog=described,
        funnel=report.figures["funnel"] if report else [],
        judged={each.target: each for each in standing if not each.field},
        on_blog=[each for each in standing if each.scope == "blog" and each.url == blog],
        queue_values=QUEUE_VALUES,
        **filter_choices(request),
        **found,
    )


def _selected_ids(
    snapshot: Snapshot, request: PageRequest, show: str
) -> dict[int, list[str]] | None:
    """By shard, the posts that the filters select; None without filters."""
    selection = selection_of(request)
    if not selection.as_values():
        return None
    if show == "dropped":
        raise UsageError("Filters apply to kept posts only.")
    if not (selection.subcorpus or selection.only_comments):
        selection = replace(selection, kind="post")
    selected: dict[int, list[str]] = {}
    for shard, ids in selected_posts(snapshot, selection):
        selected.setdefault(shard, []).extend(ids.to_pylist())
    return selected


def _count_doubts(snapshot: Snapshot, blog: str) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    query = f"""SELECT doubts, count(*) FROM posts
        WHERE {_LISTS["doubtful"][0]} AND ? IN ('', blog) GROUP BY 1"""
    for shard in snapshot.shards:
        with snapshot.catalogue(shard) as catalogue:
            for doubts, count in catalogue.execute(query, (blog,)):
                counts.update(dict.fromkeys(doubts.split(), count))
    return counts.most_common()


def _shown(snapshot: Snapshot, shard: int, row: Row, *, excerpt: bool) -> dict[str, Any]:
    if not (excerpt and (post := snapshot.get(row["id"], shard))):
        return dict(row) | {"excerpt": ""}
    obstacle = post.drop and obstacle_to_keeping(post)
    terms = {"categories": ", ".join(post.categories), "tags": ", ".join(post.tags)}
    return dict(row) | terms | {"excerpt": post.text[:400], "obstacle": obstacle}


def _command(request: PageRequest, show: str) -> str | None:
    """No command lists just the doubtful posts, the dropped ones of all reasons, or titles."""
    options = selection_of(request).as_arguments()
    options += ["--blog", blog] if (blog := request.get("of")) else []
    options += ["--since", year, "--until", year] if (year := request.get("year")) else []
    if reason := request.get("reason"):
        options += ["--dropped", "--where", f"drop={reason}"]
    if request.given(["in_title", "doubt"]) or (show != "kept" and not reason):
        return None
    return request.command("export", options=["--format", "csv", *options])
