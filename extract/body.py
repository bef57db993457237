"""The one converter from body markup to a body, for pages and for the REST API alike."""

from collections.abc import Iterable
from html import unescape
from typing import NamedTuple
from urllib.parse import urljoin

from extract.model import Body, paragraphs
from extract.rules import RuleSet, load_rules
from extract.text import one_line
from extract.tree import Element, parse
from extract.walk import Walk


class Converted(NamedTuple):
    body: Body
    links: tuple[str, ...]  # absolute http(s) targets, each once, in reading order


def convert_markup(
    markup: str, base_url: str | None = None, rules: RuleSet | None = None
) -> Converted:
    """Convert a fragment of HTML, without its clutter. Raises `extract.tree.Oversized`."""
    rules = rules or load_rules()
    root = parse(f"<html><body><div>{markup}")
    walk = Walk(rules.is_clutter)
    return Converted(walk.body(root), absolute_links(walk.links, base_url))


def plain_text(markup: str) -> str:
    """The text of a title or name, on one line. Raises `extract.tree.Oversized`."""
    if "<" not in markup:
        return one_line(unescape(markup))
    return line_of(parse(f"<html><body><div>{markup}"))


def line_of(element: Element) -> str:
    """The text that `element` shows, on one line."""
    if not len(element):
        return one_line(element.text or "")
    return " ".join(" ".join(paragraphs(Walk(_is_never_clutter).body(element))).split())


def _is_never_clutter(_: str) -> bool:
    return False


def absolute(href: str, base_url: str | None) -> str | None:
    """The web address that `href` leads to, if it leads to one."""
    href = href.strip()
    if not (href.isascii() and href.isprintable()):
        href = one_line(href.replace("\n", "").replace("\r", "").replace("\t", ""))
    if not href.startswith(("http://", "https://")):
        try:
            href = urljoin(base_url or "", href)
        except ValueError:
            return None
    return href.replace(" ", "%20") if href.startswith(("http://", "https://")) else None


def absolute_links(hrefs: Iterable[str], base_url: str | None) -> tuple[str, ...]:
    """The targets of links that leave the page."""
    leaving = (href for href in hrefs if href[:1] != "#" and "/cdn-cgi/l/email-" not in href)
    return tuple(dict.fromkeys(filter(None, (absolute(href, base_url) for href in leaving))))
