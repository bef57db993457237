"""Posts as JSON values: the public record, and the lossless form that a corpus stores."""

from dataclasses import fields
from typing import Any

from extract.model import Comment, Drop, Node, Post, Provenance, marked_paragraphs
from extract.spans import joined

_NAMES = {kind: [field.name for field in fields(kind)] for kind in (Post, Comment, Provenance)}
_LISTS = ("categories", "tags", "links", "authors", "signals", "doubts", "corrected")


def _values(item: Post | Comment | Provenance) -> dict[str, Any]:
    return {name: getattr(item, name) for name in _NAMES[type(item)]}


def to_stored(post: Post) -> dict[str, Any]:
    """Everything about `post`, as values that `json` can write."""
    return _values(post) | {
        "comments": [_values(comment) for comment in post.comments],
        "provenance": post.provenance and _values(post.provenance),
    }


def to_record(post: Post) -> dict[str, Any]:
    """The record of `--format jsonl`: plain text takes the place of each body."""
    record = to_stored(post)
    del record["deposited"]
    for values, item in zip([record, *record["comments"]], [post, *post.comments], strict=True):
        assert isinstance(item, Post | Comment)
        del values["body"]
        values["text"], spans = joined([marked_paragraphs(item.body)])
        values |= spans
    return record


def _nodes(stored: list[Any]) -> tuple[Any, ...]:
    return tuple([n if isinstance(n, str) else Node(n[0], _nodes(n[1])) for n in stored])


def _comment(stored: dict[str, Any]) -> Comment:
    values: dict[str, Any] = stored | {"body": _nodes(stored["body"])}
    values["corrected"] = tuple(stored["corrected"])
    values["addressees"] = tuple(stored.get("addressees", ()))
    return Comment(**values)


def from_stored(stored: dict[str, Any]) -> Post:
    """The inverse of `to_stored`, after a trip through JSON."""
    values: dict[str, Any] = stored | {name: tuple(stored[name]) for name in _LISTS}
    values["body"] = _nodes(stored["body"])
    values["comments"] = tuple(_comment(comment) for comment in stored["comments"])
    values["provenance"] = stored["provenance"] and Provenance(**stored["provenance"])
    values["drop"] = stored["drop"] and Drop(stored["drop"])
    return Post(**values)
