"""Posts as JSON values: the public record, and the lossless form that a corpus stores."""

from dataclasses import fields
from typing import Any

import msgspec

from extract.model import Comment, Post, Provenance, marked_paragraphs
from extract.spans import joined

_NAMES = {kind: [field.name for field in fields(kind)] for kind in (Post, Comment, Provenance)}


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


def stored_json(post: Post) -> bytes:
    """`to_stored` as JSON, in a fifth of the time that `json` takes."""
    return msgspec.json.encode(post)


def from_stored(stored: bytes) -> Post:
    """The post in the JSON of `to_stored`. Raises `ValueError` if a value is of the wrong kind.

    A field that is missing gets its default, and an unknown one is passed over, so that a
    deposit outlasts the version that wrote it.
    """
    return msgspec.json.decode(stored, type=Post)
