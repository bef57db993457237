"""Which elements of a page belong to its post, and not to a sidebar, a comment or another post."""

import re
from collections.abc import Container
from functools import lru_cache

from extract.markup.tree import Element
from extract.rules import DESCRIPTIVE

_FOREIGN_TAGS = frozenset(
    {"nav", "form", "noscript", "template", "dialog", "head", "script", "style"}
)
_FOREIGN_PARTS = re.compile(
    r"related|relacionad|recent|popular|latest|trending|recommend|similar|yarpp|crp_|ticker"
    r"|carousel|tag[-_]?cloud|dropdown|mega-?menu|newsletter|cookie|popup|modal|off-?canvas|teaser"
    r"|next[-_]?(?:post|article|stor)|prev(?:ious)?[-_]?(?:post|article|stor)"
    r"|more[-_]?(?:post|article|stor)|other[-_]?(?:post|article|stor)|loop-item|__sidebar"
    r"|posts?[-_](?:nav|next|prev|list|grid|slider)|(?<!single-)posts?[-_]loop"
    r"|blog[-_](?:nav|list|grid|loop|slider)"
    r"|footer[-_]widget|^(?:page|site|main)?[-_]?(?:footer|sidebar)[-_]?\d?$|^widget_"
    r"|^swiper-wrapper|^slide-entry"
)
_FOREIGN_WORDS = frozenset({
    "global-footer", "colophon", "secondary", "widget",
    "widget-area", "menu", "main-menu", "menu-item", "navigation", "main-navigation",
    "site-navigation", "commentlist", "comment-list", "respond", "comment-respond",
    "elementor-post", "elementor-location-footer", "td_module_wrap", "wp-block-post-template",
    "wp-block-categories", "wp-block-archives", "wp-block-rss", "page_item", "post-card",
})  # fmt: skip
_EMBEDDED = re.compile("wp-block-(?:post-|comments|query)")
_POST_NUMBER = re.compile(r"(?:^|\s)post-(\d{1,18})(?:\s|$)")


@lru_cache(2**13)
def is_foreign_name(value: str) -> bool:
    """Whether a `class` or `id` with this value marks something that is about other posts."""
    return any(map(_is_foreign_word, value.lower().split()))


@lru_cache(2**14)
def _is_foreign_word(word: str) -> bool:
    if word.startswith(DESCRIPTIVE):
        return False
    return word in _FOREIGN_WORDS or bool(_FOREIGN_PARTS.search(word))


def post_number(element: Element) -> int | None:
    """The id of the post that the element wraps."""
    names = f"{element.get('class', '')} {element.get('id', '')}"
    found = _POST_NUMBER.search(names) if "post-" in names else None
    return int(found[1]) if found else None


def is_foreign(element: Element, post_id: int | None) -> bool:
    if element.tag in _FOREIGN_TAGS:
        return True
    for name, value in element.items():
        if name == "class" or name == "id":
            if post_id and "post-" in value and (found := _POST_NUMBER.search(value)):
                return int(found[1]) != post_id
            if is_foreign_name(value):
                return True
    return False


def is_within(element: Element, boxes: Container[Element]) -> bool:
    return any(above in boxes for above in element.iterancestors())


class Scope:
    """Measures how far an element is from the post's body."""

    INSIDE = 0

    def __init__(self, body: Element, post_id: int | None, comments: Container[Element]) -> None:
        self._post_id = post_id
        self._comments = comments
        self.body = body
        self._spine = {above: level for level, above in enumerate([body, *body.iterancestors()])}
        self._levels: dict[Element, int | None] = dict(self._spine)

    def add_title(self, heading: Element) -> None:
        """What stands near the post's heading is as much its own as what is near its text."""
        if not self.is_in_body(heading):
            for level, above in enumerate(heading.iterancestors(), 1):
                self._spine.setdefault(above, level)
            self._levels = dict(self._spine)

    def level(self, element: Element) -> int | None:
        """Steps from the body up to the first ancestor that also holds `element`.

        None if something on the way down to `element` is foreign.
        """
        levels, path = self._levels, []
        current: Element | None = element
        while current is not None and current not in levels:
            path.append(current)
            current = current.getparent()
        level = None if current is None else levels[current]
        for step in reversed(path):
            if level is not None and self._excludes(step, level):
                level = None
            levels[step] = level
        return level

    def is_in_body(self, element: Element) -> bool:
        return any(ancestor is self.body for ancestor in element.iterancestors())

    def _excludes(self, element: Element, level: int) -> bool:
        if element in self._comments or is_foreign(element, self._post_id):
            return True
        if level == self.INSIDE:  # a block that the author placed in the text
            return bool(_EMBEDDED.search(element.get("class", "")))
        if element.tag == "article" or element.tag == "aside":  # a teaser, unless it is close
            return level > 3
        return False
