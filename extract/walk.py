"""One block-aware walk over an element, which yields a body in the grammar of `Node`."""

import re
from collections.abc import Callable, Container

from extract import inline
from extract.inline import BOLD, BREAK, CODE, ITALIC, STYLES, WITHHELD
from extract.model import Body, Kind, Node
from extract.tree import Element

MAX_NESTING = 24  # of quotations, lists and tables; deeper ones are flattened

_SKIPPED = frozenset(
    [
        "script",
        "style",
        "noscript",
        "template",
        "svg",
        "iframe",
        "object",
        "embed",
        "canvas",
        "audio",
        "video",
        "select",
        "textarea",
        "form",
        "button",
        "input",
        "label",
        "nav",
        "dialog",
        "head",
        "title",
        "meta",
        "link",
        "map",
        "rp",
        "rt",
        "annotation",
        "annotation-xml",
        "noembed",
        "noframes",
        "datalist",
    ]
)
_BLOCKS = frozenset(
    [
        "p",
        "div",
        "section",
        "article",
        "aside",
        "header",
        "footer",
        "main",
        "figure",
        "address",
        "center",
        "details",
        "summary",
        "dl",
        "dt",
        "dd",
        "fieldset",
        "legend",
        "form",
        "hr",
        "hgroup",
        "body",
        "thead",
        "tbody",
        "tfoot",
    ]
)
_STYLES = {"b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC}
_STYLES |= dict.fromkeys(("code", "tt", "kbd", "samp"), CODE)
_LINES: dict[str, Kind] = {f"h{n}": "heading" for n in range(1, 7)}
_LINES |= {"figcaption": "caption", "caption": "caption", "pre": "pre", "xmp": "pre"}
_FRAMES: dict[str, Kind] = {
    "blockquote": "quote", "ul": "list", "menu": "list", "ol": "numbered", "li": "item",
    "table": "table", "tr": "row", "td": "cell", "th": "cell",
}  # fmt: skip
_PARTS: dict[Kind, Kind] = {"list": "item", "numbered": "item", "table": "row", "row": "cell"}

_HIDDEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top|text-indent)\s*:\s*-\d{4,}"
    r"|font-size\s*:\s*0(?:px|pt)?\s*(?:;|$)"
    r"|(?<![\w-])(?:height|width)\s*:\s*[01](?:px|pt)?\s*;.{0,80}overflow\s*:\s*(?:hidden|auto)"
    r"|overflow\s*:\s*(?:hidden|auto).{0,80}(?<![\w-])(?:height|width)\s*:\s*[01](?:px|pt)\b",
    re.I,
)
_PROSE = re.compile(
    r"wp-block-(?![a-z]+-[a-z]+-)|wp-block-latest|text|content|caption|gallery|wpb_|elementor|et_pb_|note"
)
_LINK_SHARE = 0.7
_SMILEY = re.compile(r"(?:^|\s)(?:emoji|wp-smiley|emojione)(?:\s|$)")


def is_hidden(element: Element) -> bool:
    """Whether the element's own attributes keep it off the screen."""
    style = element.get("style")
    if style and (found := _HIDDEN.search(style)):
        # A wrapper with font size 0 only closes the gaps between its columns.
        return not (found[0].startswith("font-size") and element.find(".//div") is not None)
    return element.get("hidden") not in (None, "until-found")


def _parts(kind: Kind, children: list[Node]) -> list[Node]:
    """Give stray content of a list, table or row the part that the grammar asks for."""
    part = _PARTS[kind]
    parts: list[Node] = []
    for child in children:
        if child.kind == part:
            parts.append(child)
        elif part == "item" and parts:
            parts[-1] = Node(part, (*parts[-1].children, child))
        else:
            parts.append(Node(part, (Node("cell", (child,)) if part == "row" else child,)))
    return parts


class Walk:
    """Converts elements, leaving out those in `omit` and those whose name `is_clutter`."""

    def __init__(
        self,
        is_clutter: Callable[[str], bool],
        omit: Container[Element] = frozenset(),
        spared: Container[Element] = frozenset(),
    ) -> None:
        self.links: list[str] = []
        self._is_clutter = is_clutter
        self._omit, self._spared = omit, spared
        self.clutter: list[Element] = []  # what was left out for its name
        self._text: list[str] = []
        self._style = 0
        self._linked = self.written = 0  # characters so far
        self._line: Kind = "p"
        self._frames: list[tuple[Kind, list[Node]]] = [("quote", [])]

    def body(self, *roots: Element) -> Body:
        """The blocks of `roots`, which are themselves never left out."""
        for root in roots:
            self._walk(root)
            self._flush()
        blocks = self._frames[0][1]
        self._frames = [("quote", [])]
        return tuple(blocks)

    def _walk(self, root: Element) -> None:
        text, omit = self._text, self._omit
        if root.tag in _LINES:
            self._line = _LINES[root.tag]
        # A stack, not recursion: unclosed tags nest deeper than Python may.
        stack: list[tuple[Element, Callable[[], None] | None]] = []
        element = root[0] if len(root) else None
        text.append(root.text or "")
        while element is not None:
            leave = None
            if element in omit or self._leaves_out(element):
                if element.tag in _BLOCKS and self._line != "pre":
                    self._flush()
            else:
                leave = self._enter(element)
                if head := element.text:
                    text.append(head)
                if len(element):
                    stack.append((element, leave))
                    element = element[0]
                    continue
            while True:
                if leave:
                    leave()
                if tail := element.tail:
                    text.append(tail)
                following = element.getnext()
                if following is not None or not stack:
                    break
                element, leave = stack.pop()
            element = following
        self._flush()
        self._line = "p"

    def _leaves_out(self, element: Element) -> bool:
        if element.tag in _SKIPPED:
            return element.tag != "form" or len(element.findall("p")) < 8  # or it is never closed
        for name, value in element.items():
            if name == "class" or name == "id":
                if "__cf_email__" in value:
                    self._text.append(WITHHELD)
                    return True
                if self._is_clutter(value) and element not in self._spared:
                    self.clutter.append(element)
                    return True
            elif (name == "style" or name == "hidden") and is_hidden(element):
                return True
        return False

    def _enter(self, element: Element) -> Callable[[], None] | None:
        """Note the start of an element, and return what to do at its end."""
        tag = str(element.tag)
        if tag == "a":
            if href := element.get("href"):
                self.links.append(href)
                self._linked += (
                    sum(len(text.strip()) for text in element.itertext())
                    if len(element)
                    else len((element.text or "").strip())
                )
        elif tag == "br":
            self._text.append(BREAK)
        elif tag == "img":
            if _SMILEY.search(element.get("class", "")):
                self._text.append(element.get("alt", ""))
        elif self._line == "pre":
            return self._end_line if tag in _BLOCKS or tag in ("li", "tr") else None
        elif tag in _BLOCKS:
            names = element.get("class", "")
            if "caption-text" in names or "gallery-caption" in names:
                return self._enter_line("caption")
            self._flush()
            return (
                self._enter_box()
                if names and tag != "p" and not _PROSE.search(names)
                else self._flush
            )
        elif tag in _STYLES:
            before = self._style
            self._set_style(before | _STYLES[tag])
            return lambda: self._set_style(before)
        elif tag in _LINES:
            return self._enter_line(_LINES[tag])
        elif tag in _FRAMES:
            return self._enter_frame(_FRAMES[tag])
        elif (
            (tag == "time" or (tag == "cite" and self._frames[-1][0] == "quote"))
            and self._text
            and not self._text[-1][-1:].isspace()
        ):
            self._text.append(" ")
        return None

    def _enter_box(self) -> Callable[[], None]:
        """A box that a theme or plugin made is left out if it is mostly links: a teaser or menu."""
        blocks = self._frames[-1][1]
        first, first_link, linked, written = (
            len(blocks),
            len(self.links),
            self._linked,
            self.written,
        )

        def leave() -> None:
            self._flush()
            if self._linked - linked > _LINK_SHARE * (self.written - written) > 0:
                del blocks[first:], self.links[first_link:]
                self._linked, self.written = linked, written

        return leave

    def _end_line(self) -> None:
        self._text.append("\n")

    def _set_style(self, style: int) -> None:
        self._style = style
        self._text.append(STYLES[style])

    def _enter_line(self, kind: Kind) -> Callable[[], None]:
        self._flush()
        before, self._line = self._line, kind

        def leave() -> None:
            self._flush()
            self._line = before

        return leave

    def _enter_frame(self, kind: Kind) -> Callable[[], None]:
        self._flush()
        is_part = kind in ("item", "row", "cell")
        if _PARTS.get(self._frames[-1][0]) != kind if is_part else len(self._frames) > MAX_NESTING:
            return self._flush
        self._frames.append((kind, []))
        return self._leave_frame

    def _leave_frame(self) -> None:
        self._flush()
        kind, children = self._frames.pop()
        siblings = self._frames[-1][1]
        if kind == "table":
            while children and children[0].kind == "caption":
                siblings.append(children.pop(0))
        if kind in _PARTS:
            children = _parts(kind, children)
        if kind == "cell" or any(child.children for child in children):
            siblings.append(Node(kind, tuple(children)))

    def _flush(self) -> None:
        """End the paragraph in hand."""
        if not self._text:
            return
        raw = "".join(self._text)
        self._text.clear()
        if self._style:
            self._text.append(STYLES[self._style])
        if not raw or raw.isspace():
            return
        blocks = self._frames[-1][1]
        self.written += len(raw.strip())
        if self._line != "pre":
            blocks += [Node(self._line, line) for line in inline.lines(raw)]
        elif text := inline.preformatted(raw):
            blocks.append(Node("pre", (text,)))
