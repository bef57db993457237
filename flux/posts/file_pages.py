"""The input of `flux extract`: the pages in HTML and WARC files, and the posts in API answers."""

import logging
import os
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from detect.api import parse_api_url
from detect.limits import MAX_BYTES
from extract.lists.rest import ApiPost
from extract.model import Drop, Post, Provenance
from extract.rules import RuleSet
from flux.corpus.withdrawn import Withdrawn, withdrawn_in
from flux.errors import UsageError
from flux.posts.api_posts import BLOG_NAME, Absent, ApiComments, ApiNames, ApiPosts, read_answer
from flux.posts.disk_dict import DiskDict
from flux.responses.capture import Capture
from flux.responses.payload import GZIP_MAGIC
from flux.responses.wishes import TDMREP_PATH, is_closed, read_wishes, wish_key
from flux.store.erase import redacted
from flux.store.state import Skip
from flux.warc.reader import is_archive, is_url, open_seekable, read_captures, starts_archive

log = logging.getLogger(__name__)

OnSkip = Callable[[str, str], None]  # takes the reason and a detail

STDIN = "-"
_OPEN_BLOGS = 500  # blogs whose API answers are held at once, waiting for comments and names
_NO_PROVENANCE = Provenance(file="", offset=0, time="", route="api")

_Numbered = tuple[int, ApiPost | ApiComments | Absent]  # with its position in the file


def log_skip(reason: str, detail: str) -> None:
    """Warn of damaged records. Other skips, such as pictures and redirects, are expected."""
    level = logging.WARNING if reason in ("damaged", "unreadable") else logging.DEBUG
    log.log(level, "%s", detail)


def check_paths(paths: Iterable[Path | str]) -> list[Path | str]:
    """Refuse a wrong name before any output is written."""
    paths = list(paths)
    for path in paths:
        if is_url(path):
            raise UsageError(f"{path} is a URL, not a file. Use flux build to download a blog.")
        if Path(path).is_dir():
            raise UsageError(f"{path} is a folder. Name the HTML or WARC files in it.")
        if str(path) != STDIN and not Path(path).exists():
            raise UsageError(f"{path} does not exist.")
    return paths


def read_inputs(
    paths: Iterable[Path | str], rules: RuleSet, on_skip: OnSkip, *, keep_tdm_reserved: bool = False
) -> Iterator[Capture | Post]:
    """Each page as a capture, and each post of the API. An HTML file's capture has an empty URL."""
    for path in paths:
        is_stdin = str(path) == STDIN
        with open_seekable(sys.stdin.buffer if is_stdin else path) as stream:
            start = stream.read(4096)
            stream.seek(-len(start), os.SEEK_CUR)
            if starts_archive(start) or (not is_stdin and is_archive(path)):
                captures = read_captures(stream, on_skip, name="stdin" if is_stdin else str(path))
                items = _read_archive(captures, rules, on_skip, _OptOuts(keep_tdm_reserved))
                withdrawn = withdrawn_in(str(path), keep_tdm_reserved=keep_tdm_reserved)
                yield from _without_withdrawn(items, withdrawn, on_skip)
            else:
                yield _bare_page(stream.read(MAX_BYTES + 1))


def _without_withdrawn(
    items: Iterable[Capture | Post], withdrawn: Withdrawn, on_skip: OnSkip
) -> Iterator[Capture | Post]:
    """Of a post that its corpus knows to be withdrawn, only the address and the reason are left."""
    for item in items:
        if isinstance(item, Post):
            blog = withdrawn.blogs.get(item.blog or "") or withdrawn.of_url(item.url or "")
            if current := blog.applied_to(item) if blog else item:
                yield current
            else:
                on_skip("superseded", item.url or "")
            continue
        if withdrawn.is_superseded(item):
            on_skip("superseded", item.url)
            continue
        blog = withdrawn.of_response(item)
        removed = blog.in_response(item) if blog else None
        if blog is None or removed is None:
            yield item
            continue
        rest = redacted(item, removed) or blog.post_at(item.url)
        if rest:
            yield rest
        else:  # a later part or a comment page
            on_skip("withdrawn", item.url)


def _bare_page(content: bytes) -> Capture:
    truncated = None
    if content.startswith(GZIP_MAGIC):
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            content = inflater.decompress(content, MAX_BYTES + 1)
            truncated = None if inflater.eof else "unspecified"
        except zlib.error:
            content = b""
    now = datetime.now(UTC)
    return Capture(url="", status=200, headers=(), body=content, time=now, truncated=truncated)


class ApiAnswers:
    """Makes posts of one blog's API answers, outside any corpus.

    The records wait on disk until `finish`, since comments and names come after their posts.
    """

    def __init__(self, blog: str, rules: RuleSet) -> None:
        self._blog, self._rules, self._positions = blog, rules, count()
        self._by_post: DiskDict[tuple[int, _Numbered]] = DiskDict()
        self._deletions: defaultdict[int | None, list[_Numbered]] = defaultdict(list)  # by comment
        self._names: dict[str, str] = {}
        self._skips: list[Skip] = []

    def add(self, capture: Capture, route: str, params: dict[str, str]) -> None:
        for value, keys, _ in read_answer(capture, route, params, _NO_PROVENANCE, self._rules):
            position = next(self._positions)
            if isinstance(value, ApiNames):
                value.add_to(self._names)
            elif isinstance(value, Skip):
                self._skips.append(value)
            elif isinstance(value, Absent) and value.collection == "comments":
                self._deletions[value.id].append((position, value))
            elif isinstance(value, ApiPost | ApiComments | Absent):
                post_id = keys[0] if isinstance(keys[0], int) else 0
                sort_key = f"{post_id:020} {position}"  # keeps a post's records together
                self._by_post.put(sort_key, (post_id, (position, value)))

    def finish(self) -> Iterator[Post | Skip]:
        with closing(self._by_post):
            for post_id, of_post in groupby(self._by_post.values(), itemgetter(0)):
                records = self._replayed([numbered for _, numbered in of_post])
                record = records.posts.get(post_id)
                if record:
                    yield replace(
                        records.named(record, self._names),
                        blog=self._blog,
                        blog_title=self._names.get(BLOG_NAME),
                        comments=tuple(records.comments_on(post_id)),
                        provenance=None,
                    )
                yield from records.skips(set(records.posts), self._blog)
        yield from self._skips

    def _replayed(self, values: list[_Numbered]) -> ApiPosts:
        """Apply one post's records, and the deletions of its comments, in the file's order."""
        comment_ids: set[int | None] = set()
        for _, value in values:
            if isinstance(value, ApiComments):
                comment_ids.update(comment.id for comment in value.comments)
        deletions = [each for number in comment_ids for each in self._deletions.get(number, ())]
        records = ApiPosts()
        for _, value in sorted(values + deletions, key=itemgetter(0)):
            records.add(value)
        return records


class _OptOuts:
    """What the pages in one archive say against its posts from the API."""

    def __init__(self, keep_tdm_reserved: bool) -> None:
        self._keep_tdm_reserved = keep_tdm_reserved
        self._stated: defaultdict[tuple[str, str], list[Any]] = defaultdict(list)

    def note(self, capture: Capture) -> None:
        _, wishes = read_wishes(capture, keep_tdm_reserved=self._keep_tdm_reserved)
        for kind, value in wishes:
            self._stated[wish_key(capture.url, kind), kind].append(value)

    def applied_to(self, post: Post) -> Post:
        if not is_closed(post.url or "", lambda key, kind: self._stated.get((key, kind), [])):
            return post
        detail = "its page or its blog says so"
        return replace(
            post, drop=Drop.OPTED_OUT, drop_detail=detail, body=(), comments=(), links=()
        )


def _read_archive(
    captures: Iterable[Capture], rules: RuleSet, on_skip: OnSkip, opt_outs: _OptOuts
) -> Iterator[Capture | Post]:
    blogs: dict[str, ApiAnswers] = {}
    for capture in captures:
        api = parse_api_url(capture.url)
        if api:
            blog, route, params = api
            answers = blogs.pop(blog) if blog in blogs else ApiAnswers(blog, rules)
            blogs[blog] = answers  # last, as the most recently used
            answers.add(capture, route, params)
            if len(blogs) > _OPEN_BLOGS:
                least_recent = next(iter(blogs))
                yield from map(opt_outs.applied_to, _api_posts(blogs.pop(least_recent), on_skip))
            continue
        if blogs or capture.url.endswith(TDMREP_PATH):  # most archives have no API, and skip this
            opt_outs.note(capture)
        reason = _reason_to_skip(capture)
        if reason:
            on_skip(reason, capture.url)
        else:
            yield capture
    for answers in blogs.values():
        yield from map(opt_outs.applied_to, _api_posts(answers, on_skip))


def _reason_to_skip(capture: Capture) -> str | None:
    if 300 <= capture.status < 400:
        return "redirect"
    if capture.method == "HEAD":
        return "head_request"
    if capture.content_type:
        return None if "html" in capture.content_type.lower() else "not_html"
    return None if b"<" in capture.body[:1024] else "not_html"


def _api_posts(answers: ApiAnswers, on_skip: OnSkip) -> Iterator[Post]:
    for found in answers.finish():
        if isinstance(found, Post):
            yield found
        else:
            for _ in range(found.times):
                on_skip(found.reason, f"{found.url}: {found.detail}")
