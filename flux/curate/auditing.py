"""Drawing the audit's sample, and taking its marks: one by one, or from a spreadsheet."""

import heapq
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from extract.model import Post
from flux.corpus.audit import (
    AUDITED,
    Audit,
    is_corrected,
    read_audit,
    sampled_posts,
    write_audit,
)
from flux.corpus.field_stamps import shown_value, stamp
from flux.corpus.snapshot import Snapshot
from flux.curate.row_stamps import ROW_STAMP
from flux.curate.source_page import source_page
from flux.curate.spreadsheet import named_rows
from flux.errors import FluxError, UsageError
from flux.files import atomic_text
from flux.options import hint
from flux.store.folder import CorpusFolder
from flux.store.lock import exclusive
from flux.tables import TableWriter

log = logging.getLogger(__name__)

SHEET = "audit.csv"
_MARKS = {"right": True, "wrong": False, "r": True, "w": False, "1": True, "0": False}
_MARKS |= {"yes": True, "no": False, "true": True, "false": False}
_LONGEST_CELL = 30_000  # characters; Excel cuts a cell at 32,767


class AuditMark(NamedTuple):
    """A reader's judgement of one field, with what is known of the value that was judged."""

    post: str  # its id
    field: str
    is_right: bool
    stamp: str | None = None
    cell: str | None = None  # the value in a sheet


def draw_sample(snapshot: Snapshot, size: int, seed: int) -> Audit:
    """The kept posts with the lowest lots, so a larger sample includes a smaller one."""
    if size < 1:
        raise UsageError(f"The sample must have 1 post or more, not {size}.")

    blogs: Counter[str] = Counter()

    def lots() -> Iterator[tuple[bytes, str]]:
        for shard in snapshot.shards:
            with snapshot.catalogue(shard) as catalogue:
                query = "SELECT id, blog FROM posts WHERE +verdict IS NULL"
                for post, blog in catalogue.execute(query):
                    blogs[blog] += 1
                    yield blake2b(f"audit {seed} {post}".encode(), digest_size=8).digest(), post

    drawn = [post for _, post in heapq.nsmallest(min(size, 10**9), lots())]
    if not drawn:
        raise FluxError("The corpus keeps no posts, so there is nothing to audit.")
    with _changing(snapshot) as audit:
        audit.seed, audit.posts = seed, drawn
        audit.day = f"{datetime.now(UTC):%Y-%m-%d}"
        audit.population, audit.blogs = blogs.total(), len(blogs)
        for post in sampled_posts(snapshot, audit):
            audit.shown.setdefault(post.id or "", {name: stamp(post, name) for name in AUDITED})
    return audit


def add_marks(snapshot: Snapshot, marks: Iterable[AuditMark]) -> None:
    """Store all of the marks or, after an error, none. Each stays with the value it judged."""
    outdated = 0
    with _changing(snapshot) as audit:
        posts = {post.id: post for post in sampled_posts(snapshot, audit)}
        for mark in marks:
            if mark.post not in audit.posts:
                raise UsageError(f"{mark.post} is not a post of the audit's sample.")
            if mark.field not in AUDITED:
                hinted = hint(mark.field, AUDITED)
                raise UsageError(f"The audit has no field {mark.field!r}.{hinted}")
            if not (post := posts.get(mark.post)):  # it was removed
                outdated += 1
                continue
            judged, corrected = _judged_stamp(mark, post, audit), is_corrected(post, mark.field)
            if not (judged == stamp(post, mark.field) or corrected):
                outdated += 1
            elif not (corrected and audit.mark_on(post, mark.field) is False):
                audit.marks.setdefault(mark.post, {})[mark.field] = (mark.is_right, judged)
    if outdated:
        log.warning("Marks that do not count, as their values have changed since: %d.", outdated)


def _judged_stamp(mark: AuditMark, post: Post, audit: Audit) -> str:
    if mark.stamp:
        return mark.stamp
    if mark.cell is not None and mark.cell.split() == _cell(post, mark.field).split():
        return stamp(post, mark.field)
    return audit.shown.get(mark.post, {}).get(mark.field, "")


def _cell(post: Post, name: str) -> str:
    return " ¶ ".join(filter(None, shown_value(post, name).splitlines()))[:_LONGEST_CELL]


def write_sheet(snapshot: Snapshot, audit: Audit, folder: Path) -> Path:
    """A row for each field of each post, with the marks so far, and the archived sources."""
    with atomic_text(sheet := folder / SHEET) as stream:
        stream.write("\ufeff")  # by which Excel knows UTF-8
        table = TableWriter(stream, ["id", "field", "mark", "value", "source", "url", ROW_STAMP])
        for post in sampled_posts(snapshot, audit):
            source = _write_source(snapshot, post, folder)
            for name in AUDITED:
                mark = {True: "right", False: "wrong", None: ""}[audit.mark_on(post, name)]
                shown = f"s{stamp(post, name)}"  # which no spreadsheet takes for a number
                table.write([post.id, name, mark, _cell(post, name), source, post.url, shown])
    return sheet


def read_marks(path: str | os.PathLike[str], encoding: str | None) -> Iterator[AuditMark]:
    """The marks in an audit's sheet. A row without one has not been checked."""
    for place, cells in named_rows(path, ("mark",), encoding):
        if not cells.keys() >= {"id", "field"}:
            raise UsageError(f"{path} needs the columns id, field and mark.")
        if mark := cells["mark"].lower():
            if mark not in _MARKS:
                raise UsageError(f"{place}: {mark!r} is no mark. Write right or wrong.")
            shown = cells.get(ROW_STAMP, "").removeprefix("s")
            yield AuditMark(
                cells["id"], cells["field"].lower(), _MARKS[mark], shown, cells.get("value")
            )


def _write_source(snapshot: Snapshot, post: Post, folder: Path) -> str:
    try:
        page = source_page(snapshot, post)
    except FluxError as error:
        log.warning("%s", error)
        return ""
    with atomic_text(folder / (name := f"sources/{post.id}.html")) as stream:
        stream.write(page)
    return name


@contextmanager
def _changing(snapshot: Snapshot) -> Iterator[Audit]:
    """The audit has a lock of its own, so it goes on during an update."""
    CorpusFolder(snapshot.path).require_changeable()
    with exclusive(snapshot.path / ".audit.lock", "The audit", patience=10):
        yield (audit := read_audit(snapshot.path))
        write_audit(snapshot.path, audit)
