"""The few pages from which a blog's theme is learnt. While they stay, so does what was learnt."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from extract.body.convert import convert_markup
from extract.habits import NO_HABITS, Habits
from extract.lists.rest import ApiPost
from extract.lists.syndication import FeedEntry
from extract.markup.document import Document
from extract.markup.tree import Unreadable
from flux.posts.learn_habits import learn_habits
from flux.posts.piece_store import PieceStore
from flux.posts.pieces import costing_only
from flux.posts.sample_page import SamplePage, Truth
from flux.posts.with_feed import truth_of
from flux.responses.capture import Capture
from flux.store.captures import CaptureEntry, CaptureStore
from flux.warc.reader import DamagedRecord

_SAMPLE_SIZE = 30
_PAGES, _THREADS = 8, 3  # of them, which are read; each is extracted at least once more
_COMMENT = re.compile(rb"comment-\d+[\"']")
_CANDIDATES = f"""
SELECT page, capture, EXISTS (
    SELECT 1 FROM links CROSS JOIN pieces ON pieces.id = piece
    WHERE key = page AND kind IN {ApiPost.__name__, FeedEntry.__name__}
) AS is_told FROM readings WHERE blog = :blog AND page NOT NULL AND status = 200
AND (is_post OR is_told) ORDER BY is_told DESC, time, capture"""


class _Sampled(NamedTuple):
    """The first capture of a post's page, and the first that the API and a feed said of it."""

    capture: Capture
    record: ApiPost | None
    entry: FeedEntry | None


def learn_theme(
    archive: CaptureStore,
    pieces: PieceStore,
    entries: Mapping[int, CaptureEntry],
    rules: Sequence[str],
) -> Habits:
    """The sample is the first pages that were archived; those with a record or entry go first."""
    chosen: dict[int, tuple[CaptureEntry, int | None, int | None]] = {}
    for page, capture, _ in pieces.select(_CANDIDATES):
        told = (pieces.first_of(kind, page) for kind in (ApiPost, FeedEntry))
        chosen.setdefault(page, (entries[capture], next(told), next(told)))
        if len(chosen) == _SAMPLE_SIZE:
            break
    # Each by its place in the archive, which nothing else ever takes.
    places = [(e.file, e.offset, *map(pieces.place_of, told)) for e, *told in chosen.values()]
    if pieces.swap("sample", places) != places:
        sample = (
            _Sampled(capture, pieces.value(record), pieces.value(entry))
            for page, record, entry in chosen.values()
            if (capture := _readable(archive, page))
        )
        learnt = NO_HABITS
        with costing_only(f"The theme of {pieces.blog}", []):  # the built-in rules serve then
            learnt = _learn(sample, rules)
        pieces.swap("learnt", learnt)
    return learnt_habits(pieces)


def learnt_habits(pieces: PieceStore) -> Habits:
    """Those that `learn_theme` last gave."""
    known: Habits | None = pieces.recall("learnt")
    return known or NO_HABITS


def _readable(archive: CaptureStore, entry: CaptureEntry) -> Capture | None:
    with suppress(DamagedRecord):
        return archive.read(entry)
    return None


def _learn(sample: Iterable[_Sampled], rules: Sequence[str]) -> Habits:
    """From the first few pages, and from a few more that have comments."""
    pages = iter(sample)
    first = list(islice(pages, _PAGES))
    with_comments = (page for page in pages if _COMMENT.search(page.capture.body))
    return learn_habits(
        [_parsed(page, rules) for page in (*first, *islice(with_comments, _THREADS))]
    )


def _parsed(page: _Sampled, rules: Sequence[str]) -> SamplePage:
    capture, record, entry = page
    truth = truth_of(entry) if entry else Truth()
    if record:
        post = record.post
        truth = truth._replace(title=post.title, date=post.date, body=post.body)
    elif entry and entry.markup:
        with suppress(Unreadable):
            truth = truth._replace(body=convert_markup(entry.markup).body)
    return SamplePage(Document(capture.body, capture.content_type), capture.url, truth, rules)
