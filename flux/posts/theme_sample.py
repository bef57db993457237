"""Chooses the sample of pages from which a blog's habits are learnt.

The sample is the first pages that were archived, so updates seldom change it. While it stays the
same the habits are not learnt again, and the blog's pages need not be read again.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from extract.body.convert import convert_markup
from extract.habits import NO_HABITS, Habits
from extract.lists.rest import ApiPost
from extract.lists.syndication import FeedEntry
from extract.markup.document import Document
from extract.markup.tree import Unreadable
from flux.posts.feed import truth_of
from flux.posts.learn.habits import learn_habits
from flux.posts.learn.sample import SamplePage, Truth
from flux.posts.pieces import PieceStore, skip_on_error
from flux.responses.capture import Capture
from flux.store.captures import CaptureEntry, CaptureStore
from flux.warc.reader import DamagedRecord

_SAMPLE_SIZE = 30
# Learning extracts a page several times, so only these few of the sample are parsed.
_PAGES = 8
_PAGES_WITH_COMMENTS = 3
_COMMENT = re.compile(rb"comment-\d+[\"']")
# The pages of posts. Those with an API record or a feed entry to learn from come first.
_CANDIDATES = f"""
SELECT page, capture, EXISTS (
    SELECT 1 FROM links CROSS JOIN pieces ON pieces.id = piece
    WHERE key = page AND kind IN {ApiPost.__name__, FeedEntry.__name__}
) AS has_truth FROM readings WHERE blog = :blog AND page NOT NULL AND status = 200
AND (is_post OR has_truth) ORDER BY has_truth DESC, time, capture"""


class _Choice(NamedTuple):
    """A page of the sample, with the ids of the pieces that hold its true values."""

    page: CaptureEntry
    record: int | None
    entry: int | None


class _Sampled(NamedTuple):
    """The first capture of a post's page, with the post's first API record and feed entry."""

    capture: Capture
    record: ApiPost | None
    entry: FeedEntry | None


def learn_theme(
    archive: CaptureStore,
    pieces: PieceStore,
    entries: Mapping[int, CaptureEntry],
    rules: Sequence[str],
) -> Habits:
    """The blog's habits: learnt anew if the sample has changed, and else as they were stored."""
    choices = _choose_sample(pieces, entries)
    # Captures are compared by their place in the archive, which is never used for another.
    places = [
        (page.file, page.offset, pieces.place_of(record), pieces.place_of(entry))
        for page, record, entry in choices
    ]
    if pieces.remember("sample", places) != places:
        learnt = NO_HABITS  # if learning fails, the built-in rules serve
        with skip_on_error(f"The theme of {pieces.blog}", []):
            learnt = _learn(_load_sample(archive, pieces, choices), rules)
        pieces.remember("learnt", learnt)
    return learnt_habits(pieces)


def learnt_habits(pieces: PieceStore) -> Habits:
    """The habits that `learn_theme` last stored."""
    known: Habits | None = pieces.recall("learnt")
    return known or NO_HABITS


def _choose_sample(pieces: PieceStore, entries: Mapping[int, CaptureEntry]) -> list[_Choice]:
    chosen: dict[int, _Choice] = {}  # by the hashed key of the page's URL
    for page, capture, _ in pieces.execute(_CANDIDATES):
        if page not in chosen:
            record, entry = pieces.first_of(ApiPost, page), pieces.first_of(FeedEntry, page)
            chosen[page] = _Choice(entries[capture], record, entry)
        if len(chosen) == _SAMPLE_SIZE:
            break
    return list(chosen.values())


def _load_sample(
    archive: CaptureStore, pieces: PieceStore, choices: Iterable[_Choice]
) -> Iterator[_Sampled]:
    for page, record, entry in choices:
        try:
            capture = archive.read(page)
        except DamagedRecord:
            continue
        yield _Sampled(capture, pieces.value(record), pieces.value(entry))


def _learn(sample: Iterable[_Sampled], rules: Sequence[str]) -> Habits:
    """Learn from the first few pages, and from a few more that have comments."""
    pages = iter(sample)
    first = list(islice(pages, _PAGES))
    with_comments = (page for page in pages if _COMMENT.search(page.capture.body))
    return learn_habits(
        [_parsed(page, rules) for page in (*first, *islice(with_comments, _PAGES_WITH_COMMENTS))]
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
