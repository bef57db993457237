"""One block-aware walk over an element, which yields a body in the grammar of `Node`."""

import re
from collections.abc import Callable, Container
from functools import lru_cache, partial

from extract.body import listings, notation
from extract.body.blocks import FRAMES, WHOLE, Blocks
from extract.body.inline import APART, BOLD, BREAK, CODE, ITALIC, WITHHELD
from extract.body.shortcodes import Code, Edits, Encoded, Piece, shortcode_edits
from extract.markup.tree import Element, folded_text, parse_fragment
from extract.model import Body, Kind
from extract.rules import RuleSet

_SKIPPED = frozenset({
    "script", "style", "noscript", "template", "svg", "iframe", "object", "canvas", "audio",
    "video", "select", "textarea", "form", "button", "input", "label", "nav", "dialog", "head",
    "title", "meta", "link", "map", "rp", "rt", "annotation", "annotation-xml", "noembed",
    "noframes", "datalist",
})  # fmt: skip
_BOXES = frozenset({
    "p", "div", "section", "article", "aside", "header", "footer", "main", "figure", "address",
    "center", "details", "summary", "dl", "dt", "dd", "fieldset", "legend", "form", "hr", "hgroup",
    "body", "thead", "tbody", "tfoot",
})  # fmt: skip
_STYLES = {"b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC}
_STYLES |= dict.fromkeys(("code", "tt", "kbd", "samp"), CODE)
_STRUCK = frozenset({"del", "s", "strike"})
_MAYBE_FORMULA = frozenset({"img", "math", "script"})
_LINES: dict[str, Kind] = {f"h{n}": "heading" for n in range(1, 7)}
_LINES |= {"figcaption": "caption", "caption": "caption"}
_MAYBE_LISTING = frozenset({"pre", "xmp", "textarea", "code", "tt", "div", "table"})
_LITERAL = frozenset({"pre", "xmp", "code", "tt", "kbd", "samp"})  # a shortcode in these is text
_SVG_TEXTS = ("text", "desc", "metadata", "foreignobject")

_HIDDEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top|text-indent)\s*:\s*-\d{4,}"
    r"|font-size\s*:\s*0(?:px|pt)?\s*(?:;|$)"
    r"|(?<![\w-])(?:height|width)\s*:\s*[01](?:px|pt)?\s*;.{0,80}overflow\s*:\s*(?:hidden|auto)"
    r"|overflow\s*:\s*(?:hidden|auto).{0,80}(?<![\w-])(?:height|width)\s*:\s*[01](?:px|pt)\b"
)
_MAYBE_HIDDEN = re.compile(r"none|hidden|auto|-\d{4}|size: ?0")
_FOLDED = re.compile(r"spoiler|collapse|accordion|toggle[-_]content|sp-body")
_SMILEY = re.compile(r"(?:^|\s)(?:emoji|wp-smiley|emojione)(?:\s|$)")
_DROP_CAP = re.compile(r"drop[-_]?cap")
# Boxes that an author fills, unlike those that a theme or plugin generates.
_AUTHORED = re.compile(
    r"wp-block-(?![a-z]+-[a-z]+-)|wp-block-latest|text|content|caption|gallery|wpb_|elementor"
    r"|et_pb_|note|comment"
)

Leave = Callable[[], None]


@lru_cache(2**10)
def _hiding(style: str) -> str:
    """The part of a style that hides its element, if any."""
    style = style.lower()
    return found[0] if _MAYBE_HIDDEN.search(style) and (found := _HIDDEN.search(style)) else ""


def _is_folded(element: Element) -> bool:
    """Whether a click shows it, as with a spoiler. Hidden spam has nothing to click."""
    before = element.getprevious()
    opener = "" if before is None else f"{before.get('onclick')} {before.get('aria-controls')}"
    return bool(_FOLDED.search(element.get("class", ""))) or (element.get("id") or "\0") in opener


def _was_left_open(formula: Element) -> bool:
    """Whether `formula` lacks its end tag, and so holds the paragraphs that follow it."""
    return next(formula.iter("p", "h2", "h3", "li", "blockquote"), None) is not None


def _is_hidden(element: Element, style: str) -> bool:
    if not (hiding := _hiding(style)):
        return False
    if hiding.startswith("display") and _is_folded(element):
        return False
    # A wrapper with font size 0 only closes the gaps between its columns.
    return not (hiding.startswith("font-size") and element.find(".//div") is not None)


@lru_cache(2**12)
def _is_generated(classes: str) -> bool:
    return not _AUTHORED.search(classes)


class Walk:
    """Converts elements, without those in `omit` and without clutter that is not `spared`.

    Those in `gaps` leave a gap, and the quotations in `own` count as the author's words.
    A comment has no line by a plugin, so with `is_comment` a line such as `Share this` stays.
    """

    def __init__(
        self,
        rules: RuleSet | None = None,
        omit: Container[Element] = (),
        spared: Container[Element] = (),
        *,
        gaps: Container[Element] = (),
        own: Container[Element] = (),
        is_comment: bool = False,
    ) -> None:
        self.blocks = Blocks(rules.labels if rules and not is_comment else ())
        self.clutter: list[Element] = []  # what was left out for its name
        self._rules, self._omit, self._spared = rules, omit, spared
        self._gaps, self._own = gaps, own
        self._is_comment = is_comment
        self._edits: Edits = {}  # what to read in the place of some texts
        self._unshown: set[Element] = set()  # line numbers, and the labels of drawings

    def body(self, *roots: Element) -> Body:
        """The blocks of `roots`, which are themselves never left out."""
        for root in roots:
            if self._rules:
                self._edits = shortcode_edits(root, self._is_opaque, self._is_comment)
            leave = self._enter(root, str(root.tag), "") if root.tag != "a" else None
            self._walk(root)
            if leave:
                leave()
        return self.blocks.take()

    def _is_opaque(self, element: Element) -> bool:
        """Whether shortcodes are not looked for in `element`."""
        tag = element.tag
        if tag in _SKIPPED and tag != "svg" and element not in self._spared:
            return True
        is_listing = tag == "div" and listings.holds_listing(
            element, "div", element.get("class", "")
        )
        return is_listing or tag in _LITERAL or element in self._omit

    def _add_edited(self, pieces: list[Piece]) -> None:
        blocks = self.blocks
        for piece in pieces:
            if piece is None:
                blocks.flush()
            elif isinstance(piece, Encoded):
                self._walk(parse_fragment(piece.markup))
            elif not isinstance(piece, Code):
                blocks.text.append(piece)
            elif piece.is_listing:
                leave = blocks.enter_listing(piece.is_declared or None)
                blocks.text.append(piece.text)
                leave()
            elif piece.text.strip():
                blocks.add_code(piece.text)

    def _walk(self, root: Element) -> None:
        blocks, text, edits = self.blocks, self.blocks.text, self._edits
        self._add_edited(edits.get((root, False), [root.text or ""]))
        # A stack, not recursion: unclosed tags nest deeper than Python may.
        stack: list[tuple[Element, Leave | None]] = []
        element = root[0] if len(root) else None
        while element is not None:
            tag: str = element.tag  # type: ignore[assignment]  # the tree holds no comments
            leave = None
            if tag in _MAYBE_FORMULA and not (tag == "math" and _was_left_open(element)):
                if (names := element.get("class")) and _SMILEY.search(names):
                    text.append(element.get("alt", ""))
                elif (source := notation.formula(element)) is not None:
                    blocks.add_code(source)
            elif (names := self._classes_if_shown(element, tag)) is None:
                if text and tag in _BOXES and blocks.line != "pre":
                    blocks.flush()
            elif tag in ("a", "sup", "sub") and self._add_notation(element):
                pass
            elif len(element):
                stack.append((element, self._enter(element, tag, names)))
                if edits and (element, False) in edits:
                    self._add_edited(edits[element, False])
                elif (head := element.text) and (text or not head.isspace()):
                    text.append(head)
                element = element[0]
                continue
            elif edits and (element, False) in edits:
                leave = self._enter(element, tag, names)
                self._add_edited(edits[element, False])
            elif tag not in WHOLE or "caption" in names or not blocks.add_whole(tag, element.text):
                leave = self._enter(element, tag, names)
                if head := element.text:
                    text.append(head)
            while True:
                if leave:
                    leave()
                if edits and (element, True) in edits:
                    self._add_edited(edits[element, True])
                elif (tail := element.tail) and (text or not tail.isspace()):
                    text.append(tail)
                following = element.getnext()
                if following is not None or not stack:
                    break
                element, leave = stack.pop()
            element = following

    def _add_notation(self, element: Element) -> bool:
        """False if the element is ordinary text."""
        if element.tag == "a":
            written = notation.note_link(element)
        else:
            written = notation.raised_or_lowered(element, self.blocks.before())
        if written is not None:
            self.blocks.text.append(written)
            self.blocks.links += filter(None, (link.get("href") for link in element.iter("a")))
        return written is not None

    def _classes_if_shown(self, element: Element, tag: str) -> str | None:
        if element in self._gaps:
            self.blocks.add_gap()
            return None
        if element in self._omit or element in self._unshown:
            return None
        if tag in _SKIPPED and element not in self._spared and not self._has_text(element, tag):
            if tag == "form":
                self.clutter.append(element)
            return None
        classes = ""
        for name, value in element.items():
            if name == "class" or name == "id":
                classes = value if name == "class" else classes
                if value == "__cf_email__":
                    self.blocks.text.append(WITHHELD)
                    return None
                if self._rules and self._rules.is_clutter(value) and element not in self._spared:
                    if tag == "span" and self.blocks.line == "pre":
                        continue  # highlighters call the code's own comments `comments`
                    self.clutter.append(element)
                    return None
            elif _is_hidden(element, value) if name == "style" else name == "hidden":
                return None if value != "until-found" else classes
        return classes

    def _has_text(self, element: Element, tag: str) -> bool:
        """Whether an element of a kind that is left out holds some of the writer's text."""
        if tag == "svg" and folded_text(element):
            # If it was never closed, the rest of the text is in it.
            self._unshown.update(element.iter(_SVG_TEXTS))
            return True
        return tag == "textarea" and element.get("name") == "code"  # for an early highlighter

    def _enter_listing(self, element: Element) -> Leave:
        self._unshown.update(listings.furniture(element))
        for part, is_tail, text in listings.layout(element):
            self._edits[part, is_tail] = [text]
        return self.blocks.enter_listing(listings.is_declared_code(element))

    def _enter(self, element: Element, tag: str, classes: str) -> Leave | None:
        """Note the start of an element, and return what to do at its end."""
        blocks = self.blocks
        if tag in _STRUCK or (tag == "span" and "line-through" in element.get("style", "")):
            return blocks.enter_struck(folded_text(element), element.tail or "")
        if tag == "span" or (
            tag == "div" and _DROP_CAP.search(classes) and len(folded_text(element)) < 3
        ):
            return None
        if tag == "a":
            if href := element.get("href"):
                blocks.add_link(href, folded_text(element) if len(element) else element.text)
        elif tag == "br":
            blocks.text.append(BREAK)
        elif blocks.line == "pre":
            return blocks.end_line if tag in _BOXES or tag in ("li", "tr", "pre") else None
        elif tag in _MAYBE_LISTING and listings.holds_listing(element, tag, classes):
            return self._enter_listing(element)
        elif tag in _BOXES:
            if "caption-text" in classes or "gallery-caption" in classes:
                return blocks.enter_line("caption")
            if blocks.text:
                blocks.flush()
            if classes and tag != "p" and self._rules and _is_generated(classes):
                return blocks.enter_box()
            return blocks.flush
        elif tag in _STYLES:
            return blocks.enter_style(_STYLES[tag])
        elif tag in _LINES:
            return blocks.enter_line(_LINES[tag])
        elif tag in FRAMES:
            return (
                blocks.enter_line("p") if element in self._own else blocks.enter_frame(FRAMES[tag])
            )
        elif tag == "sup" and " " in folded_text(element):  # small print, and no ending of a word
            blocks.text.append(APART)
            return partial(blocks.text.append, APART)
        elif tag == "time" or (tag == "cite" and blocks.frame == "quote"):
            blocks.separate()  # style sheets put these on a line of their own
        return None
