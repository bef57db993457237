"""Bringing the index up to a snapshot, at a cost that follows the change.

New parts go into a new segment, and the parts that they replace stay where they are, unread. A
segment is written again when it is merged with others, when too much of it is unread, or when it
may hold a text that was removed.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from detect.urls import blog_key
from flux.batches import batches
from flux.corpus.catalogue import short_hash
from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.texts.annotation import Annotation
from flux.engine import Engine
from flux.progress import Progress, silent
from flux.search.array_files import UnreadableFile, is_sound
from flux.search.arrays import taken
from flux.search.attributes import lemma_file
from flux.search.index_files import (
    ManifestLine,
    segment_path,
    segment_paths,
    spacy_annotation,
    write_manifest,
)
from flux.search.part_contents import Contents, read_part
from flux.search.part_tags import tags_path
from flux.search.segment import Segment
from flux.search.segment_writer import contents_of, write_segment
from flux.search.table_files import has_tables
from flux.store.folder import CorpusFolder
from flux.store.removals import read_removals

log = logging.getLogger(__name__)

SEGMENT_TOKENS = 50_000_000  # a segment ends with the part that reaches this
MOST_UNREAD = 0.2  # of a segment's tokens
GROWTH = 2  # a segment that is not half full is this many times as large as all smaller ones
LEMMAS_AHEAD_TOKENS = 1_000_000  # a smaller segment gets its lemmas in seconds, when first asked
_PIECE_TOKENS = 4_000_000  # that move together; each piece costs a pass over its segment's types


class _Place(NamedTuple):
    segment: Segment
    number: int  # among its parts


def update_index(
    snapshot: Snapshot,
    engine: Engine | None = None,
    progress: Progress = silent,
    *,
    lemmas_from: int | None = LEMMAS_AHEAD_TOKENS,
    is_erased: bool = False,
) -> int:
    """Write what the snapshot's index lacks, and return how many posts had to be read for that.

    Segments of at least `lemmas_from` tokens get their lemmas now; with None, no segment does.
    `is_erased` says that the snapshot is without all that was removed, which only its run knows.
    """
    parts = [part for part in snapshot.parts() if part.kept]
    annotation, engine = spacy_annotation(snapshot), engine or Engine()
    places = _indexed_parts(snapshot, parts, annotation)
    new = [part for part in parts if part.name not in places]
    removals = _removals_by_blog(snapshot)
    rewritten = _segments_to_rewrite(places, _estimated_tokens(new, parts, places), removals)
    for segment in rewritten:
        if not segment.file.is_whole():  # a merge must not give the damage a sound checksum
            log.warning("%s is damaged. Making it anew.", segment.file.path)
            places = {name: each for name, each in places.items() if each.segment is not segment}
            new = [part for part in parts if part.name not in places]

    fresh = engine.map(partial(read_part, snapshot, annotation), new)
    moving = [p for p in parts if p.name not in places or places[p.name].segment in rewritten]
    pieces = _contents([places.get(part.name) for part in moving], fresh)
    erased = removals if is_erased else {}
    for segment in _packed(snapshot, pieces, len(moving), erased, progress):
        places |= {part.name: _Place(segment, n) for n, part in enumerate(segment.parts)}
    runs = list(_runs([places[part.name] for part in parts]))
    run_counts = Counter(segment for segment, _, _ in runs)
    # A changed part has most of its words from the segment that it has split into runs.
    others = [each for each in rewritten if each.file.is_whole()]
    others += [segment for segment, _ in run_counts.most_common()]
    for segment in run_counts:
        if lemmas_from is not None and segment.size >= lemmas_from:
            lemma_file(segment, progress, others, engine.map)
    write_manifest(
        snapshot, [ManifestLine(each.file.path.name, first, end) for each, first, end in runs]
    )
    return sum(part.kept for part in new)


def _indexed_parts(
    snapshot: Snapshot, parts: list[Part], annotation: Annotation | None
) -> dict[str, _Place]:
    """Where each part is that needs no indexing. Of two segments, the more useful one counts."""
    by_name = {part.name: part for part in parts}

    def is_current(name: str, tagged_by: str) -> bool:
        if name not in by_name or not annotation:
            return name in by_name and not tagged_by
        if tagged_by:
            return tagged_by == annotation.key
        return not has_tables(tags_path(snapshot, annotation, by_name[name]))

    offers = []
    for path in segment_paths(snapshot):
        with suppress(UnreadableFile):
            segment = Segment(path)
            current = {
                part.name: _Place(segment, number)
                for number, part in enumerate(segment.parts)
                if is_current(part.name, part.tagged_by)
            }
            offers.append((len(current), -len(segment.parts), current))
    places: dict[str, _Place] = {}
    for _, _, current in sorted(offers, key=lambda offer: offer[:2]):
        places |= current
    return places


def _estimated_tokens(new: list[Part], parts: list[Part], places: dict[str, _Place]) -> float:
    """The size of the new parts, if their posts are as long as the others."""
    tokens = sum(segment.parts[number].tokens for segment, number in places.values())
    posts = sum(part.kept for part in parts if part.name in places)
    return sum(part.kept for part in new) * tokens / max(posts, 1)


def _removals_by_blog(snapshot: Snapshot) -> dict[str, int]:
    """By a blog's key, a hash of all that was removed from it."""
    urls = defaultdict(list)
    for removal in read_removals(CorpusFolder(snapshot.path)):
        urls[blog_key(removal.blog)].append(removal.url)
    return {blog: short_hash(" ".join(sorted(removed))) for blog, removed in urls.items()}


def _segments_to_rewrite(
    places: dict[str, _Place], new_tokens: float, removals: dict[str, int]
) -> list[Segment]:
    in_use: dict[Segment, set[int]] = defaultdict(set)
    for segment, number in places.values():
        in_use[segment].add(number)
    sizes = {each: sum(each.parts[n].tokens for n in used) for each, used in in_use.items()}
    rewritten = [
        segment
        for segment, used in in_use.items()
        if sizes[segment] < (1 - MOST_UNREAD) * segment.size
        or _may_hold_removed(segment, used, removals)
    ]
    # From the smallest up, a segment joins the new one unless it is far larger. So their number
    # grows with the logarithm of their size, and so does the number of times that a part moves.
    merged = new_tokens + sum(sizes[segment] for segment in rewritten)
    for segment in sorted(sizes, key=sizes.__getitem__):
        is_small = sizes[segment] < min(GROWTH * (merged % SEGMENT_TOKENS), SEGMENT_TOKENS / 2)
        if is_small and segment not in rewritten:
            rewritten.append(segment)
            merged += sizes[segment]
    return rewritten


def _may_hold_removed(segment: Segment, used: set[int], removals: dict[str, int]) -> bool:
    """Whether a replaced part has a blog of which more was removed since it was written."""
    since = {blog for blog, _ in removals.items() - segment.erased.items()}
    return bool(since) and not since.isdisjoint(_unread_blogs(segment, used))


def _unread_blogs(segment: Segment, used: set[int]) -> Iterator[str]:
    """The keys of the blogs in a segment's replaced parts."""
    is_unread = [number not in used for number in range(len(segment.parts))]
    blogs, rows = segment.facet("blog")
    rows = rows[np.repeat(is_unread, np.diff(segment.part_bounds))]
    return map(blog_key, filter(None, taken(blogs, np.unique(rows)).to_pylist()))


def _contents(places: list[_Place | None], fresh: Iterator[Contents]) -> Iterator[Contents]:
    """The parts at these places, and the next fresh one for each that has no place."""
    for is_new, group in groupby(places, lambda place: place is None):
        if is_new:
            yield from (next(fresh) for _ in group)
        else:
            for segment, first, end in _runs([each for each in group if each]):
                yield from _pieces(segment, first, end)


def _pieces(segment: Segment, first: int, end: int) -> Iterator[Contents]:
    """Adjoining parts, in pieces that are small beside a segment."""
    most = min(_PIECE_TOKENS, SEGMENT_TOKENS // 10)
    for parts in batches(
        range(first, end), end, size=lambda n: segment.parts[n].tokens, full_at=most
    ):
        yield contents_of(segment, parts[0], parts[-1] + 1)


def _runs(places: list[_Place]) -> Iterator[tuple[Segment, int, int]]:
    """The places that adjoin, each time as their segment, the first part and the end."""
    numbered = enumerate(places)
    for _, group in groupby(numbered, lambda item: (item[1].segment, item[1].number - item[0])):
        run = [place for _, place in group]
        yield run[0].segment, run[0].number, run[-1].number + 1


def _packed(
    snapshot: Snapshot,
    pieces: Iterator[Contents],
    part_count: int,
    erased: dict[str, int],
    progress: Progress,
) -> Iterator[Segment]:
    waiting: list[Contents] = []
    done = tokens = 0
    if part_count:
        progress("Indexing", 0, part_count)
    for piece in pieces:
        waiting.append(piece)
        done, tokens = done + len(piece.parts), tokens + len(piece.tokens)
        progress("Indexing", done, part_count)
        if tokens >= SEGMENT_TOKENS or done == part_count:
            path = segment_path(snapshot, (part for each in waiting for part in each.parts))
            if not is_sound(path):  # another process may have been quicker
                write_segment(path, waiting, erased, progress)
            waiting, tokens = [], 0
            yield Segment(path)
