"""Keeps a blog's pieces in step with its captures, and reads only the captures that are new."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from detect.urls import blog_key, url_key
from extract.lists.navigation import is_themed
from extract.markup.document import Document
from flux.batches import STEP_BYTES, STEP_ITEMS, batches
from flux.posts.pieces import Piece, PieceStore, skip_on_error
from flux.posts.read_capture import PageReader, Role, read_data, role_of
from flux.posts.salvage import DAMAGED, Losses
from flux.posts.theme_sample import learn_theme
from flux.responses.capture import Capture
from flux.responses.opt_out import TdmRule
from flux.store.captures import CaptureEntry, CaptureStore
from flux.store.state import Skip
from flux.warc.reader import DamagedRecord

log = logging.getLogger(__name__)

Read = Callable[[CaptureEntry, Capture], Iterable[Piece]]


@dataclass(slots=True)
class _Reading:
    """A capture on its way into pieces."""

    id: int
    entry: CaptureEntry
    capture: Capture | None = None  # unless it cannot be loaded
    pieces: list[Piece] = field(default_factory=list)
    errors: list[Skip] = field(default_factory=list)


def site_file(archive: CaptureStore, url: str) -> Capture | None:
    """The stored response for a URL such as robots.txt; None if it is missing or damaged."""
    with suppress(DamagedRecord):
        return archive.page_at(url)
    return None


class BlogCaptures:
    """The archived captures of one blog, beside the pieces that were read from them."""

    def __init__(self, archive: CaptureStore, pieces: PieceStore) -> None:
        self._archive, self._pieces, self._base = archive, pieces, pieces.blog
        self._entries = {entry.id: entry for entry in archive.of_blog(blog_key(self._base))}
        self._losses = Losses(pieces)

    def catch_up(
        self,
        inner: Sequence[str],
        rules: Sequence[str],
        tdm_rules: Sequence[TdmRule],
        post_types: tuple[str, ...],
    ) -> None:
        """Read every capture that has no current pieces. `inner` are the blogs in subfolders.

        API answers and feeds come first, since how to read the pages is learnt from them.
        """
        self._sync_readings()
        self._read_unread("page IS NULL", partial(read_data, self._base, rules, post_types))
        front = site_file(self._archive, self._base)
        reader = PageReader(
            base=self._base,
            front=url_key(front.url if front else self._base),
            inner=tuple(inner),
            rules=tuple(rules),
            post_types=post_types,
            themed=bool(front and is_themed(Document(front.body, front.content_type))),
            habits=learn_theme(self._archive, self._pieces, self._entries, rules),
            tdm_rules=tdm_rules,
        )
        if self._pieces.remember("reader", reader) != reader:
            for reading, _ in self._readings("page NOT NULL AND NOT unread"):
                self._pieces.mark_unread(reading)
        self._read_unread("page NOT NULL", reader.read)

    def _sync_readings(self) -> None:
        """Forget erased captures, record new ones, and mark damaged ones for another try."""
        new = dict(self._entries)
        query = "SELECT id, capture, file, offset FROM readings WHERE blog = :blog"
        for reading, capture, file, offset in list(self._pieces.execute(query)):
            entry = new.get(capture)
            if entry and (entry.file, entry.offset) == (file, offset):
                del new[capture]
            else:
                self._pieces.forget_capture(reading)
        for entry in new.values():
            role = Role.NONE
            with suppress(ValueError):  # an address that does not parse is no page of the blog
                role = role_of(entry, self._base)
            page = url_key(entry.url) if role in (Role.PAGE, Role.POST_PAGE) else None
            self._pieces.add_capture(
                entry, page, is_post=role is Role.POST_PAGE, unread=role is not Role.NONE
            )
        for reading in self._losses.readings():
            self._pieces.mark_unread(reading)

    def _readings(self, where: str) -> list[tuple[int, int]]:
        """The reading's id and the capture's id, for each reading that meets an SQL condition."""
        query = f"SELECT id, capture FROM readings WHERE blog = :blog AND {where}"
        return list(self._pieces.execute(query))

    def _read_unread(self, where: str, read: Read) -> None:
        """Load a few captures, then cut them, then store them: each step's code stays cached."""
        store = self._pieces.store
        loaded = (self._load(*row) for row in self._readings(f"unread AND {where}"))
        for batch in batches(loaded, STEP_ITEMS, size=_size, full_at=STEP_BYTES):
            for each in batch:
                if each.capture:
                    with skip_on_error(each.entry.url, each.errors):
                        each.pieces += read(each.entry, each.capture)
                store.commit_if_due()
            for each in batch:
                self._store(each)
            store.commit_if_due()

    def _load(self, reading: int, capture: int) -> _Reading:
        loaded = _Reading(reading, entry := self._entries[capture])
        with skip_on_error(entry.url, loaded.errors):
            try:
                loaded.capture = self._archive.read(entry)
            except DamagedRecord as error:
                log.warning("%s The response from %s is lost.", error, entry.url)
                skip = Piece.of_skip(entry.url, DAMAGED, entry.place)
                loaded.pieces = [skip, *self._losses.pieces_for(entry)]
        return loaded

    def _store(self, reading: _Reading) -> None:
        if not reading.errors:
            with skip_on_error(reading.entry.url, reading.errors):
                self._pieces.add(reading.id, reading.pieces)
        for skip in reading.errors:
            self._pieces.mark_unread(reading.id)  # deletes the pieces from before the error
            self._pieces.add(reading.id, [Piece.of_skip(skip.url, skip.reason, skip.detail)])


def _size(reading: _Reading) -> int:
    return len(reading.capture.body) if reading.capture else 0
