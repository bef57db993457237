"""Making what is removed vanish from a shard's archive, and keeping it out."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from detect.urls import belongs_to
from extract.redact import Removed, redact
from flux.responses.capture import Capture
from flux.store.captures import CaptureEntry, is_site_file
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState
from flux.warc.reader import DamagedRecord
from flux.warc.writer import is_blank

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Traces:
    """Where the archive holds what is to be removed from one blog."""

    entries: list[CaptureEntry] = field(default_factory=list)
    damaged: list[CaptureEntry] = field(default_factory=list)  # so these may hold it too


def removed_from(shard: Shard, blog_key: str) -> Removed:
    """What was removed from one of the shard's blogs."""
    removals = shard.state.removals(blog_key)
    return Removed.of(removals, shard.corpus.rule_texts() if removals else ())


def redacted(capture: Capture, removed: Removed) -> Capture | None:
    """What may be archived of `capture`."""
    body = redact(capture.url, capture.body, capture.content_type, removed)
    return None if body is None else replace(capture, body=body)


def erase_removed(shard: Shard) -> None:
    """Carry out the removals that the state lists. A killed run finishes them the next time."""
    for blog in filter(None, map(shard.state.blog_with_key, shard.state.unerased())):
        removed = removed_from(shard, blog.key)
        erase_traces(shard, blog, find_traces(shard, blog, removed))


def find_traces(shard: Shard, blog: Blog, removed: Removed) -> Traces:
    """Find the records that hold removed text. A record is parsed only if it names some."""
    if blog.state == BlogState.REMOVED:
        return Traces([entry for entry in _entries(shard, blog) if not is_site_file(entry.url)])
    traces = Traces()
    for entry in _entries(shard, blog):
        try:
            record = shard.captures.unpack(entry)
            if is_blank(record):  # by a run that was killed before it could note that
                traces.entries.append(entry)
            elif removed.may_be_in(entry.url, record):
                capture = shard.captures.read(entry)
                if redacted(capture, removed) != capture:
                    traces.entries.append(entry)
        except DamagedRecord:
            traces.damaged.append(entry)
    return traces


def erase_traces(shard: Shard, blog: Blog, traces: Traces) -> None:
    """Overwrite the traces. The state's removals stay pending while a record is damaged."""
    if blog.state == BlogState.REMOVED:
        shard.state.forget(blog.key)
    else:
        removed = removed_from(shard, blog.key)
        for entry in (e for e in traces.entries if not is_blank(shard.captures.unpack(e))):
            kept = redacted(shard.captures.read(entry), removed)
            if kept and not shard.captures.holds(kept):
                shard.captures.add(replace(kept, blog=blog.url))
    shard.checkpoint()  # the other posts of a response are safe before it is overwritten
    shard.captures.erase(traces.entries)
    for entry in traces.damaged:
        log.warning("%s is damaged, and may still hold removed text. Run flux check.", entry.place)
        shard.state.mark_damaged(blog.key, entry.url, entry.place)
    if not traces.damaged:
        shard.state.mark_erased(blog.key)
    shard.checkpoint()


def _entries(shard: Shard, blog: Blog) -> Iterator[CaptureEntry]:
    yield from shard.captures.of_blog(blog.key)
    yield from (entry for entry in shard.captures.unclaimed() if belongs_to(entry.url, blog.url))
