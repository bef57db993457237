"""All the cleaning that needs only one post: implausible values go, languages come."""

import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from extract.fields.names import split_names
from extract.model import Comment, Post
from extract.replies import with_replies
from flux.clean.doubts import with_doubts
from flux.text.language import with_languages

IMPLAUSIBLE = "implausible"  # in `Post.rules`, starts the entry of a field that was emptied
FIRST_DAY = "1994-01-01"  # of the first online diaries; WordPress imports older platforms' posts

_NO_NAME = re.compile(
    r"n/a|n\.a\.|null|undefined|\(none\)|\(null\)|\[object object\]|-+"
    r"|\{\{.*\}\}|%%?\w+%%?|%(\d\$)?s"  # a template's variable that was never filled in
    r"|(https?://|www\.)\S+",
    re.IGNORECASE,
)

Utterance = TypeVar("Utterance", Post, Comment)


def clean_post(post: Post) -> Post:
    """`post` without implausible values, with its thread settled, its doubts and languages."""
    return with_languages(with_doubts(with_replies(_with_authors(without_implausible(post)))))


def _with_authors(post: Post) -> Post:
    """The API and feeds give one line for all of them."""
    if bool(post.author) == bool(post.authors):
        return post
    return replace(post, authors=split_names(post.author) if post.author else ())


def without_implausible(post: Post) -> Post:
    """Empty the dates and names that cannot be true, and say so in `rules` and `doubts`."""
    last_day = _last_day(post)
    faults = _faults(post, last_day)
    notes = {name: f"{IMPLAUSIBLE}: {fault}" for name, fault in faults.items()}
    of_comments = [_faults(comment, last_day) for comment in post.comments]
    for name, count in Counter(name for found in of_comments for name in found).items():
        notes[f"comment_{name}"] = f"{IMPLAUSIBLE}: {count} of {len(of_comments)}"
    if not notes:
        return post
    comments = tuple(map(_emptied, post.comments, of_comments))
    doubts = {*post.doubts, *(faults.keys() - {"modified"}), *["comments"] * any(of_comments)}
    post = replace(_emptied(post, faults), comments=comments, doubts=tuple(sorted(doubts)))
    return replace(post, rules={**post.rules, **notes})


def _last_day(post: Post) -> str:
    """The latest date that a clock anywhere can have shown when the post was downloaded."""
    time = post.provenance.time if post.provenance else ""
    try:
        return str(date.fromisoformat(time[:10]) + timedelta(days=1))
    except (ValueError, OverflowError):
        return str(datetime.now(UTC).date() + timedelta(days=1))


def _faults(item: Post | Comment, last_day: str) -> dict[str, str]:
    """Why each implausible field is so. The value is not repeated: it may name a person."""
    dates = {"date": item.date, "modified": item.modified if isinstance(item, Post) else None}
    faults = {}
    for name, value in dates.items():
        if value and value[:4] < FIRST_DAY[:4]:
            faults[name] = "before blogging"
        elif value and value[:10] > last_day:
            faults[name] = "after the download"
    if item.author and _NO_NAME.fullmatch(item.author):
        faults["author"] = "not a name"
    return faults


def _emptied(item: Utterance, faults: dict[str, str]) -> Utterance:
    return replace(item, **dict.fromkeys(faults))  # type: ignore[arg-type]
