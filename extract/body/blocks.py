"""Builds a body that obeys the grammar of `Node`, however wrongly the markup is nested."""

from collections.abc import Callable, Container

from extract.body import inline
from extract.body.inline import APART, BREAK, CODE, STRUCK, STYLES, WITHHELD, new_node
from extract.body.listings import is_code, is_typed_code
from extract.body.shortcode_tags import unwrapped
from extract.model import Body, Kind, Node, inline_text

MAX_NESTING = 24  # of quotations, lists and tables; deeper ones are flattened
FRAMES: dict[str, Kind] = {
    "blockquote": "quote", "ul": "list", "menu": "list", "ol": "numbered", "li": "item",
    "table": "table", "tr": "row", "td": "cell", "th": "cell",
}  # fmt: skip

_PARTS: dict[Kind, Kind] = {"list": "item", "numbered": "item", "table": "row", "row": "cell"}
WHOLE: dict[str, tuple[Kind, Kind | None]] = {
    "p": ("p", None), "h2": ("heading", None), "h3": ("heading", None), "li": ("p", "item"),
    "td": ("p", "cell"),
}  # fmt: skip
_LINK_SHARE = 0.7  # of a box's text, from which it is a teaser or a menu
_LONGEST_LABEL = 80
_IN_CODE = STYLES[CODE]
_AROUND_LABEL = " \t\r\n\xa0:.…–—-»›→!" + "".join(STYLES)


class Blocks:
    """Takes text through `text`. Each `enter_` method returns what to call at the element's end."""

    def __init__(self, labels: Container[str]) -> None:
        self.text: list[str] = []  # of the paragraph in hand
        self.line: Kind = "p"
        self.links: list[str] = []
        self.written = 0  # characters so far
        self._linked = self._linked_before = 0  # those in links; those before this paragraph
        self._labels = labels
        self._style = 0
        self._is_code: bool | None = None  # what the markup says of the listing in hand
        self._frames: list[tuple[Kind, list[Node]]] = [("cell", [])]

    @property
    def frame(self) -> Kind:
        return self._frames[-1][0]

    def take(self) -> Body:
        """The blocks so far. Later ones start a new body."""
        self.flush()
        blocks = self._frames[0][1]
        self._frames = [("cell", [])]
        return tuple(blocks)

    def add_link(self, href: str, text: str | None) -> None:
        self.links.append(href)
        if text:
            self._linked += len(text.strip())

    def end_line(self) -> None:
        """End the line of a listing, if one is begun."""
        if not next(filter(None, reversed(self.text)), "\n").endswith(("\n", BREAK)):
            self.text.append("\n")

    def separate(self) -> None:
        if self.text and self.text[-1][-1:] not in "([“„«\"'":
            self.text.append(" ")

    def before(self) -> str:
        """The last characters of the paragraph in hand."""
        return inline.unmarked("".join([piece[-10:] for piece in self.text[-5:]]))

    def add_code(self, source: str) -> None:
        """Code or a formula within a sentence."""
        self.text.append(APART)
        leave = self.enter_style(CODE)
        self.text.append(source.strip() or WITHHELD)
        leave()
        self.text.append(APART)

    def add_gap(self) -> None:
        """A paragraph for text that is withheld."""
        self.flush()
        self.text.append(WITHHELD)
        self.flush()

    def flush(self) -> None:
        """End the paragraph in hand."""
        if not (text := self.text):
            return
        raw = "".join(text)
        text.clear()
        if self._style:
            text.append(STYLES[self._style])
        if not (length := len(raw.strip())):
            return
        self.written += length
        linked, self._linked_before = self._linked - self._linked_before, self._linked
        blocks = self._frames[-1][1]
        if self.line == "pre":
            blocks += self._preformatted(inline.preformatted(unwrapped(raw)))
        elif not ((linked or length < _LONGEST_LABEL) and self._is_label(raw, linked)):
            may_be_code = _IN_CODE in raw or raw.count(BREAK) > 1
            for line in inline.lines(raw):
                block = new_node((self.line, line))
                blocks.append(self._listing_if_code(block) if may_be_code else block)

    def _preformatted(self, text: str) -> list[Node]:
        """A listing, or the paragraphs of a poem or of prose."""
        if text and (is_code(text) if self._is_code is None else self._is_code):
            return [Node("pre", (text,))]
        return [Node("p", line) for line in inline.lines(text.replace("\n", BREAK))]

    def _listing_if_code(self, block: Node) -> Node:
        """A paragraph of nothing but code is a listing. A name in a list or table is not."""
        kinds = {child.kind if isinstance(child, Node) else "" for child in block.children}
        is_name = "br" not in kinds and len(self._frames) > 1 and self.frame != "quote"
        if block.kind != "p" or is_name:
            return block
        text = inline_text(block)
        is_listing = is_code(text) if kinds <= {"code", "br"} else is_typed_code(text)
        return Node("pre", (text,)) if is_listing else block

    def add_whole(self, tag: str, raw: str | None) -> bool:
        """A short cut for an element of `WHOLE` that holds only text. False if it is none."""
        if not raw or self._style or self.line != "p":
            return False
        line, part = WHOLE[tag]
        frame, blocks = self._frames[-1]
        if part and _PARTS.get(frame) != part:
            return False
        if self.text:
            self.flush()
        self.written += len(raw)
        if not part and len(raw) < _LONGEST_LABEL and self._is_label(raw, 0):
            return True
        content = (new_node((line, (text,))),) if (text := inline.plain(raw)) else ()
        if not part:
            blocks += content
        elif content or part == "cell":
            blocks.append(new_node((part, content)))
        return True

    def _is_label(self, raw: str, linked: int) -> bool:
        """Such as `Share this:`, or `Read also:` with nothing but a link after it."""
        label, _, rest = raw.partition(":")
        if len(label) > _LONGEST_LABEL or label.strip(_AROUND_LABEL).lower() not in self._labels:
            return False
        return len(self._frames) == 1 and len(rest.strip(_AROUND_LABEL)) <= 1.2 * linked

    def enter_style(self, style: int) -> Callable[[], None]:
        before = self._style
        self._style |= style
        self.text.append(STYLES[self._style])

        def leave() -> None:
            self._style = before
            self.text.append(STYLES[before])

        return leave

    def enter_struck(self, struck: str, after: str) -> Callable[[], None]:
        """A struck word is parted from its replacement, but struck letters stay in their word."""
        is_within = self.before()[-1:].isalpha() and (after[:1].islower() or len(struck) < 3)
        edge = "" if is_within and struck.isalpha() else APART
        self.text.append(edge)
        leave_style = self.enter_style(STRUCK)

        def leave() -> None:
            leave_style()
            self.text.append(edge)

        return leave

    def enter_line(self, kind: Kind) -> Callable[[], None]:
        self.flush()
        before, self.line = self.line, kind

        def leave() -> None:
            self.flush()
            self.line = before

        return leave

    def enter_listing(self, is_declared_code: bool | None) -> Callable[[], None]:
        """Text in fixed width. If its markup does not say whether it is code, its shape decides."""
        leave = self.enter_line("pre")
        self._is_code = is_declared_code
        self.text.append("")  # so that leading white space counts
        return leave

    def enter_box(self) -> Callable[[], None]:
        """A generated box is left out if it is mostly links."""
        blocks = self._frames[-1][1]
        first, first_link = len(blocks), len(self.links)
        linked, written = self._linked, self.written

        def leave() -> None:
            self.flush()
            if self._linked - linked > _LINK_SHARE * (self.written - written) > 0:
                del blocks[first:], self.links[first_link:]
                self._linked = self._linked_before = linked
                self.written = written

        return leave

    def enter_frame(self, kind: Kind) -> Callable[[], None]:
        self.flush()
        is_part = kind in ("item", "row", "cell")
        if _PARTS.get(self.frame) != kind if is_part else len(self._frames) > MAX_NESTING:
            return self.flush
        self._frames.append((kind, []))
        return self._leave_frame

    def _leave_frame(self) -> None:
        self.flush()
        kind, children = self._frames.pop()
        siblings = self._frames[-1][1]
        if kind == "table" and children and children[0].kind == "caption":
            siblings.append(children.pop(0))
        if kind in _PARTS:
            children = _parts(_PARTS[kind], children)
        if kind == "cell" or (any(c.children for c in children) if kind == "row" else children):
            siblings.append(new_node((kind, tuple(children))))


def _parts(part: Kind, children: list[Node]) -> list[Node]:
    """Give stray content of a list, table or row the part that the grammar asks for."""
    if {child.kind for child in children} <= {part}:
        return children
    groups: list[list[Node | str]] = []
    for child in children:
        if child.kind == part:
            groups.append(list(child.children))
        elif part == "item" and groups:
            groups[-1].append(child)
        else:
            groups.append([Node("cell", (child,)) if part == "row" else child])
    return [Node(part, tuple(group)) for group in groups]
