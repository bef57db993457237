"""What every route yields, and every output is made from: posts, comments and their bodies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "p", "heading", "caption", "pre", "quote", "list", "numbered", "item", "table", "row", "cell",
    "b", "i", "del", "code", "br", "gap",
]  # fmt: skip


class Node(NamedTuple):
    """A piece of a body.

    A body is a sequence of blocks, in this grammar:

        block  = p | heading | caption (inline+)  |  pre (one string)  |  quote (block+)
               | list | numbered (item+)          |  table (row+)
        item   = block+        row = cell+        cell = block*
        inline = string  |  b | i | del (inline+)  |  code (one string)  |  br  |  gap

    Strings are legal in XML, and their white space is already folded, except in `pre`.
    `pre` is a listing of program code. `del` is struck through.
    `code` also holds the source of a formula.
    A `gap` stands for text that the page withheld, such as a scrambled e-mail address.
    """

    kind: Kind
    children: tuple[Node | str, ...] = ()


Body = tuple[Node, ...]

GAP = "[…]"
_EMPTY = {"br": "\n", "gap": GAP}
_LINES = frozenset({"p", "heading", "caption", "pre"})


def inline_text(node: Node | str) -> str:
    """The text of a paragraph or of a part of one."""
    if isinstance(node, str):
        return node
    kind, children = node
    if not children:
        return _EMPTY.get(kind, "")
    return "".join([child if type(child) is str else inline_text(child) for child in children])


def paragraphs(blocks: tuple[Node | str, ...], leave_out: Kind | None = None) -> Iterator[str]:
    """The text of each paragraph, heading, list item and table cell, in reading order."""
    for block in blocks:
        if isinstance(block, str):
            yield block
        elif block.kind == leave_out:
            continue
        elif block.kind not in _LINES:
            yield from paragraphs(block.children, leave_out)
        elif len(children := block.children) == 1 and type(children[0]) is str:
            yield children[0]
        else:
            yield inline_text(block)


class Paragraph(NamedTuple):
    """The text of a paragraph, heading, list item, table cell or listing."""

    text: str
    is_quoted: bool = False  # it stands inside a quotation
    is_code: bool = False  # it is a listing, and so counts for no word, total or language


def marked_paragraphs(
    blocks: tuple[Node | str, ...], is_quoted: bool = False
) -> Iterator[Paragraph]:
    """Each of `paragraphs`, marked as quoted or as code."""
    for block in blocks:
        if isinstance(block, str):
            yield Paragraph(block, is_quoted)
        elif block.kind in _LINES:
            yield Paragraph(inline_text(block), is_quoted, block.kind == "pre")
        else:
            yield from marked_paragraphs(block.children, is_quoted or block.kind == "quote")


def prose(blocks: tuple[Node | str, ...]) -> Iterator[str]:
    """The `paragraphs` that are language: all but the listings."""
    return paragraphs(blocks, leave_out="pre")


class Drop(StrEnum):
    """Why a corpus leaves a page or post out."""

    NOT_A_POST = "not_a_post"
    NOT_FOUND = "not_found"
    CHALLENGE = "challenge"
    PROTECTED = "protected"
    TRUNCATED = "truncated"
    OVERSIZED = "oversized"
    UNREADABLE = "unreadable"
    OPTED_OUT = "opted_out"
    GONE = "gone"
    SHORT = "short"
    UNDATED = "undated"
    LANGUAGE = "language"
    LICENCE = "licence"
    SPAM = "spam"
    DUPLICATE = "duplicate"
    NEAR_DUPLICATE = "near_duplicate"
    SAMPLED_OUT = "sampled_out"
    PAYWALLED = "paywalled"
    REBLOG = "reblog"
    PLACEHOLDER = "placeholder"
    EXCLUDED = "excluded"


Reason = tuple[Drop, str]  # with its detail


@dataclass(frozen=True, slots=True, kw_only=True)
class Provenance:
    """The archived response that a post's text was read from."""

    file: str  # relative to the corpus folder, with forward slashes
    offset: int
    time: str  # of the capture: ISO 8601, UTC, ending in Z
    route: Literal["api", "html", "feed", "export"]
    source: str = "live"  # or commoncrawl, wayback, warc, export
    size: int = 0  # bytes of markup before extraction


@dataclass(frozen=True, slots=True, kw_only=True)
class Comment:
    """A comment, pingback or reaction. `id` and `parent` are WordPress's own numbers."""

    id: int | None = None
    parent: int | None = None
    type: Literal["comment", "pingback", "reaction"] = "comment"
    author: str | None = None
    date: str | None = None
    body: Body = ()
    language: str | None = None
    language_inherited: bool = False  # too short to tell, so taken from the post
    by_author: bool = False  # the post's author wrote it
    depth: int = 1  # 1 for a comment on the post itself
    addressee: int | None = None  # the first of `addressees`
    addressees: tuple[int, ...] = ()  # `id` of the comments whose writers it addresses by name
    orphaned: bool = False  # it answers a comment that the thread does not have
    corrected: tuple[str, ...] = ()  # the fields that the corpus's makers have set
    key: str | None = None  # the lasting name of a comment without `id`: see `comment_keys`

    @property
    def text(self) -> str:
        return "\n\n".join(paragraphs(self.body))

    @property
    def prose(self) -> str:
        """`text` without its listings: what counts as words."""
        return "\n\n".join(prose(self.body))


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """A post with its comments, or as much of one as a dropped page gave.

    Dates are ISO 8601 in the blog's local time, no more precise than their source.
    """

    id: str | None = None  # unique in a corpus, and the same in every build of it
    url: str | None = None
    canonical_url: str | None = None
    blog: str | None = None  # base URL, ending in a slash
    blog_title: str | None = None
    post_id: int | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None
    modified: str | None = None
    categories: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    body: Body = ()
    links: tuple[str, ...] = ()  # absolute targets of the links in the body
    comments: tuple[Comment, ...] = ()
    comments_stated: int | None = None
    trackback_url: str | None = None
    licence: str | None = None  # URL of a Creative Commons licence
    declared_language: str | None = None
    language: str | None = None
    language_confidence: float | None = None
    tdm_reserved: bool = False
    gone: bool = False  # the blog has since deleted it
    marks: Mapping[str, str] = field(default_factory=dict)  # spam, adult or shop: the evidence
    rules: Mapping[str, str] = field(default_factory=dict)  # field name: the rule that gave it
    provenance: Provenance | None = None
    drop: Drop | None = None
    drop_detail: str | None = None
    duplicate_of: str | None = None  # `id` of the post that stayed
    post_type: str = "post"  # or the name of a custom type
    authors: tuple[str, ...] = ()  # each by name, where `author` may name several
    reblog_of: str | None = None  # URL of the post that this one reblogs
    signals: tuple[str, ...] = ()  # what the site asks of others than flux, such as ai-train=no
    doubts: tuple[str, ...] = ()  # names of what may be wrong, such as date or encoding
    corrected: tuple[str, ...] = ()  # the fields that the corpus's makers have set
    attributes: Mapping[str, str] = field(default_factory=dict)  # their own columns, such as genre
    # In a deposit: the id of each deposited text, with its place in the thread that it came from.
    deposited: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def is_heading(self) -> bool:
        """Whether a deposit has only some of this post's comments, and not the post itself."""
        return bool(self.deposited) and self.id not in self.deposited

    @property
    def text(self) -> str:
        """The body without title or comments; an empty line ends each paragraph."""
        return "\n\n".join(paragraphs(self.body))

    @property
    def prose(self) -> str:
        """`text` without its listings: what counts as words."""
        return "\n\n".join(prose(self.body))


def parent_positions(comments: Sequence[Comment]) -> list[int | None]:
    """Where each comment's parent is in `comments`.

    Like WordPress, this hangs a reply on the post if its parent is missing. The same goes for one
    that answers itself, directly or through others.
    """
    positions = {c.id: n for n, c in reversed(list(enumerate(comments))) if c.id is not None}
    parents = [None if c.parent is None else positions.get(c.parent) for c in comments]
    reached_from: dict[int, int] = {}
    for start in range(len(comments)):
        position: int | None = start
        while position is not None and position not in reached_from:
            reached_from[position] = start
            position = parents[position]
        if position is not None and reached_from[position] == start:
            parents[position] = None
    return parents
