"""Making again those posts of a blog whose pieces are pending."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from extract.model import Post
from flux.clean.whole_blog import BlogPatterns, Outline, Outlines
from flux.posts.blog_profile import BlogContext
from flux.posts.disk_dict import DiskDict
from flux.posts.merge import address_in, merge
from flux.posts.outline_store import OutlineStore
from flux.posts.piece_store import Bundle, PieceStore
from flux.posts.pieces import costing_only
from flux.settings import Settings
from flux.store.state import Skip


class _Draft(NamedTuple):
    """A post that is merged, and waits for what its blog's posts have in common."""

    post: Post
    anchor: int
    marks: dict[str, str]


def remake(
    pieces: PieceStore, outlines: OutlineStore, context: BlogContext, settings: Settings
) -> None:
    if not pieces.pending() and pieces.recall("habits"):
        return
    with closing(DiskDict[_Draft]()) as drafts:
        maker = _Maker(pieces, outlines, context, drafts)
        maker.draft_pending()
        habits = BlogPatterns.learn(maker.outlines, settings)
        if before := pieces.swap("habits", habits):
            pieces.touch(_concerned(outlines, before, habits))
            maker.draft_pending()
        maker.finish(habits)
    outlines.delete_other_posts()
    pieces.settle()


def _concerned(outlines: OutlineStore, old: BlogPatterns, new: BlogPatterns) -> list[int]:
    if old.marks != new.marks:
        return outlines.anchors()
    changed = old.template.recurring ^ new.template.recurring
    changed |= old.template.habitual ^ new.template.habitual
    return outlines.with_blocks(changed) if changed else []


class _Maker:
    def __init__(
        self,
        pieces: PieceStore,
        outlines: OutlineStore,
        context: BlogContext,
        drafts: DiskDict[_Draft],
    ) -> None:
        self._pieces, self._outlines = pieces, outlines
        self._context, self._drafts, self._store = context, drafts, pieces.store
        self._drafted: set[int] = set()  # anchors

    def draft_pending(self) -> None:
        for bundle in self._pending():
            anchor, skips = min(bundle.keys), list[Skip]()
            self._drafted.add(anchor)
            self._outlines.clear(bundle.keys)
            values = [self._pieces.value(piece) for piece in bundle.pieces]
            with costing_only(address_in(values) or self._context.blog, skips):
                merged = merge(values, self._context)
                skips += merged.skips
                for post in merged.posts:
                    outline = Outline.of(post)
                    self._drafts.put(post.id or "", _Draft(post, anchor, outline.marks))
                    self._outlines.add(post.id or "", anchor, merged.names, outline)
            self._outlines.add_skips(anchor, skips)
            self._store.commit_if_due()

    def _pending(self) -> Iterator[Bundle]:
        keys = self._pieces.pending() - self._drafted
        while keys:
            bundle = self._pieces.bundle(keys.pop())
            keys.difference_update(bundle.keys)
            if min(bundle.keys) not in self._drafted:
                yield bundle

    def outlines(self) -> Outlines:
        for identifier, anchor, outline in self._outlines.outlines():
            yield outline, partial(self._uncleaned, identifier, anchor)

    def _uncleaned(self, identifier: str, anchor: int) -> Post:
        values = map(self._pieces.value, self._pieces.bundle(anchor).pieces)
        return next(post for post in merge(values, self._context).posts if post.id == identifier)

    def finish(self, habits: BlogPatterns) -> None:
        for post, anchor, marks in self._drafts.values():
            faults: list[Skip] = []
            with costing_only(post.url or self._context.blog, faults):
                self._store.put(self._context.blog, habits.clean(post, marks))
            if faults:
                self._store.delete([post.id or ""])
                self._outlines.add_skips(anchor, faults)
            self._store.commit_if_due()
