"""Posts and comments alike as texts, each with an id and one row of metadata."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from extract.comment_keys import comment_labels
from extract.model import (
    Comment,
    Paragraph,
    Post,
    marked_paragraphs,
    parent_positions,
)
from extract.spans import joined

TextKind = Literal["post", "comment"]
Value = str | int | tuple[str, ...] | None

COLUMNS = (
    "id", "kind", "post", "parent", "url", "blog", "blog_title", "title", "author", "date", "year",
    "language", "categories", "tags", "licence", "marks", "comment_count", "drop",
    "modified", "reblog_of", "by_author", "depth", "addressee", "corrected", "signals",
    "post_type", "authors", "doubts", "type",
)  # fmt: skip
LIST_COLUMNS = ("categories", "tags", "marks", "corrected", "signals", "authors", "doubts")
COMMENT_COLUMNS = (  # inside a post
    "id", "kind", "parent", "author", "date", "year", "language", "by_author", "depth", "addressee",
    "type",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Text:
    """A post, or one of the comments on `post`."""

    id: str
    post: Post
    source: Post | Comment
    parent: str | None = None  # id of the text that a comment answers
    comments: tuple[Text, ...] = ()  # those that are written inside this text
    addressee: str | None = None  # id of the comment that an @name in a comment answers

    @property
    def kind(self) -> TextKind:
        return "post" if isinstance(self.source, Post) else "comment"

    @property
    def year(self) -> int | None:
        return int(self.source.date[:4]) if self.source.date else None

    @property
    def title(self) -> str | None:
        return self.post.title if self.kind == "post" else None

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
            "comment_count": len(post.comments) if self.kind == "post" else None,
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
            "type": source.type if isinstance(source, Comment) else "post",
            **post.attributes,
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


def text_of(post: Post) -> Text:
    """`post`, with its comments inside."""
    assert post.id is not None
    ids = {label: f"{post.id}_{label}" for label in comment_labels(post.comments)}
    in_order = list(ids.values())
    parents = [post.id if n is None else in_order[n] for n in parent_positions(post.comments)]
    comments = tuple(
        Text(identifier, post, comment, parent, addressee=ids.get(f"c{comment.addressee}"))
        for identifier, comment, parent in zip(in_order, post.comments, parents, strict=True)
    )
    return Text(post.id, post, post, comments=comments)


def separate(text: Text) -> list[Text]:
    """A post and each of its comments as texts of their own."""
    return [replace(text, comments=()), *text.comments]
