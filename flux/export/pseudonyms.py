"""Posts with pseudonyms in the place of names, and masks in the place of contact details."""

import hmac
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache

from extract.comment_keys import comment_labels
from extract.model import Body, Comment, Node, Post, inline_text
from flux.corpus.snapshot import Snapshot
from flux.export.aliases import add_aliases
from flux.export.blog_writers import BlogWriters, lines_of
from flux.export.contacts import Edit, contact_masks, is_surely_phone, may_have_contacts
from flux.export.mentions import Mentions, Passage
from flux.export.people import People, Voice
from flux.export.review import Replacement, Review, WordList
from flux.export.roster import Roster, key
from flux.export.vocabulary import Usage, Vocabulary
from flux.store.pseudonym_key import key_for_export

_CONTEXT = 40  # characters on each side of a replacement
_LINES = ("p", "heading", "caption", "pre")

_Finder = Callable[[Passage], list[Edit]]


@dataclass(frozen=True, slots=True)
class Pseudonyms:
    """The same key gives the same name the same pseudonym, in every blog and every export."""

    secret: bytes = field(repr=False)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    writers_of: Callable[[str], Roster] = lambda blog: Roster()
    keep: WordList = field(default_factory=WordList)
    hide: WordList = field(default_factory=WordList)
    on_replacement: Callable[[Replacement], object] = lambda replacement: None

    def for_name(self, name: str) -> str:
        return _pseudonym(self.secret, name)

    def apply(self, post: Post) -> Post:
        """`post` without the names of its blog's writers. Its addresses stay, for citations."""
        thread = ThreadEditor(self, post)
        blogger = thread.voice()
        lines_change = thread.may_change("\n".join(lines_of(post)))

        def noted(field: str, label: str = "", find: _Finder = thread.edits) -> _Finder:
            def find_and_note(passage: Passage) -> list[Edit]:
                text = passage.text
                for start, end, new, rule in (edits := find(passage)):
                    around = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
                    where = field, label, post.id or "", post.url or ""
                    self.on_replacement(Replacement(text[start:end], new, rule, *around, *where))
                return edits

            return find_and_note

        def line(field: str, text: str) -> str:
            edits = noted(field)(Passage(text, (), blogger)) if lines_change else []
            return _edited(text, 0, edits) if edits else text

        def body(text: Post | Comment, voice: Voice, label: str = "") -> Body:
            if not thread.may_change(text.text):
                return text.body
            return _body(text.body, noted("text", label), voice)

        def author(field: str, name: str, label: str = "") -> str:
            return noted(field, label, self._whole)(Passage(name))[0].replacement

        comments = tuple(
            replace(
                comment,
                author=comment.author and author("author", comment.author, label),
                body=body(comment, thread.voice(comment), label),
            )
            for comment, label in zip(post.comments, comment_labels(post.comments), strict=True)
        )
        return replace(
            post,
            author=post.author and author("author", post.author),
            authors=tuple(author("authors", name) for name in post.authors),
            title=post.title and line("title", post.title),
            blog_title=post.blog_title and line("blog_title", post.blog_title),
            categories=tuple(line("categories", name) for name in post.categories),
            tags=tuple(line("tags", name) for name in post.tags),
            attributes={name: line(name, value) for name, value in post.attributes.items()},
            body=body(post, blogger),
            comments=comments,
            # These can quote the page, in forms in which no name can be recognised.
            links=(),
            rules={},
            marks=dict.fromkeys(post.marks, "withheld"),
            drop_detail=None,
            canonical_url=None,
            trackback_url=None,
            reblog_of=None,
        )

    def _whole(self, name: Passage) -> list[Edit]:
        return [Edit(0, len(name.text), self.for_name(name.text), "author")]


class ThreadEditor:
    """Finds what is to be replaced in a post and its comments."""

    def __init__(self, pseudonyms: Pseudonyms, post: Post) -> None:
        self._pseudonyms = pseudonyms
        blog = pseudonyms.writers_of(post.blog or "")
        self._people = People(post, blog, Usage(pseudonyms.vocabulary, post))
        add_aliases(self._people, post)
        self._mentions = Mentions(self._people, pseudonyms.for_name)

    def voice(self, comment: Comment | None = None) -> Voice:
        return self._people.voice(comment)

    def may_change(self, text: str) -> bool:
        """One look at a whole text, which spares most a look at each of their passages."""
        is_listed = bool(self._pseudonyms.hide.phrases)
        return is_listed or may_have_contacts(text) or self._mentions.may_be_in(text)

    def edits(self, passage: Passage) -> list[Edit]:
        text, keep, hide = passage.text, self._pseudonyms.keep, self._pseudonyms.hide
        edits = [*contact_masks(text), *self._mentions.edits(passage)]
        if passage.code:  # where rows of digits are data, and no phone numbers
            edits = [e for e in edits if e.rule != "phone" or not _is_data(passage, e)]
        if edits and keep.phrases:
            kept = list(keep.spans(text))
            edits = [e for e in edits if not any(a <= e.start and e.end <= b for a, b in kept)]
        for start, end in hide.spans(text) if hide.phrases else ():
            known = self._people.form(key(text[start:end]))
            name = known.name if known else text[start:end]
            edits.append(Edit(start, end, self._pseudonyms.for_name(name), "listed"))
        return _disjoint(edits) if edits else edits


@contextmanager
def open_pseudonyms(snapshot: Snapshot, review: Review, export: object) -> Iterator[Pseudonyms]:
    """For one export. The list of replacements appears when the block has succeeded."""
    keep, hide = review.word_lists()
    with review.open_list(export) as note:
        secret = key_for_export(snapshot.root if snapshot.deposit else snapshot.path)
        yield Pseudonyms(secret, Vocabulary.of(snapshot), BlogWriters(snapshot), keep, hide, note)


def passage_of(line: Node, voice: Voice) -> Passage:
    """A paragraph, heading, caption or listing, with the places of its code."""
    text = inline_text(line)
    if line.kind == "pre":
        return Passage(text, [(0, len(text))], voice)
    is_plain = len(line.children) == 1 and isinstance(line.children[0], str)
    return Passage(text, () if is_plain else list(_code_spans(line, 0)), voice)


@lru_cache(1 << 14)
def _pseudonym(secret: bytes, name: str) -> str:
    # Not `name_key`, which may change: a pseudonym never does.
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return f"user_{hmac.digest(secret, plain.encode(), 'sha256')[:6].hex()}"


def _is_data(passage: Passage, number: Edit) -> bool:
    return passage.is_code_at(number.start) and not is_surely_phone(passage.text, number)


def _code_spans(node: Node, offset: int) -> Iterator[tuple[int, int]]:
    for child in node.children:
        length = len(inline_text(child))
        if isinstance(child, Node):
            is_code = child.kind == "code"
            yield from [(offset, offset + length)] if is_code else _code_spans(child, offset)
        offset += length


def _disjoint(edits: Iterable[Edit]) -> list[Edit]:
    """In order. Edits that overlap become one, with the replacement of the first and longest."""
    merged: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if merged and edit.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(edit.end, merged[-1].end))
        else:
            merged.append(edit)
    return merged


def _body(body: Body, find: _Finder, voice: Voice) -> Body:
    return tuple(_block(block, find, voice) for block in body)


def _block(block: Node, find: _Finder, voice: Voice) -> Node:
    if block.kind not in _LINES:
        blocks = tuple(child for child in block.children if isinstance(child, Node))
        return Node(block.kind, _body(blocks, find, voice))
    edits = find(passage_of(block, voice))
    return _inline(block, 0, edits) if edits else block


def _inline(node: Node, offset: int, edits: list[Edit]) -> Node:
    """Edit a paragraph as a whole, because bold or italic can begin in the middle of a name."""
    children: list[Node | str] = []
    for child in node.children:
        if isinstance(child, str):
            children += filter(None, [_edited(child, offset, edits)])
        elif (new := _inline(child, offset, edits)).children or not child.children:
            children.append(new)
        offset += len(inline_text(child))
    return Node(node.kind, tuple(children))


def _edited(text: str, offset: int, edits: list[Edit]) -> str:
    """`text`, which begins at `offset` in what the edits refer to, with the edits made."""
    pieces, done = [], 0
    for start, end, replacement, _ in edits:
        if end > offset and start < offset + len(text):
            if start >= offset:
                pieces += [text[done : start - offset], replacement]
            done = end - offset
    return "".join(pieces) + text[done:]
