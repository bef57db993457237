"""The pages in HTML and WARC files, and the posts that answers of the REST API hold."""

import logging
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from detect.api import parse_api_url
from extract.markup.tree import MAX_BYTES
from extract.model import Post
from extract.rules import RuleSet
from flux.errors import UsageError
from flux.posts.api_answers import ApiAnswers
from flux.responses.capture import Capture
from flux.responses.payload import GZIP_MAGIC
from flux.warc.reader import is_archive, is_url, open_seekable, read_captures, starts_archive

log = logging.getLogger(__name__)

OnSkip = Callable[[str, str], None]

STDIN = "-"
_OPEN_BLOGS = 500  # whose API answers are held at once, waiting for comments and names


def log_skip(reason: str, detail: str) -> None:
    """Warn of damage. That an archive also holds pictures and redirects is no news."""
    log.log(logging.WARNING if reason in ("damaged", "unreadable") else logging.DEBUG, "%s", detail)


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
    paths: Iterable[Path | str], rules: RuleSet, on_skip: OnSkip
) -> Iterator[Capture | Post]:
    """A bare page comes as a capture with an empty URL."""
    for path in paths:
        is_stdin = str(path) == STDIN
        with open_seekable(sys.stdin.buffer if is_stdin else path) as stream:
            start = stream.read(4096)
            stream.seek(-len(start), os.SEEK_CUR)
            if starts_archive(start) or (not is_stdin and is_archive(path)):
                captures = read_captures(stream, on_skip, name="stdin" if is_stdin else str(path))
                yield from _of_archive(captures, rules, on_skip)
            else:
                yield _bare_page(stream.read(MAX_BYTES + 1))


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


def _of_archive(
    captures: Iterable[Capture], rules: RuleSet, on_skip: OnSkip
) -> Iterator[Capture | Post]:
    blogs: dict[str, ApiAnswers] = {}
    for capture in captures:
        if api := parse_api_url(capture.url):
            answers = blogs.pop(api[0]) if api[0] in blogs else ApiAnswers(api[0], rules)
            blogs[api[0]] = answers  # last, as the most recently used
            answers.add(capture, api[1], api[2])
            if len(blogs) > _OPEN_BLOGS:
                yield from _api_posts(blogs.pop(next(iter(blogs))), on_skip)
        elif reason := _no_page(capture):
            on_skip(reason, capture.url)
        else:
            yield capture
    for answers in blogs.values():
        yield from _api_posts(answers, on_skip)


def _no_page(capture: Capture) -> str | None:
    if 300 <= capture.status < 400:
        return "redirect"
    if capture.method == "HEAD":
        return "head_request"
    if kind := capture.content_type.lower():
        return None if "html" in kind else "not_html"
    return None if b"<" in capture.body[:1024] else "not_html"


def _api_posts(answers: ApiAnswers, on_skip: OnSkip) -> Iterator[Post]:
    for found in answers.finish():
        if isinstance(found, Post):
            yield found
        else:
            for _ in range(found.times):
                on_skip(found.reason, f"{found.url}: {found.detail}")
