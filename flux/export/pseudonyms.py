"""Posts with pseudonyms in the place of names, and masks in the place of contact details."""

import hmac
import logging
import os
import secrets
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Self

from extract.comment_keys import comment_labels
from extract.model import Body, Node, Post, inline_text
from flux.corpus.snapshot import Snapshot
from flux.errors import CorpusError
from flux.export.contacts import Edit, contact_masks
from flux.export.mentions import Mentions
from flux.export.people import People, key
from flux.export.review import Replacement, Review, WordList
from flux.export.vocabulary import Usage, Vocabulary
from flux.store.folder import CorpusFolder

log = logging.getLogger(__name__)

KEY_FILE = "pseudonym.key"
_KEY_BYTES = 32
_CONTEXT = 40  # characters on each side of a replacement

_Finder = Callable[[str], list[Edit]]


@dataclass(frozen=True, slots=True)
class Pseudonyms:
    """The same key gives the same name the same pseudonym, in every blog and every export."""

    secret: bytes = field(repr=False)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    keep: WordList = field(default_factory=WordList)
    hide: WordList = field(default_factory=WordList)
    on_replacement: Callable[[Replacement], object] = lambda replacement: None

    @classmethod
    def of(cls, corpus: CorpusFolder) -> Self:
        """With the corpus's key, which is made on first use."""
        path = corpus.path / KEY_FILE
        with suppress(FileExistsError), open(path, "xb", opener=_private) as stream:
            stream.write(f"{secrets.token_hex(_KEY_BYTES)}\n".encode())
            stream.flush()
            os.fsync(stream.fileno())
            log.info("Made the key %s. Back it up: another key gives other pseudonyms.", path)
        with suppress(ValueError):
            if len(secret := bytes.fromhex(path.read_text(encoding="utf-8-sig"))) == _KEY_BYTES:
                return cls(secret)
        raise CorpusError(f"{path} is damaged. Restore it, or delete it to get new pseudonyms.")

    def for_name(self, name: str) -> str:
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        return f"user_{hmac.digest(self.secret, plain.encode(), 'sha256')[:6].hex()}"

    def apply(self, post: Post) -> Post:
        """`post` without the names of its thread. Its addresses stay, so that it can be cited."""
        find = self.finder(post)

        def noted(field: str, label: str = "", find: _Finder = find) -> _Finder:
            def find_and_note(text: str) -> list[Edit]:
                for start, end, new, rule in (edits := find(text)):
                    around = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
                    where = field, label, post.id or "", post.url or ""
                    self.on_replacement(Replacement(text[start:end], new, rule, *around, *where))
                return edits

            return find_and_note

        def line(field: str, text: str) -> str:
            return _edited(text, 0, noted(field)(text))

        def author(field: str, name: str, label: str = "") -> str:
            return noted(field, label, self._whole)(name)[0].replacement

        comments = tuple(
            replace(
                comment,
                author=comment.author and author("author", comment.author, label),
                body=_body(comment.body, noted("text", label)),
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
            body=_body(post.body, noted("text")),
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

    def finder(self, post: Post) -> _Finder:
        """Gives the edits for any text of this thread."""
        people = People(post, Usage(self.vocabulary, post))
        mentions = Mentions(people, self.for_name)

        def find(text: str) -> list[Edit]:
            kept = list(self.keep.spans(text))
            found = [*contact_masks(text), *mentions.edits(text)]
            edits = [e for e in found if not any(a <= e.start and e.end <= b for a, b in kept)]
            for start, end in self.hide.spans(text):
                known = people.forms.get(key(text[start:end]))
                name = known.name if known else text[start:end]
                edits.append(Edit(start, end, self.for_name(name), "listed"))
            return _disjoint(edits)

        return find

    def _whole(self, name: str) -> list[Edit]:
        return [Edit(0, len(name), self.for_name(name), "author")]


@contextmanager
def open_pseudonyms(snapshot: Snapshot, review: Review, export: object) -> Iterator[Pseudonyms]:
    """For one export. The list of replacements appears when the block has succeeded."""
    keep, hide = review.word_lists()
    with review.open_list(export) as note:
        secret = Pseudonyms.of(CorpusFolder(snapshot.path)).secret
        yield Pseudonyms(secret, Vocabulary.of(snapshot), keep, hide, note)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _disjoint(edits: Iterable[Edit]) -> list[Edit]:
    """In order. Edits that overlap become one, with the replacement of the first and longest."""
    merged: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if merged and edit.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(edit.end, merged[-1].end))
        else:
            merged.append(edit)
    return merged


def _body(body: Body, find: _Finder) -> Body:
    return tuple(_block(block, find) for block in body)


def _block(block: Node, find: _Finder) -> Node:
    if block.kind not in ("p", "heading", "caption", "pre"):
        return Node(
            block.kind, _body(tuple(c for c in block.children if isinstance(c, Node)), find)
        )
    edits = find(inline_text(block))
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
