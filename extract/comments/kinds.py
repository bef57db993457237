"""Whether an entry of a thread is a comment, a notice of a link from elsewhere, or a like."""

import re
from typing import Literal

from extract.markup.tree import Element
from extract.model import Body, inline_text

CommentKind = Literal["comment", "pingback", "reaction"]

# WordPress's own types, and those of the ActivityPub and Webmention plugins.
_KINDS: dict[str, CommentKind] = {
    **dict.fromkeys(("pingback", "trackback", "mention", "webmention"), "pingback"),
    **dict.fromkeys(("like", "repost", "announce", "favorite", "bookmark", "reacji"), "reaction"),
}
_PING = re.compile(r"pingback|trackback|ping-?list|(?<!\w)pings(?!\w)")
_EXCERPT = re.compile(r"\[(?:…|\.\.\.)\] ?\S.* ?\[(?:…|\.\.\.)\]", re.S)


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
    return "pingback" if "pingback" in kinds or _PING.search(f"{classes} {around}") else "comment"


def is_excerpt(body: Body) -> bool:
    """Whether this is what WordPress quotes of a page that links to the post: `[…] words […]`."""
    return len(body) == 1 and bool(_EXCERPT.fullmatch(inline_text(body[0])))
