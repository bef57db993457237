"""Extracted posts as one stream of JSON Lines, TEI or plain text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from extract.model import Drop, Post
from extract.record import to_record
from flux.lines import json_line
from flux.posts.extract_files import render_files
from flux.posts.file_pages import OnSkip
from flux.settings import Settings
from tei.write import to_tei, to_tei_corpus

Format = Literal["jsonl", "tei", "txt"]


def formatted(
    paths: Iterable[Path | str],
    settings: Settings,
    format: Format,
    *,
    kept_only: bool,
    jobs: int | None,
    on_skip: OnSkip,
    drops: Counter[Drop | None],
) -> Iterator[bytes]:
    """The output in chunks. `drops` counts the pages by verdict, and kept ones under None."""
    rendered = render_files(paths, settings, partial(_render, format), jobs=jobs, on_skip=on_skip)

    def wanted() -> Iterator[Post | bytes]:
        for drop, item in rendered:
            drops[drop] += 1
            if not (kept_only and drop):
                yield item

    if format == "tei":
        return _tei((item for item in wanted() if isinstance(item, Post)), settings.name)
    return (item for item in wanted() if isinstance(item, bytes))


def _render(format: Format, post: Post) -> tuple[Drop | None, Post | bytes]:
    if format == "tei":  # its ids depend on the post's place in the stream
        return post.drop, post
    text = json_line(to_record(post)) if format == "jsonl" else _plain(post)
    return post.drop, text.encode(errors="replace")


def _plain(post: Post) -> str:
    """Title, text and comments; two empty lines end a post."""
    text = "\n\n".join(filter(None, [post.title, post.text, *(c.text for c in post.comments)]))
    return f"{text}\n\n\n" if text else ""


def _tei(posts: Iterator[Post], name: str) -> Iterator[bytes]:
    """One post is a `TEI` document, and several are a `teiCorpus`."""
    first = list(islice(posts, 2))
    if len(first) < 2:
        yield from (to_tei(post, publisher=name) for post in first)
    else:
        yield from to_tei_corpus(chain(first, posts), publisher=name, title=name)
