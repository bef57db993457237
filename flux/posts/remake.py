"""Merges, cleans and stores those posts of a blog whose pieces have changed.

Cleaning needs the blog's patterns (its template and marks), and those are learnt from all of its
posts. So the merged posts wait on disk until the patterns are known.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple

from extract.model import Post
from flux.batches import STEP_ITEMS, batches
from flux.clean.whole_blog import BlogPatterns, Outline, Outlines
from flux.posts.blog_profile import BlogContext
from flux.posts.disk_dict import DiskDict
from flux.posts.merge import Merged, merge, url_of_bundle
from flux.posts.outline_store import OutlineStore
from flux.posts.pieces import Bundle, PieceStore, skip_on_error
from flux.settings import Settings
from flux.store.state import Skip


class _MergedPost(NamedTuple):
    """A post that is merged but not yet cleaned."""

    post: Post
    anchor: int
    marks: dict[str, str]


class _MergedBundle(NamedTuple):
    keys: set[int]
    url: str  # for messages
    merged: Merged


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
        merged = map(self._merge, self._pending_bundles())
        for batch in batches(merged, STEP_ITEMS):
            outlined = [self._outline(bundle) for bundle in batch]
            for bundle, outlines in zip(batch, outlined, strict=True):
                self._keep(bundle, outlines)
            self._store.commit_if_due()

    def _merge(self, bundle: Bundle) -> _MergedBundle:
        self._merged_anchors.add(min(bundle.keys))
        values = [self._pieces.value(piece) for piece in bundle.pieces]
        url, skips = url_of_bundle(values) or self._context.blog, list[Skip]()
        with skip_on_error(url, skips):
            return _MergedBundle(bundle.keys, url, merge(values, self._context))
        return _MergedBundle(bundle.keys, url, Merged([], skips, []))

    def _outline(self, bundle: _MergedBundle) -> list[Outline]:
        with skip_on_error(bundle.url, bundle.merged.skips):
            return list(map(Outline.of, bundle.merged.posts))
        return []

    def _keep(self, bundle: _MergedBundle, outlines: list[Outline]) -> None:
        anchor, (posts, skips, names) = min(bundle.keys), bundle.merged
        self._outlines.clear(bundle.keys)
        with skip_on_error(bundle.url, skips):
            for post, outline in zip(posts, outlines, strict=False):
                self._merged_posts.put(post.id or "", _MergedPost(post, anchor, outline.marks))
                self._outlines.add(post.id or "", anchor, names, outline)
        self._outlines.add_skips(anchor, skips)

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
        for batch in batches(self._merged_posts.values(), STEP_ITEMS):
            cleaned: list[tuple[Post, int]] = []
            for post, anchor, marks in batch:
                with self._dropping_on_error(post, anchor):
                    cleaned.append((patterns.clean(post, marks), anchor))
            for post, anchor in cleaned:
                with self._dropping_on_error(post, anchor):
                    self._store.put(self._context.blog, post)
            self._store.commit_if_due()

    @contextmanager
    def _dropping_on_error(self, post: Post, anchor: int) -> Iterator[None]:
        skips: list[Skip] = []
        with skip_on_error(post.url or self._context.blog, skips):
            yield
        if skips:
            self._store.delete([post.id or ""])
            self._outlines.add_skips(anchor, skips)
