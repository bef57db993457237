"""Merges, cleans and stores those posts of a blog whose pieces have changed.

Cleaning needs the blog's patterns (its template and marks), and those are learnt from all of its
posts. So the merged posts wait on disk until the patterns are known.
"""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from extract.model import Post
from flux.clean.whole_blog import BlogPatterns, Outline, Outlines
from flux.posts.blog_profile import BlogContext
from flux.posts.disk_dict import DiskDict
from flux.posts.merge import merge, url_of_bundle
from flux.posts.outline_store import OutlineStore
from flux.posts.pieces import Bundle, PieceStore, skip_on_error
from flux.settings import Settings
from flux.store.state import Skip


class _MergedPost(NamedTuple):
    """A post that is merged but not yet cleaned."""

    post: Post
    anchor: int
    marks: dict[str, str]


def remake(
    pieces: PieceStore, outlines: OutlineStore, context: BlogContext, settings: Settings
) -> None:
    """Make the posts of all pending bundles, and those that a change of patterns affects."""
    if not pieces.pending() and pieces.recall("patterns"):
        return
    with closing(DiskDict[_MergedPost]()) as merged_posts:
        maker = _PostMaker(pieces, outlines, context, merged_posts)
        maker.merge_pending()
        patterns = BlogPatterns.learn(maker.outlines, settings)
        previous = pieces.remember("patterns", patterns)
        if previous:
            pieces.mark_pending(_affected_anchors(outlines, previous, patterns))
            maker.merge_pending()
        maker.clean_and_store(patterns)
    outlines.delete_other_posts()
    pieces.clear_pending()


def _affected_anchors(outlines: OutlineStore, old: BlogPatterns, new: BlogPatterns) -> list[int]:
    """The anchors of the posts that the new patterns would clean differently."""
    if (old.marks, old.languages) != (new.marks, new.languages):
        return outlines.anchors()
    changed = old.template.recurring ^ new.template.recurring
    changed |= old.template.habitual ^ new.template.habitual
    return outlines.with_blocks(changed) if changed else []


class _PostMaker:
    """One run of `remake`. It merges each bundle at most once."""

    def __init__(
        self,
        pieces: PieceStore,
        outlines: OutlineStore,
        context: BlogContext,
        merged_posts: DiskDict[_MergedPost],
    ) -> None:
        self._pieces, self._outlines = pieces, outlines
        self._context, self._merged_posts, self._store = context, merged_posts, pieces.store
        self._merged_anchors: set[int] = set()

    def merge_pending(self) -> None:
        for bundle in self._pending_bundles():
            anchor = min(bundle.keys)
            skips: list[Skip] = []
            self._merged_anchors.add(anchor)
            self._outlines.clear(bundle.keys)
            values = [self._pieces.value(piece) for piece in bundle.pieces]
            with skip_on_error(url_of_bundle(values) or self._context.blog, skips):
                merged = merge(values, self._context)
                skips += merged.skips
                for post in merged.posts:
                    outline = Outline.of(post)
                    self._merged_posts.put(post.id or "", _MergedPost(post, anchor, outline.marks))
                    self._outlines.add(post.id or "", anchor, merged.names, outline)
            self._outlines.add_skips(anchor, skips)
            self._store.commit_if_due()

    def _pending_bundles(self) -> Iterator[Bundle]:
        keys = self._pieces.pending() - self._merged_anchors
        while keys:
            bundle = self._pieces.bundle(keys.pop())
            keys.difference_update(bundle.keys)
            if min(bundle.keys) not in self._merged_anchors:
                yield bundle

    def outlines(self) -> Outlines:
        for identifier, anchor, outline in self._outlines.outlines():
            yield outline, partial(self._merge_again, identifier, anchor)

    def _merge_again(self, identifier: str, anchor: int) -> Post:
        """The post before cleaning. The stored one will not do, as it has lost its template."""
        waiting = self._merged_posts.get(identifier)
        if waiting and waiting.anchor == anchor:
            return waiting.post
        values = map(self._pieces.value, self._pieces.bundle(anchor).pieces)
        return next(post for post in merge(values, self._context).posts if post.id == identifier)

    def clean_and_store(self, patterns: BlogPatterns) -> None:
        for post, anchor, marks in self._merged_posts.values():
            skips: list[Skip] = []
            with skip_on_error(post.url or self._context.blog, skips):
                self._store.put(self._context.blog, patterns.clean(post, marks))
            if skips:
                self._store.delete([post.id or ""])
                self._outlines.add_skips(anchor, skips)
            self._store.commit_if_due()
