"""The responses that belong to a post besides its source: names, comments and further pages."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from detect.api import parse_api_url
from detect.urls import UrlKind, blog_key, classify, url_key
from extract.lists import rest
from extract.model import Post
from flux.responses.capture import Capture
from flux.store.captures import CaptureEntry, CaptureStore
from flux.store.folder import CorpusFolder
from flux.store.shard import read_shard
from flux.warc.reader import DamagedRecord

_OF_A_POST = (UrlKind.POST, UrlKind.POST_PART, UrlKind.COMMENT_PAGE)


class ArchivedContext(NamedTuple):
    """Read from the archive and not from the post, so that an audit can hold one to the other."""

    names: dict[tuple[str, int], str]  # by collection and id
    comments: list[rest.Item]
    pages: list[Capture]


def archived_context(corpus: CorpusFolder, post: Post) -> ArchivedContext:
    """Of several responses that tell of the same thing, the latest counts."""
    blog = post.blog or ""
    names: dict[tuple[str, int], str] = {}
    comments: dict[object, rest.Item] = {}
    pages: dict[str, CaptureEntry] = {}
    if not corpus.has_state(shard := corpus.shard_of(blog)):
        return ArchivedContext({}, [], [])
    with read_shard(corpus, shard) as (_, archive):
        for entry in [each for each in archive.of_blog(blog_key(blog)) if each.status == 200]:
            api = parse_api_url(entry.url)
            collection = api[1].rpartition("/")[2] if api else None
            if collection in rest.NAMED.values():
                items = _items(archive, entry)
                names |= {(collection or "", int(i["id"])): rest.read_name(i) for i in items}
            elif collection == "comments" and post.post_id:
                for item in _items(archive, entry):
                    if rest.number(item.get("post")) == post.post_id and "content" in item:
                        comments[item["id"]] = item
            elif not api and _is_page_of(entry.url, post):
                pages[url_key(entry.url)] = entry
        by_date = sorted(comments.values(), key=lambda i: (rest.rendered(i, "date"), int(i["id"])))
        others = [entry for entry in pages.values() if not _is_source_of(entry, post)]
        others.sort(key=lambda entry: (len(entry.url), entry.url))
        return ArchivedContext(names, by_date, list(_readable(archive, others)))


def _is_page_of(url: str, post: Post) -> bool:
    place = classify(url, post.blog or "")
    return place.kind in _OF_A_POST and url_key(place.post_url or url) == url_key(post.url or "")


def _is_source_of(entry: CaptureEntry, post: Post) -> bool:
    origin = post.provenance
    return bool(origin and (origin.file, origin.offset) == (entry.file, entry.offset))


def _items(archive: CaptureStore, entry: CaptureEntry) -> list[rest.Item]:
    return [
        item for each in _readable(archive, [entry]) for item in rest.read_items(each.body) or ()
    ]


def _readable(archive: CaptureStore, entries: list[CaptureEntry]) -> Iterator[Capture]:
    """A check names the damaged ones."""
    for entry in entries:
        with suppress(DamagedRecord):
            yield archive.read(entry)
