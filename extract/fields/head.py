"""What a page says of itself to machines: meta and link tags, body classes and JSON-LD."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from extract.body.convert import plain_text
from extract.markup.tree import Element

_ARTICLE = re.compile(r"Article|Posting|Report|Review|Recipe")
_PAGE = re.compile(r"WebPage|ItemPage|FAQPage")


class Head:
    def __init__(self, root: Element) -> None:
        self.meta: dict[str, list[str]] = defaultdict(list)
        self.links: dict[str, list[Element]] = defaultdict(list)
        self.title = ""
        self._scripts: list[str] = []
        for element in root.iter("meta", "link", "script", "title"):
            tag, get = element.tag, element.get
            if tag == "script":
                if get("type") == "application/ld+json":
                    self._scripts.append(element.text or "")
            elif tag == "link":
                self.links[get("rel", "").lower()].append(element)
            elif tag == "meta":
                name = get("property") or get("name") or get("itemprop") or get("http-equiv")
                if name and (content := get("content")):
                    self.meta[name.lower()].append(content)
            elif not self.title and next(element.iterancestors("svg"), None) is None:
                self.title = plain_text((element.text or "")[:1000])

    def link(self, rel: str) -> str:
        """The target of the first link with this relation, or an empty string."""
        return next((link.get("href", "") for link in self.links.get(rel, ())), "").strip()

    def first(self, name: str) -> str:
        return self.meta.get(name, [""])[0]

    def linked_data(self, path: str) -> list[str]:
        """The values of a property such as `Article.author`; of a thing, its name."""
        kind, _, name = path.partition(".")
        for node in self._nodes_by_kind.get(kind, ()):
            if values := [text for value in _each(node.get(name)) if (text := self._name(value))]:
                return values
        return []

    def _name(self, value: Any) -> str:
        if isinstance(value, dict):
            named = value if "name" in value else self._nodes_by_id.get(str(value.get("@id")), {})
            value = named.get("name")
        return str(value) if isinstance(value, str | int) else ""

    @cached_property
    def _nodes(self) -> list[dict[str, Any]]:
        nodes: list[dict[str, Any]] = []
        for script in self._scripts:
            try:
                value = json.loads(script, strict=False)
            except (ValueError, RecursionError):
                continue
            for top in _each(value):
                if isinstance(top, dict):
                    members = (top, *_each(top.get("@graph")), *_each(top.get("mainEntity")))
                    nodes += [node for node in members if isinstance(node, dict)]
        return nodes

    @cached_property
    def _nodes_by_id(self) -> dict[str, dict[str, Any]]:
        return {str(node["@id"]): node for node in self._nodes if "@id" in node}

    @cached_property
    def _nodes_by_kind(self) -> dict[str, list[dict[str, Any]]]:
        """`Article` and `WebPage` include their subtypes."""
        nodes: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for node in self._nodes:
            for kind in _each(node.get("@type")):
                if isinstance(kind, str):
                    general = "Article" if _ARTICLE.search(kind) else kind
                    nodes["WebPage" if _PAGE.search(kind) else general].append(node)
        return nodes


def _each(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        yield from value
    elif value is not None:
        yield value
