"""A text as HTML, with a hit marked. Every string in it is escaped."""

from markupsafe import Markup, escape

from extract.model import Node, inline_text
from flux.corpus.texts.hit_ids import BETWEEN_PARAGRAPHS

_LINES = {"p": "p", "heading": "h3", "caption": "figcaption", "pre": "pre"}
_BLOCKS = {
    "quote": "blockquote", "list": "ul", "numbered": "ol", "item": "li", "table": "table",
    "row": "tr", "cell": "td",
}  # fmt: skip


class Marker:
    """Give it the title and then the body of one text: it counts characters as a `Hit` does."""

    def __init__(self, start: int = 0, end: int = 0) -> None:
        self._start, self._end, self._position = start, end, 0

    def line(self, node: Node | str) -> Markup:
        markup = self._inline(node)
        self._position += len(BETWEEN_PARAGRAPHS) if inline_text(node) else 0
        return markup

    def blocks(self, blocks: tuple[Node | str, ...]) -> Markup:
        return Markup().join(map(self._block, blocks))

    def _block(self, block: Node | str) -> Markup:
        if isinstance(block, str):
            return _element("p", self.line(block))
        if block.kind in _LINES:
            return _element(_LINES[block.kind], self.line(block))
        return _element(_BLOCKS.get(block.kind, "div"), self.blocks(block.children))

    def _inline(self, node: Node | str) -> Markup:
        if isinstance(node, str) or not node.children:  # a line break is kept by the style
            return self._text(inline_text(node))
        content = Markup().join(map(self._inline, node.children))
        return content if node.kind in _LINES else _element(node.kind, content)

    def _text(self, text: str) -> Markup:
        start, end = (max(0, place - self._position) for place in (self._start, self._end))
        self._position += len(text)
        if not text[start:end]:
            return escape(text)
        anchor = Markup(' id="hit"') if self._start >= self._position - len(text) else ""
        return Markup("{}<mark{}>{}</mark>{}").format(
            text[:start], anchor, text[start:end], text[end:]
        )


def _element(name: str, content: Markup) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(name, content)
