"""Keeping a blog's pieces in step with its captures, of which only the new ones are read."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from detect.urls import blog_key, url_key
from extract.lists.navigation import is_themed
from extract.markup.document import Document
from flux.posts.piece_store import PieceStore
from flux.posts.pieces import Piece, costing_only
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


def site_file(archive: CaptureStore, url: str) -> Capture | None:
    with suppress(DamagedRecord):
        return archive.page_at(url)
    return None


class BlogCaptures:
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
        """Data comes first, since how to read the pages is learnt from it."""
        self._compare()
        self._read_unread("page IS NULL", partial(read_data, rules, post_types))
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
        if self._pieces.swap("reader", reader) != reader:
            for reading, _ in self._readings("page NOT NULL AND NOT unread"):
                self._pieces.mark_unread(reading)
        self._read_unread("page NOT NULL", reader.read)

    def _compare(self) -> None:
        """Strike what was erased, enter what is new, and try again what was damaged."""
        new = dict(self._entries)
        query = "SELECT id, capture, file, offset FROM readings WHERE blog = :blog"
        for reading, capture, file, offset in list(self._pieces.select(query)):
            if (entry := new.get(capture)) and (entry.file, entry.offset) == (file, offset):
                del new[capture]
            else:
                self._pieces.strike(reading)
        for entry in new.values():
            role = Role.NONE
            with suppress(ValueError):  # an address that does not parse is no page of the blog
                role = role_of(entry, self._base)
            page = url_key(entry.url) if role in (Role.PAGE, Role.POST_PAGE) else None
            self._pieces.enter(
                entry, page, is_post=role is Role.POST_PAGE, unread=role is not Role.NONE
            )
        for reading in self._losses.readings():
            self._pieces.mark_unread(reading)

    def _readings(self, where: str) -> list[tuple[int, int]]:
        query = f"SELECT id, capture FROM readings WHERE blog = :blog AND {where}"
        return list(self._pieces.select(query))

    def _read_unread(self, where: str, read: Read) -> None:
        for reading, capture in self._readings(f"unread AND {where}"):
            entry, faults = self._entries[capture], list[Skip]()
            with costing_only(entry.url, faults):
                self._pieces.add(reading, self._read(entry, read))
            for fault in faults:
                self._pieces.mark_unread(reading)
                self._pieces.add(reading, [Piece.of_skip(*fault[:3])])
            self._pieces.store.commit_if_due()

    def _read(self, entry: CaptureEntry, read: Read) -> Iterable[Piece]:
        try:
            capture = self._archive.read(entry)
        except DamagedRecord as error:
            log.warning("%s The response from %s is lost.", error, entry.url)
            skip = Piece.of_skip(entry.url, DAMAGED, f"{entry.file}#offset={entry.offset}")
            return [skip, *self._losses.pieces_for(entry)]
        return read(entry, capture)
