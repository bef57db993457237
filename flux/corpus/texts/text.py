"""Posts and comments alike as texts, each with an id and one row of metadata."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from extract.comment_keys import comment_labels
from extract.model import (
    Comment,
    Paragraph,
    Post,
    marked_paragraphs,
    parent_positions,
)
from extract.spans import joined
from flux.corpus.texts.threads import BlogRoles, Turn, signature, turns, writer_value

TextKind = Literal["post", "comment"]
Value = str | int | tuple[str, ...] | None

THREAD_COLUMNS = ("writer", "role", "reply_to_role", "reply_minutes", "newcomer")
COLUMNS = (
    "id", "kind", "post", "parent", "url", "blog", "blog_title", "title", "author", "date", "year",
    "language", "categories", "tags", "licence", "marks", "comment_count", "drop",
    "modified", "reblog_of", "by_author", "depth", "addressee", "corrected", "signals",
    "post_type", "authors", "doubts", "type", "addressees", *THREAD_COLUMNS,
)  # fmt: skip
LIST_COLUMNS = (
    "categories", "tags", "marks", "corrected", "signals", "authors", "doubts", "addressees",
)  # fmt: skip
NUMBER_COLUMNS = ("year", "comment_count", "depth", "reply_minutes")
COMMENT_COLUMNS = (  # inside a post
    "id", "kind", "parent", "author", "date", "year", "language", "by_author", "depth", "addressee",
    "type", "addressees", *THREAD_COLUMNS,
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Text:
    """A post, or one of the comments on `post`."""

    id: str
    post: Post
    source: Post | Comment
    parent: str | None = None  # id of the text that a comment answers
    comments: tuple[Text, ...] = ()  # those that are written inside this text
    addressees: tuple[str, ...] = ()  # ids of the comments whose writers a comment addresses
    turn: Turn = field(default_factory=Turn)

    @property
    def addressee(self) -> str | None:
        return self.addressees[0] if self.addressees else None

    @property
    def writer(self) -> str | None:
        name = signature(self.source) if self.turn.is_named else None
        return name and writer_value(name, self.post.blog or "")

    @property
    def kind(self) -> TextKind:
        return "post" if isinstance(self.source, Post) else "comment"

    @property
    def year(self) -> int | None:
        return int(self.source.date[:4]) if self.source.date else None

    @property
    def title(self) -> str | None:
        return self.post.title if self.type == "post" else None

    @property
    def type(self) -> str:
        """Finer than `kind`: post, comment, pingback, reaction, or in a deposit heading."""
        if isinstance(self.source, Comment):
            return self.source.type
        return "heading" if self.post.is_heading else "post"

    @property
    def comment_count(self) -> int | None:
        if self.type != "post":
            return None
        deposited = self.post.deposited.get(self.id)
        return deposited["comment_count"] if deposited else len(self.post.comments)

    def place_in_thread(self) -> dict[str, Any]:
        """The values that depend on other texts, which a deposit may lack."""
        turn = self.turn._asdict()
        del turn["answers"]
        others = {"parent": self.parent, "addressees": self.addressees}
        return {**turn, **others, "comment_count": self.comment_count}

    def paragraphs(self) -> list[str]:
        """The running text, which for a post begins with its title."""
        return [paragraph.text for paragraph in self.marked_paragraphs()]

    def marked_paragraphs(self) -> list[Paragraph]:
        """Each of `paragraphs`, marked as quoted or as code."""
        title = [Paragraph(self.title)] if self.title else []
        return title + [paragraph for paragraph in self.body_paragraphs() if paragraph.text]

    def body_paragraphs(self) -> Iterator[Paragraph]:
        """Like `marked_paragraphs`, without the title."""
        return marked_paragraphs(self.source.body)

    def record(self) -> dict[str, object]:
        """The metadata, the text without its title, and the quotations and listings in it."""
        text, spans = joined([self.body_paragraphs()])
        return {**self.metadata(), "text": text, **spans}

    def as_post(self) -> Post:
        """The post, without its comments if they are not inside this text."""
        return self.post if self.comments else replace(self.post, comments=())

    def metadata(self) -> dict[str, Value]:
        """A value for each of `COLUMNS`, and those that the makers' own columns have here."""
        post, source = self.post, self.source
        return {
            "id": self.id,
            "kind": self.kind,
            "post": post.id,
            "parent": self.parent,
            "url": self.url,
            "blog": post.blog,
            "blog_title": post.blog_title,
            "title": post.title,
            "author": source.author,
            "date": source.date,
            "year": self.year,
            "language": source.language,
            "categories": post.categories,
            "tags": post.tags,
            "licence": post.licence if self.kind == "post" else None,
            "marks": tuple(sorted(post.marks)),
            "signals": post.signals,
            "comment_count": self.comment_count,
            "drop": post.drop and post.drop.value,
            "modified": post.modified if self.kind == "post" else None,
            "reblog_of": post.reblog_of,
            "by_author": source.by_author if isinstance(source, Comment) else None,
            "depth": source.depth if isinstance(source, Comment) else None,
            "addressee": self.addressee,
            "post_type": post.post_type,
            "corrected": source.corrected,
            "authors": post.authors if self.kind == "post" else (),
            "doubts": post.doubts,
            "type": self.type,
            "addressees": self.addressees,
            **self.thread_columns(),
            **post.attributes,
        }

    def thread_columns(self) -> dict[str, Value]:
        """A value for each of `THREAD_COLUMNS`."""
        return {
            "writer": self.writer,
            "role": self.turn.role,
            "reply_to_role": self.turn.reply_to_role,
            "reply_minutes": self.turn.reply_minutes,
            "newcomer": self.turn.newcomer,
        }

    @property
    def url(self) -> str | None:
        if isinstance(self.source, Comment) and self.source.id and self.post.url:
            return f"{self.post.url.partition('#')[0]}#comment-{self.source.id}"
        return self.post.url


def flat(value: Value) -> str:
    """A value of the metadata on one line, for formats that know only strings."""
    if isinstance(value, bool):
        return str(value).lower()
    text = "|".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    return " ".join(text.split())


def text_of(post: Post, roles: BlogRoles | None = None, *, shown: Post | None = None) -> Text:
    """`post`, with its comments inside. The roles and `newcomer` are None without `roles`.

    `shown` is the post with pseudonyms. The texts are then its own, with the turns of `post`.
    """
    own_turn, *comment_turns = turns(post, roles)
    post = shown or post
    assert post.id is not None
    ids = {label: f"{post.id}_{label}" for label in comment_labels(post.comments)}
    in_order = list(ids.values())
    parents = [post.id if n is None else in_order[n] for n in parent_positions(post.comments)]
    comments = []
    for place, comment in enumerate(post.comments):
        addressees = tuple(ids[f"c{n}"] for n in comment.addressees if f"c{n}" in ids)
        identifier, turn = in_order[place], comment_turns[place]
        comments.append(Text(identifier, post, comment, parents[place], (), addressees, turn))
    text = Text(post.id, post, post, comments=tuple(comments), turn=own_turn)
    return _as_deposited(text) if post.deposited else text


def _as_deposited(text: Text) -> Text:
    """`text` with the values that `place_in_thread` gave when it was deposited."""
    place = text.post.deposited.get(text.id, {})
    return replace(
        text,
        parent=place.get("parent"),
        addressees=tuple(place.get("addressees", ())),
        turn=Turn(**{name: place[name] for name in Turn._fields if name in place}),
        comments=tuple(map(_as_deposited, text.comments)),
    )


def separate(text: Text) -> list[Text]:
    """A post and each of its comments as texts of their own."""
    return [replace(text, comments=()), *text.comments]
