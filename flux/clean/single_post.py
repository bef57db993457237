"""The cleaning that needs only one post.

Implausible values are emptied, replies are linked, doubts are noted and languages identified.
"""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from extract.fields.names import split_names
from extract.model import Comment, Post, prose
from extract.replies import with_replies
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


# The traces of text that was decoded wrongly, and could not be repaired.
_GARBLED = re.compile(
    "\ufffd"
    "|(?:[РС][ЂЃ‚ѓ„…†‡€‰Љ‹ЊЌЋЏђ‘’“”•™љ›њќћџЎўЈ¤Ґ¦§Ё©Є¬®Ї°±Ііґµ¶·ё№є»јЅѕї]){3}"  # UTF-8 as 1251
    "|[À-ÖØ-öø-ÿ]{6}"  # Cyrillic, Greek or Hebrew as Windows-1252
    "|â€|[a-z]Ã[\\s?][a-z]"  # UTF-8 as Windows-1252, with a byte lost
    "|(?:[縺繧繝].){3}"  # UTF-8 as Shift JIS
)
# A far faster first test: each match of _GARBLED contains one, and a lone accented letter does not.
_MAYBE_GARBLED = re.compile("[\ufffdРСÀ-ÿ縺繧繝](?:[^\0-\x7f]|(?<=[\ufffdÃ縺繧繝]))")
# What a database leaves of words that its character set lacks.
_LOST_WORDS = re.compile(r"(?<!\S)(?:\?{2,}[,.]? ){3}|\?{20}")


def clean_post(post: Post, languages: Set[str] = frozenset()) -> Post:
    """`post` after the steps that need no other post. `languages` are its blog's, if known."""
    post = without_implausible(post)
    post = _with_authors(post)
    post = with_replies(post)
    post = with_doubts(post)
    return with_languages(post, languages)


def _with_authors(post: Post) -> Post:
    """Make `authors` match `author`. The API and feeds give all of a post's authors in one line."""
    if bool(post.author) == bool(post.authors):
        return post
    return replace(post, authors=split_names(post.author) if post.author else ())


def without_implausible(post: Post) -> Post:
    """Empty the dates and names that cannot be true, and say so in `rules` and `doubts`."""
    last_day = _last_day(post)
    reasons = _implausible_fields(post, last_day)
    notes = {name: f"{IMPLAUSIBLE}: {reason}" for name, reason in reasons.items()}
    of_comments = [_implausible_fields(comment, last_day) for comment in post.comments]
    for name, count in Counter(name for found in of_comments for name in found).items():
        notes[f"comment_{name}"] = f"{IMPLAUSIBLE}: {count} of {len(of_comments)}"
    if not notes:
        return post
    comments = tuple(map(_emptied, post.comments, of_comments))
    doubts = {*post.doubts, *(reasons.keys() - {"modified"})}
    if any(of_comments):
        doubts.add("comments")
    post = replace(_emptied(post, reasons), comments=comments, doubts=tuple(sorted(doubts)))
    return replace(post, rules={**post.rules, **notes})


def _last_day(post: Post) -> str:
    """The latest date that a clock anywhere can have shown when the post was downloaded."""
    time = post.provenance.time if post.provenance else ""
    try:
        return str(date.fromisoformat(time[:10]) + timedelta(days=1))
    except (ValueError, OverflowError):
        return str(datetime.now(UTC).date() + timedelta(days=1))


def _implausible_fields(item: Post | Comment, last_day: str) -> dict[str, str]:
    """The reason for each implausible field. It does not quote the value, which may be a name."""
    dates = {"date": item.date, "modified": item.modified if isinstance(item, Post) else None}
    reasons = {}
    for name, value in dates.items():
        if value and value[:4] < FIRST_DAY[:4]:
            reasons[name] = "before blogging"
        elif value and value[:10] > last_day:
            reasons[name] = "after the download"
    if item.author and _NO_NAME.fullmatch(item.author):
        reasons["author"] = "not a name"
    return reasons


def _emptied(item: Utterance, reasons: dict[str, str]) -> Utterance:
    return replace(item, **dict.fromkeys(reasons))  # type: ignore[arg-type]


def with_doubts(post: Post) -> Post:
    """`post`, with the doubts that its own values raise."""
    if post.drop:
        return post
    doubts = set(post.doubts)
    if len(post.date or "") < len("YYYY-MM-DD"):
        doubts.add("date")
    if _lacks_comments(post):
        doubts.add("comments")
    items: tuple[Post | Comment, ...] = (post, *post.comments)
    texts = (text for item in items for text in (item.author, *prose(item.body)))
    if any(map(_is_garbled, filter(None, (post.title, *texts)))):
        doubts.add("encoding")
    return replace(post, doubts=tuple(sorted(doubts))) if doubts else post


def _lacks_comments(post: Post) -> bool:
    """Whether under half of the stated comments were found; that number may count pingbacks."""
    return len(post.comments) < (post.comments_stated or 0) / 2


def _is_garbled(text: str) -> bool:
    if "??" in text and _LOST_WORDS.search(text):
        return True
    return not text.isascii() and bool(_MAYBE_GARBLED.search(text) and _GARBLED.search(text))
