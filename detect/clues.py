"""The traces that WordPress leaves in headers, pages and feeds.

Only markup counts, never text or ordinary links: a page about WordPress is not WordPress.
Every pattern is bounded, so a page costs a few linear scans.
"""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import NamedTuple
from urllib.parse import urljoin

from detect.address import split


class Clue(NamedTuple):
    name: str  # a key of WEIGHTS, or of no weight if it only says where the blog is
    url: str = ""  # the absolute URL that it names


_API_REL = "https://api.w.org/"
_HEADER_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_REL = re.compile(r"""rel\s*=\s*["']?([^"';,]+)""", re.IGNORECASE)
# TYPO3 and others send this header too.
_REDIRECTOR = re.compile(r"wordpress|yoast|rank math|polylang|wpml|^redirection$", re.IGNORECASE)
_PLATFORM = re.compile(r"wordpress|wpvip|automattic|w3 total cache|wp rocket", re.IGNORECASE)
_SHORTLINK = re.compile(r"//wp\.me/|/\?p=\d+$")

_TAG = re.compile(rb"<(!--|(?:link|meta|script|body|form|textarea)(?=[\s>]))", re.IGNORECASE)
_ENDS = {
    b"!--": re.compile(rb"-->"),
    b"script": re.compile(rb"</script", re.IGNORECASE),
    b"textarea": re.compile(rb"</textarea", re.IGNORECASE),
}
_TELLING = re.compile(rb"wp-|api\.w|shortlink|xmlrpc|\+xml|generator|postid|template")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_LONGEST_TAG = 4000
_ASSET = re.compile(r"/wp-(includes|content/(?:themes|[\w-]+))/")
_BODY_CLASS = re.compile(
    r"(?<!\S)(?:postid-\d+|(?:post|page)-template-default|wp-(?:custom-logo|embed-responsive"
    r"|singular|theme-\S+))(?!\S)"
)
_INLINE_SCRIPT = (b"_wpemojiSettings", b"/wp-admin/admin-ajax.php", rb"/wp-admin\/admin-ajax.php")
_BLOCK = re.compile(rb"""class=["'](?:[\w -]{0,80} )?wp-(?:block-[a-z]|image-\d|caption)""")
_UPLOAD = re.compile(rb"""src=["']?([^\s"'<>]{0,200}?/wp-content/)uploads/""")

_FEED_GENERATOR = re.compile(
    rb"""<generator(?:>| uri=["'])\s*https?://wordpress\.(?:org|com)|<!-- generator="wordpress""",
    re.IGNORECASE,
)
_FEED_GUID = re.compile(rb"""<guid isPermaLink="false">[^<\s]{1,300}/\?p=\d""")
_FEED_HOME = re.compile(rb"<link>([^<\s]{1,300})</link>")


def in_headers(url: str, headers: Sequence[tuple[str, str]]) -> Iterator[Clue]:
    for name, value in headers:
        match name.lower().removeprefix("x-archive-orig-"):
            case "link":
                for target, parameters in _HEADER_LINK.findall(value):
                    if rel := _REL.search(parameters):
                        yield from _in_link(rel[1], _resolve(url, target))
            case "x-pingback" if value.strip().endswith("/xmlrpc.php"):
                yield Clue("x-pingback", _resolve(url, value))
            case "x-redirect-by" if _REDIRECTOR.search(value):
                yield Clue("x-redirect-by")
            case "host-header" | "x-hacker" | "x-powered-by" if _PLATFORM.search(value):
                yield Clue("platform-header")
                if value.strip().lower() == "wordpress.com":
                    yield Clue("wordpress.com")
            case "x-wp-total":
                yield Clue("rest-response")


def in_page(url: str, body: bytes) -> Iterator[Clue]:
    """Reads up to the link to the API, which settles both what and where."""
    for name, text, content in _tags(body):
        attributes = _attributes(text) if _TELLING.search(text.lower()) else {}
        if name == b"link" and attributes:
            target = _resolve(url, attributes.get("href", ""))
            rel = attributes.get("rel", "").lower()
            yield from _in_link(rel, target)
            if rel == _API_REL:
                return
            if "stylesheet" in rel or rel == "wlwmanifest":
                yield from _in_asset(url, target)
            elif attributes.get("type") in ("application/rss+xml", "application/atom+xml"):
                yield Clue("feed-link", target)
        elif name == b"script":
            if "/wp-" in (source := attributes.get("src", "")):
                yield from _in_asset(url, _resolve(url, source))
            elif any(word in content for word in _INLINE_SCRIPT):
                yield Clue("inline-script")
        elif name == b"meta" and attributes.get("name", "").lower() == "generator":
            yield from _in_generator(attributes.get("content", "").lower())
        elif name == b"body" and _BODY_CLASS.search(attributes.get("class", "")):
            yield Clue("body-class")
            if "postid-" in attributes["class"]:
                yield Clue("post")
        elif name == b"form" and "wp-comments-post.php" in attributes.get("action", ""):
            yield Clue("comment-form", _resolve(url, attributes["action"]))


def in_content(url: str, body: bytes) -> Iterator[Clue]:
    """Weak clues, which also survive when a text is copied or a site moves off WordPress."""
    if b"wp-" not in body:
        return
    if _BLOCK.search(body):
        yield Clue("block-markup")
    if upload := b"/wp-content/uploads/" in body and _UPLOAD.search(body):
        target = _resolve(url, upload[1].decode(errors="replace"))
        if split(target).host == split(url).host:
            yield Clue("uploads", target)


def in_feed(url: str, body: bytes) -> Iterator[Clue]:
    channel = re.split(rb"<(?:item|entry)[ >]", body, maxsplit=1)[0]
    if generator := _FEED_GENERATOR.search(channel):
        yield Clue("feed-generator")
        if generator[0].endswith(b".com"):
            yield Clue("wordpress.com")
    if b"<sy:updatePeriod" in channel and _FEED_GUID.search(body):
        yield Clue("feed-markup")
    # A feed of comments links to its post, and never declares this namespace.
    if b"xmlns:wfw" in channel and (home := _FEED_HOME.search(channel)):
        yield Clue("feed-home", _resolve(url, home[1].decode(errors="replace")))
    elif "/comments/feed" in url:
        yield Clue("feed-link", url)


def _in_link(rel: str, target: str) -> Iterator[Clue]:
    rel = rel.strip().lower()
    if rel == _API_REL:
        yield Clue("api-link", target)
    elif rel == "shortlink" and _SHORTLINK.search(target):
        yield Clue("shortlink", target)
    elif rel in ("pingback", "edituri") and "/xmlrpc.php" in target:
        yield Clue("xmlrpc-link", target)


def _in_generator(content: str) -> Iterator[Clue]:
    if re.match(r"wordpress(?:\.com|\s+(?:mu|v?\d)|\s*$)", content):
        yield Clue("generator")
        if content.startswith("wordpress.com"):
            yield Clue("wordpress.com")


def _in_asset(url: str, target: str) -> Iterator[Clue]:
    if not (folder := _ASSET.search(target)):
        return
    ours, theirs = split(url).host, split(target).host
    through_proxy = f"/{ours}/" in target.replace("/www.", "/")
    if theirs != ours and not theirs.endswith(f".{ours}") and not through_proxy:
        # A CDN, or another site's widget.
        yield Clue("foreign-core-assets" if folder[1] == "includes" else "foreign-assets")
    elif folder[1] == "includes":
        yield Clue("core-assets", target)
    else:
        yield Clue("theme-assets" if folder[1] == "content/themes" else "plugin-assets", target)


def _tags(body: bytes) -> Iterator[tuple[bytes, bytes, bytes]]:
    """Name, attributes and raw content of the tags that matter, outside comments and scripts."""
    position = 0
    while tag := _TAG.search(body, position):
        name, start = tag[1].lower(), tag.end()
        end = start if name == b"!--" else body.find(b">", start)
        if end < 0:
            return
        position = end
        if name in _ENDS:
            closing = _ENDS[name].search(body, end)
            position = closing.start() if closing else len(body)
        yield name, body[start : min(end, start + _LONGEST_TAG)], body[end:position]


def _attributes(text: bytes) -> dict[str, str]:
    found = _ATTRIBUTE.findall(text.decode(errors="replace"))
    return {name.lower(): double or single or bare for name, double, single, bare in found}


def _resolve(url: str, target: str) -> str:
    target = target.strip().replace("&amp;", "&").replace("&#038;", "&")
    target = unescape(target) if "&#" in target else target
    try:
        return target if target.startswith(("https://", "http://")) else urljoin(url, target)
    except ValueError:
        return ""
