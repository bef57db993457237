"""The archived source of a post, as a page that runs nothing and asks for nothing."""

import json
from html import escape
from pathlib import Path

from lxml import etree

from detect.urls import url_key
from extract.lists import rest
from extract.lists.syndication import read_feed
from extract.markup.document import Document
from extract.markup.tree import Element
from extract.model import Post
from flux.corpus.snapshot import Snapshot
from flux.errors import FluxError
from flux.warc.reader import read_capture_at

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'"
_ACTIVE = ("script", "meta", "link", "base", "iframe", "frame", "object", "embed", "template")
_LEADING_AWAY = ("href", "src", "srcset", "action", "ping", "poster", "data", "background")
_HEAD = f"""<!DOCTYPE html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<style>body {{ font: 16px/1.5 system-ui, sans-serif; margin: 1em }} svg, img {{ max-height: 2em }}
pre {{ white-space: pre-wrap; overflow-wrap: anywhere }}</style>
"""


def source_page(snapshot: Snapshot, post: Post) -> str:
    """The page, feed entry or API record that `post` was read from. Raises `FluxError`."""
    origin = post.provenance
    if not origin or not _is_archived(snapshot, origin.file):
        raise FluxError(f"The archived source of {post.url} is not in the corpus.")
    capture = read_capture_at(snapshot.path / origin.file, origin.offset)
    if origin.route == "html":
        return _HEAD + _inert(Document(capture.body, capture.content_type).root)
    if origin.route == "feed":
        for entry in read_feed(capture.body) or ():
            if url_key(entry.permalink) == url_key(post.url or ""):
                told = (entry.url, entry.author, entry.published, *entry.terms)
                return _shown(entry.title or "", entry.markup or "", "\n".join(map(str, told)))
    items = [item for item in rest.read_items(capture.body) or () if item["id"] == post.post_id]
    if not items:
        return f"{_HEAD}<pre>{escape(capture.body.decode(errors='replace'))}</pre>"
    record = json.dumps(items[0], ensure_ascii=False, indent=2).encode(errors="replace").decode()
    return _shown(rest.rendered(items[0], "title"), rest.rendered(items[0], "content"), record)


def _shown(title: str, content: str, record: str) -> str:
    markup = f"<h1>{title}</h1>{content}".encode(errors="replace")
    shown = _inert(Document(markup, "text/html; charset=utf-8").root)
    return f"{_HEAD}{shown}<hr><pre>{escape(record)}</pre>"


def _is_archived(snapshot: Snapshot, file: str) -> bool:
    """A corpus that someone else made could name any file."""
    steps = Path(file).parts
    return steps[:1] == ("warc",) and ".." not in steps and (snapshot.path / file).is_file()


def _inert(root: Element) -> str:
    """The policy forbids all of this too, but a browser may connect ahead of a click."""
    etree.strip_elements(root, *_ACTIVE, etree.Comment, with_tail=False)
    for element in root.iter(etree.Element):
        for name in list(map(str, element.attrib)):
            if name.startswith("on") or name.rpartition(":")[2] in _LEADING_AWAY:
                del element.attrib[name]
    return etree.tostring(root, method="html", encoding="unicode")
