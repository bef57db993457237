"""Opt-outs: robots directives, and reservations against text and data mining (TDM).

These functions only read captures, so a crawl and a rebuild from WARC come to the same result.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from detect.api import parse_api_url
from detect.post_pages import cut_reply
from extract.markup.document import Document
from flux.responses.capture import Capture
from flux.responses.robots import AGENT
from flux.responses.signals import NOAI, refused_uses

_RESERVATIONS = {"1": True, "0": False}
_VALUED_DIRECTIVES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_MACHINE_ROOTS = ("rss", "feed", "urlset", "sitemapindex")
_JSON_START = re.compile(rb'\s*(?:\[\s*[{\]]|\{\s*")')


@dataclass(frozen=True, slots=True)
class TdmRule:
    """One entry of tdmrep.json."""

    location: str
    reserved: bool | None


@dataclass(frozen=True, slots=True)
class OptOut:
    """The wishes of a site for one page."""

    noindex: bool = False  # do not keep this page
    nofollow: bool = False  # do not follow its links
    tdm_reserved: bool = False
    signals: tuple[str, ...] = ()  # see `flux.responses.signals`


def read_opt_out(capture: Capture, page: Document, rules: Sequence[TdmRule] = ()) -> OptOut:
    """The opt-outs for a page, from its headers, its meta tags and its origin's tdmrep.json.

    WordPress marks its API, feeds, sitemaps and reply links noindex to keep copies out of search
    engines. That is no wish of the author's, and is ignored.
    """
    for_machines = _is_for_machines(capture, page)
    tags = [] if for_machines else list(_meta_tags(page))
    directives: set[str] = set()
    _, reply_to = cut_reply(capture.url)
    if not for_machines and reply_to is None:
        directives.update(_header_directives(capture))
        for name, content in tags:
            if name.partition("/")[0] in ("robots", AGENT):
                directives.update(_directives(content))
    # A meta tag overrides the header, and the header overrides tdmrep.json.
    reserved = _reservation(content for name, content in tags if name == "tdm-reservation")
    if reserved is None:
        reserved = _reservation(capture.header("tdm-reservation").split(","))
    if reserved is None:
        reserved = is_reserved(capture.url, rules)
    uses = refused_uses(f"{capture.header('content-signal')}, {capture.header('content-usage')}")
    return OptOut(
        noindex=bool(directives & {"noindex", "none"}),
        nofollow=bool(directives & {"nofollow", "none"}),
        tdm_reserved=reserved,
        signals=tuple(sorted({*uses, *(directives & {NOAI})})),
    )


def tdmrep_url(url: str) -> str:
    return urljoin(url, "/.well-known/tdmrep.json")


def read_tdmrep(capture: Capture) -> tuple[TdmRule, ...]:
    """The rules of a tdmrep.json; none if the response is anything else."""
    try:
        entries = json.loads(capture.body) if capture.status == 200 else []
    except (ValueError, RecursionError):
        return ()
    rules = []
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict) and isinstance(entry.get("location"), str):
            reserved = _RESERVATIONS.get(str(entry.get("tdm-reservation")).strip())
            rules.append(TdmRule(entry["location"], reserved))
    return tuple(rules)


def is_reserved(url: str, rules: Sequence[TdmRule]) -> bool:
    """Whether tdmrep.json reserves a URL. The first rule that matches decides."""
    if not rules:
        return False
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    path = unquote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
    for rule in rules:
        if _matches(rule.location, path):
            return bool(rule.reserved)
    return False


def _matches(pattern: str, path: str) -> bool:
    """Whether `path` matches a pattern with `*` and a final `$`, as in robots.txt.

    A regular expression could backtrack without end on a hostile pattern.
    """
    first, *rest = unquote(pattern.removesuffix("$")).split("*")
    if not path.startswith(first):
        return False
    position = len(first)
    for piece in rest:
        position = path.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    if not pattern.endswith("$"):
        return True
    return path.endswith(rest[-1]) if rest else path == first


def _is_for_machines(capture: Capture, page: Document) -> bool:
    """Whether this is an API response, a feed or a sitemap, whose meta tags are only quoted."""
    if "json" in capture.content_type.lower() or _JSON_START.match(page.markup):
        return True
    first = page.root.find("body/*")  # where the parser puts the root of an XML document
    return bool(parse_api_url(capture.url)) or (first is not None and first.tag in _MACHINE_ROOTS)


def _reservation(values: Iterable[str]) -> bool | None:
    """Whether the values reserve, or None if they are silent. A 1 outweighs a 0."""
    known = [_RESERVATIONS[value] for value in map(str.strip, values) if value in _RESERVATIONS]
    return any(known) if known else None


def _header_directives(capture: Capture) -> Iterator[str]:
    """The directives in X-Robots-Tag headers that address flux or all robots."""
    for name, value in capture.headers:
        if name.lower() != "x-robots-tag":
            continue
        is_for_flux = True  # a robot's name holds until the next name, or the end of the line
        for item in value.lower().split(","):
            prefix, colon, rest = (part.strip() for part in item.partition(":"))
            names_a_robot = colon and prefix not in _VALUED_DIRECTIVES and " " not in prefix
            if names_a_robot:
                is_for_flux = prefix.partition("/")[0] in (AGENT, "*", "robots")
                item = rest
            if is_for_flux:
                yield from _directives(item)


def _directives(text: str) -> list[str]:
    # In "max-image-preview: none", none is a value.
    return re.split(r"[\s,;]+", re.sub(r":\s+", ":", text.lower()))


def _meta_tags(page: Document) -> Iterator[tuple[str, str]]:
    for meta in page.root.iter("meta"):
        # Without quotes, the slash of `/>` joins the last value.
        yield meta.get("name", "").lower().strip(" /"), meta.get("content", "").rstrip("/")
