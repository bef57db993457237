"""Whether an entry of a thread is a comment, a notice of a link from elsewhere, or a like."""

import re
from itertools import islice
from typing import Literal

from extract.body.convert import line_of
from extract.fields.evidence import is_small
from extract.markup.tree import Element, folded_text
from extract.model import Body, Node, paragraphs

CommentKind = Literal["comment", "pingback", "reaction"]

# WordPress's own types, and those of the ActivityPub and Webmention plugins.
_KINDS: dict[str, CommentKind] = {
    **dict.fromkeys(("pingback", "trackback", "mention", "webmention"), "pingback"),
    **dict.fromkeys(("like", "repost", "announce", "favorite", "bookmark", "reacji"), "reaction"),
}
_OF_COMMENT_CLASS = re.compile(r"(?<!\S)depth-\d")  # `comment_class()` states the type as well
_PING = re.compile(r"pingback|trackback|ping-?list|(?<!\w)pings(?!\w)")
_EXCERPT = re.compile(r"\[(?:…|\.\.\.)\].*\[(?:…|\.\.\.)\]", re.S)
# `comment_type()` as a label: `Pingback: A title`, or `Trackback by A blog`.
_PING_LABEL = re.compile(
    r"\W*(?:ping|track)back\b ?(?:[:：]|(?:by|from|von|de|par|da|van|от)\b)", re.I
)
_ALSO_COMMENTS = re.compile(r"[ck]omm?ent|respon|repl|antwort|\b(?:are|is|url|uri)\b", re.I)
_PING_HEADING = re.compile(r"(?:[\W\d]|one|and|und|et)*(?:(?:ping|track)backs?|pings)\b.*", re.I)


def kind_of_type(comment_type: str) -> CommentKind:
    """The kind of a `comment_type` in WordPress's database."""
    return _KINDS.get(comment_type, "comment")


def kind_of(element: Element) -> CommentKind:
    """A comment's type is among its classes, as it is or as a microformat."""
    classes = element.get("class", "")
    names = classes.split()
    kinds = {kind_of_type(name.removeprefix("p-").removeprefix("u-")) for name in names}
    if "reaction" in kinds:
        return "reaction"
    if "p-comment" in names or "u-comment" in names:  # a reply that came as a webmention
        return "comment"
    parent = element.getparent()
    around = "" if parent is None else f"{parent.get('class', '')} {parent.get('id', '')}"
    is_marked = "pingback" in kinds or _PING.search(f"{classes} {around}")
    if is_marked or (not _OF_COMMENT_CLASS.search(classes) and _is_called_ping(element)):
        return "pingback"
    return "comment"


def _is_called_ping(entry: Element) -> bool:
    """Whether an entry of a plain list is only a link, or it or its list is labelled as pings."""
    if len(entry) == 1 and "external" in entry[0].get("rel", ""):
        return line_of(entry) == line_of(entry[0]) or bool(_PING_LABEL.match(line_of(entry)))
    lines = (entry, *islice(entry.iter("cite"), 1))
    if any(map(_has_ping_label, lines)):
        return True
    parent = entry.getparent()
    heading = None if parent is None else parent.getprevious()
    if heading is None or not is_small(heading, 4):
        return False
    text = line_of(heading)[:60]
    return bool(_PING_HEADING.fullmatch(text)) and not _ALSO_COMMENTS.search(text)


def _has_ping_label(line: Element) -> bool:
    may_have = "back" in folded_text(line).lower()  # far quicker than `line_of`
    return may_have and is_small(line) and bool(_PING_LABEL.match(line_of(line)))


def is_excerpt(body: Body) -> bool:
    """Whether this is what WordPress quotes of a page that links to the post: `[…] words […]`.

    Of a trackback it stores the title in bold and then the opening, each ending in an ellipsis.
    """
    if not 0 < len(body) < 3:
        return False
    texts = [text.strip() for text in paragraphs(body)]
    title, *others = body[0].children or [""]
    if len(texts) == 2 and not others and isinstance(title, Node) and title.kind == "b":
        return all(text.endswith(("…", "….", "…..", "...")) for text in texts)
    return bool(_EXCERPT.fullmatch(" ".join(texts)))


def is_only_label(body: Body) -> bool:
    """Whether the text of a pingback is just the theme's `Pingback:`."""
    return len(body) == 1 and bool(_PING_LABEL.fullmatch("".join(paragraphs(body))))
