"""The archived source of a post, as a page that runs nothing and asks for nothing."""

import json
import re
from collections.abc import Mapping
from html import escape, unescape
from pathlib import Path

from lxml import etree

from detect.urls import url_key
from extract.lists import rest
from extract.lists.syndication import read_feed
from extract.markup.document import Document
from extract.markup.tree import Element
from extract.model import Post
from flux.corpus.snapshot import Snapshot
from flux.curate.archived_context import ArchivedContext, archived_context
from flux.curate.post_in_page import list_of_comments, start_of_post
from flux.errors import FluxError
from flux.responses.capture import Capture
from flux.store.folder import CorpusFolder
from flux.warc.reader import read_capture_at

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'"
_ACTIVE = ("script", "meta", "link", "base", "iframe", "frame", "object", "embed", "template")
_LEADING_AWAY = ("href", "src", "srcset", "action", "ping", "poster", "data", "background")
_TAKING_OVER = ("autofocus", "name")  # the keys, or a property of the document
START = "flux-post"
_HEAD = f"""<!DOCTYPE html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<style>body {{ font: 16px/1.5 system-ui, sans-serif; margin: 1em }} svg, img {{ max-height: 2em }}
body {{ padding-bottom: 80vh }} pre {{ white-space: pre-wrap; overflow-wrap: anywhere }}</style>
"""


def source_page(snapshot: Snapshot, post: Post) -> str:
    """The page, feed entry or API record that `post` was read from, and then its other pages.

    The post begins at the id `START`. Raises `FluxError`.
    """
    origin = post.provenance
    if not origin or not _is_archived(snapshot, origin.file):
        raise FluxError(f"The archived source of {post.url} is not in the corpus.")
    capture = read_capture_at(snapshot.path / origin.file, origin.offset)
    context = archived_context(CorpusFolder(snapshot.path), post)
    if origin.route == "html":
        root = _inert(Document(capture.body, capture.content_type).root)
        if (start := start_of_post(root, post)) is not None:
            start.set("id", START)
        source = _markup(root)
    else:
        source = _feed_entry(capture, post) if origin.route == "feed" else ""
        source = source or _api_record(capture, post, context)
    comments = "".join(map(_api_comment, context.comments))
    if comments:
        comments = f"<hr><h2>Comments, as the API gave them</h2>{comments}"
    return _HEAD + source + comments + "".join(map(_further_page, context.pages))


def _feed_entry(capture: Capture, post: Post) -> str:
    for entry in read_feed(capture.body) or ():
        if url_key(entry.permalink) == url_key(post.url or ""):
            facts: dict[str, object] = {"Author": entry.author, "Date": entry.published}
            facts["Categories and tags"] = ", ".join(map(str, entry.terms))
            return _article(entry.title or "", facts, entry.markup or "")
    return ""


def _api_record(capture: Capture, post: Post, context: ArchivedContext) -> str:
    items = [item for item in rest.read_items(capture.body) or () if item["id"] == post.post_id]
    if not items:
        return f"<pre>{escape(capture.body.decode(errors='replace'))}</pre>"
    item = items[0]
    names = context.names | {(kind, n): name for kind, n, name in rest.embedded_names(item)}
    facts: dict[str, object] = {"Date": rest.rendered(item, "date").replace("T", " ")}
    for field, numbers in rest.named_ids(item).items():
        named = (names.get((rest.NAMED[field], n), f"number {n} (no name given)") for n in numbers)
        facts[field.capitalize()] = ", ".join(named)
    record = json.dumps(item, ensure_ascii=False, indent=2).encode(errors="replace").decode()
    article = _article(rest.rendered(item, "title"), facts, rest.rendered(item, "content"))
    return f"{article}<details><summary>The record</summary><pre>{escape(record)}</pre></details>"


def _api_comment(item: rest.Item) -> str:
    name, date = rest.rendered(item, "author_name"), rest.rendered(item, "date").replace("T", " ")
    reply = f", in reply to {parent}" if (parent := rest.number(item.get("parent"))) else ""
    byline = f"<b>{escape(unescape(name))}</b> {escape(date)} (comment {item['id']}{reply})"
    return f"<p>{byline}</p><blockquote>{_fragment(rest.rendered(item, 'content'))}</blockquote>"


def _further_page(capture: Capture) -> str:
    """Of a further page of comments, only these."""
    root = _inert(Document(capture.body, capture.content_type).root)
    comments = list_of_comments(root) if re.search("comment-page-|cpage=", capture.url) else None
    shown = _markup(root if comments is None else comments)
    return f"<hr><h2>Also archived: {escape(capture.url)}</h2>{shown}"


def _article(title: str, facts: Mapping[str, object], content: str) -> str:
    told = "<br>".join(f"<b>{name}:</b> {escape(str(fact or '–'))}" for name, fact in facts.items())
    return _fragment(f"<h1>{title}</h1><p>{told}</p><hr>{content}")


def _fragment(markup: str) -> str:
    page = Document(f"<div>{markup}</div>".encode(errors="replace"), "text/html; charset=utf-8")
    return _markup(_inert(page.root))


def _markup(element: Element) -> str:
    """Without the end of the document, since more may follow."""
    markup = etree.tostring(element, method="html", encoding="unicode", with_tail=False)
    return markup.replace("</body>", "").replace("</html>", "")


def _is_archived(snapshot: Snapshot, file: str) -> bool:
    """A corpus that someone else made could name any file."""
    steps = Path(file).parts
    return steps[:1] == ("warc",) and ".." not in steps and (snapshot.path / file).is_file()


def _inert(root: Element) -> Element:
    """The policy forbids all of this too, but a browser may connect ahead of a click."""
    etree.strip_elements(root, *_ACTIVE, etree.Comment, with_tail=False)
    for element in root.iter(etree.Element):
        for name in list(map(str, element.attrib)):
            if (
                name.startswith("on")
                or name in _TAKING_OVER
                or name.rpartition(":")[2] in _LEADING_AWAY
            ):
                del element.attrib[name]
    return root
