"""Lasting names for comments, which ids, decisions and removals use.

WordPress's number is such a name. A comment whose markup shows no number is named by a hash of its
author, its date and its longest line. No other comment enters that hash. Only letters and digits
count, so it outlasts changes to spaces, emoji, markup and the theme's short lines around the text.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from unicodedata import normalize

from extract.model import Comment, marked_paragraphs

_HASH_BYTES = 6
_TO_THE_MINUTE = len("2020-01-31T12:00")
_NO_LETTERS = re.compile(r"[\W_]+")


def comment_key(comment: Comment) -> str:
    """`c` and WordPress's number, or else `n` and a hash."""
    if comment.id:
        return f"c{comment.id}"
    return comment.key or hashed_key(comment)


def comment_labels(comments: Iterable[Comment]) -> list[str]:
    """Each comment's key. Where several share one, the second gets a 2 appended, and so on."""
    seen: Counter[str] = Counter()
    labels = []
    for comment in comments:
        key = comment_key(comment)
        if comment.id and key in seen:  # a number that is taken names nothing
            key = hashed_key(comment)
        seen[key] += 1
        labels.append(key if seen[key] == 1 else f"{key}{seen[key]}")
    return labels


def with_keys(comments: tuple[Comment, ...]) -> tuple[Comment, ...]:
    """The comments with their `key` set, so that no correction or pseudonym can change it."""
    if all(comment.id for comment in comments):
        return comments
    return tuple(
        comment if comment.id else replace(comment, key=label)
        for comment, label in zip(comments, comment_labels(comments), strict=True)
    )


def shared_key(key: str) -> str:
    """A hashed key without the count that tells a comment from its repetitions."""
    return key[: 1 + 2 * _HASH_BYTES]


def letters(text: str) -> str:
    """Only the letters and digits of `text`, without case."""
    return _NO_LETTERS.sub("", normalize("NFKC", text).casefold())


def hashed_key(comment: Comment) -> str:
    """The key that a comment has if its number is not known."""
    lines = [
        (not paragraph.is_quoted, letters(line))
        for paragraph in marked_paragraphs(comment.body)
        for line in paragraph.text.splitlines()
    ]
    _, longest = max(lines, key=lambda line: (line[0], len(line[1])), default=(True, ""))
    parts = (letters(comment.author or ""), (comment.date or "")[:_TO_THE_MINUTE], longest)
    return "n" + hashlib.blake2b(" ".join(parts).encode(), digest_size=_HASH_BYTES).hexdigest()
