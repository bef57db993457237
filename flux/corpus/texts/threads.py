"""A text's place in its thread and on its blog: who wrote it, whom it answers, and how fast."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from detect.urls import blog_key
from extract.model import Comment, Post, parent_positions
from flux.text.keys import name_key

Role = Literal["owner", "visitor"]

# What WordPress prints, or a reader types, in the place of a name.
_NO_NAMES = """
    anonymous anon anonym anonyme anonymus anónimo anônimo anonimo anònim anoniem anonim anonimowy
    anonymní anonymný anonimni anonimno anonyymi nimetön névtelen anonüümne anonīms anonimas
    аноним анонимно анонимный анонимен анонім анонімний ανώνυμος אנונימי مجهول ناشناس
    匿名 匿名用户 名無し 익명 นิรนาม unknown guest gast invité invitado visitor
"""
_NO_NAME_KEYS = frozenset(map(name_key, ["", "غير معروف", "ẩn danh", *_NO_NAMES.split()]))
_STOCK_LOGINS = frozenset({"admin", "administrator", "administrador", "webmaster", "user", "root"})
_TO_THE_MINUTE = len("2020-01-31T12:00")


@dataclass(frozen=True, slots=True)
class BlogRoles:
    """What only the whole blog can tell of its texts."""

    owners: frozenset[str]  # the `name_key` of each name under which an owner writes
    owner_comments: bool  # one of those names stands under a comment
    first_comments: Mapping[str, tuple[str, int]]  # by that key: the post's id, and the place


class Turn(NamedTuple):
    """The values of one text. None stands for what does not apply, or is not known."""

    is_named: bool = False  # it has a writer
    answers: int | None = None  # the place of the text that it answers: 0 is the post
    reply_minutes: int | None = None
    role: Role | None = None
    reply_to_role: Role | None = None
    newcomer: bool | None = None


def turns(post: Post, blog: BlogRoles | None) -> list[Turn]:
    """Of the post, and then of each comment. Without `blog`, the roles and `newcomer` are None."""
    texts: list[Post | Comment] = [post, *post.comments]
    keys = [person_key(signature(text)) for text in texts]
    roles = [_role(text, blog, is_signed=is_a_person(keys[0])) if blog else None for text in texts]
    found = []
    for place, answers in enumerate([None, *_answered_places(post)]):
        key, role, newcomer = keys[place], roles[place], None
        if blog and key and role and place > 0:
            newcomer = role == "visitor" and blog.first_comments.get(key) == (post.id, place)
        minutes = answered_role = None
        if answers is not None:
            answered_role = roles[answers]
            if answers > 0 or "date" not in post.doubts:
                minutes = minutes_between(texts[answers].date, texts[place].date)
        found.append(Turn(bool(key), answers, minutes, role, answered_role, newcomer))
    return found


def signature(text: Post | Comment) -> str | None:
    """The name under a text. A joint post has its first author's. A pingback or like has none."""
    if isinstance(text, Post):
        return text.authors[0] if text.authors else text.author
    return text.author if text.type == "comment" else None


@lru_cache(maxsize=1 << 14)
def person_key(name: str | None) -> str | None:
    """The same for all spellings of a name. None for "Anonymous", which names nobody."""
    key = name_key(name or "")
    return None if key in _NO_NAME_KEYS else key


def is_a_person(key: str | None) -> bool:
    """False for no name, and for a stock login, whose holder may comment under any name."""
    return bool(key) and key not in _STOCK_LOGINS


def writer_value(name: str, blog: str) -> str:
    """A value of the column `writer`, such as `Ann (ann.example)`."""
    return f"{name} ({_short_address(blog)})"


def name_in(writer: str) -> str:
    """The name in a `writer_value`."""
    return writer.rpartition(" (")[0]


_short_address = lru_cache(maxsize=64)(blog_key)


def minutes_between(earlier: str | None, later: str | None) -> int | None:
    """None unless both dates have a time of day, and are in this order."""
    start, end = _minute(earlier), _minute(later)
    if start is None or end is None:
        return None
    if start.tzinfo is None or end.tzinfo is None:  # both are in the blog's local time
        start, end = start.replace(tzinfo=None), end.replace(tzinfo=None)
    return (end - start) // timedelta(minutes=1) if start <= end else None


def _minute(date: str | None) -> datetime | None:
    if not date or len(date) < _TO_THE_MINUTE:
        return None
    try:
        return datetime.fromisoformat(date).replace(second=0, microsecond=0)
    except ValueError:
        return None


def _role(text: Post | Comment, blog: BlogRoles, *, is_signed: bool) -> Role | None:
    """`is_signed` says whether the post of the thread names its author."""
    if isinstance(text, Post):
        return "owner"
    if text.type != "comment":
        return None
    if text.by_author or person_key(text.author) in blog.owners:
        return "owner"
    # Under an unsigned post any commenter may be its author, unless the owner's comments are known.
    return "visitor" if is_signed or blog.owner_comments else None


def _answered_places(post: Post) -> list[int | None]:
    """For each comment: the place of its parent, else of its first addressee, else of the post."""
    places = {each.id: place for place, each in enumerate(post.comments, 1) if each.id}
    answered: list[int | None] = []
    for comment, parent in zip(post.comments, parent_positions(post.comments), strict=True):
        if comment.type != "comment" or comment.orphaned:
            answered.append(None)
        elif parent is not None:
            answered.append(parent + 1)
        else:
            answered.append(places.get(comment.addressee or 0, 0))
    return answered
