"""Intake of WordPress's exports: their public part is archived as if the API had given it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from detect.api import api_url
from flux.batches import batches
from flux.inputs.export_records import (
    LOSSES,
    ExportedBlog,
    ExportedPost,
    extent_of,
    last_change,
    public_records,
    read_blog,
)
from flux.inputs.wxr import read_exports
from flux.pipeline.intake import count_losses
from flux.posts.withdrawals import EXTENT_ROUTE, STANDING_ROUTE
from flux.responses.capture import Capture
from flux.store.filing import file_capture
from flux.store.folder import CorpusFolder
from flux.store.shard import Shards

SOURCE = "export"
_POSTS_A_CAPTURE = 50
_COMMENTS_A_CAPTURE = 500


def check_export(path: Path, name: str) -> list[ExportedBlog]:
    """What each export in a file says of its blog. Raises `UsageError` if one is damaged."""
    return [read_blog(*export) for export in read_exports(path, name)]


def add_export(corpus: CorpusFolder, path: Path, name: str, blogs: list[ExportedBlog]) -> None:
    """`blogs` is what `check_export` gave. A second time, nothing is added."""
    saved = datetime.fromtimestamp(int(path.stat().st_mtime), UTC)
    for (member, elements), blog in zip(read_exports(path, name), blogs, strict=True):
        left_out: Counter[str] = Counter()
        records = public_records(blog, elements, left_out, corpus.settings.post_types)
        with Shards(corpus) as shards:
            shard = shards.of(blog.url)
            for capture, count in _captures(blog, records, blog.time or saved):
                if isinstance(why := file_capture(shard, capture, SOURCE), str):
                    left_out[why] += count
            detail = "; ".join(
                f"{left_out[reason]} posts and comments in its export {words}"
                for reason, words in LOSSES.items()
                if left_out[reason]
            )
            if detail and (stored := shard.state.blog(blog.url)):
                shard.state.save_blog(replace(stored, reason="incomplete", detail=detail))
        count_losses(corpus, member, +left_out)


def _captures(
    blog: ExportedBlog, records: Iterable[ExportedPost], exported: datetime
) -> Iterator[tuple[Capture, int]]:
    """Each with the number of its records. The URL says that no server was asked."""

    def capture(route: str, content: object, time: datetime) -> Capture:
        return Capture(
            url=api_url(f"{blog.url}?rest_route=/", route, flux_source=SOURCE),
            status=200,
            headers=(("Content-Type", "application/json; charset=utf-8"),),
            body=json.dumps(content, ensure_ascii=False).encode(),
            time=time,
            blog=blog.url,
        )

    yield capture("", {"name": blog.title, "language": blog.language}, exported), 0
    authors: set[int] = set()
    for batch in batches(records, _POSTS_A_CAPTURE):
        posts = [each.post for each in batch if each.post]
        authors.update(number for post in posts for number in post["author"])
        comments = [comment for each in batch for comment in each.comments]
        # A file that was added to by hand is younger than it says.
        changed = last_change([*posts, *comments])
        time = changed if exported < changed < datetime.now(UTC) else exported
        yield capture(STANDING_ROUTE, [each.standing for each in batch], time), 0
        if posts:
            yield capture("wp/v2/posts", posts, time), len(posts)
        for some in batches(comments, _COMMENTS_A_CAPTURE):
            yield capture("wp/v2/comments", some, time), len(some)
    if extent := extent_of(blog, authors):
        yield capture(EXTENT_ROUTE, extent, exported), 0
