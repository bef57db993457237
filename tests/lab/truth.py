"""Compare the records of a corpus with what the database holds."""

import html
import re
from collections import Counter
from statistics import mean

FLOORS = {
    "posts": 1, "title": 0.98, "date": 1, "author": 0.98, "categories": 0.98, "tags": 0.98,
    "text": 0.95, "comments": 1,
}  # fmt: skip

_UNSEEN = (
    r"(?s)<(script|style|audio|video)\b.*?</\1>|</?(?:a|b|i|em|strong|span|su[bp]|code)\b[^>]*>"
)
_MARKUP = r"(?s)<!--.*?-->|</?[a-zA-Z][^>]*>"


def shortfalls(records, truth):
    """The scores that are below their floor; empty if the corpus matches the database."""
    return {name: score for name, score in compare(records, truth).items() if score < FLOORS[name]}


def compare(records, truth):
    """A score from 0 to 1 for each field. Posts without any text may be kept or left out."""
    empty = {post["id"] for post in truth if not _shown(post["html"])}
    wanted = [post for post in truth if post["id"] not in empty]
    found = [record["post_id"] for record in records if record["post_id"] not in empty]
    by_id = {record["post_id"]: record for record in records}
    pairs = [(by_id.get(post["id"], {}), post) for post in wanted]
    return {
        "posts": _overlap(found, [post["id"] for post in wanted]),
        "date": mean(_same_day(got, want) for got, want in pairs),
        **{name: mean(_same(name, *pair) for pair in pairs) for name in ("title", "author")},
        **{
            name: mean(_same_terms(name, *pair) for pair in pairs)
            for name in ("categories", "tags")
        },
        "text": mean(_text_overlap(got, want) for got, want in pairs),
        "comments": mean([right for pair in pairs for right in _comments(*pair)] or [1]),
    }


def _words(text):
    return re.findall(r"\w+", (text or "").casefold())


def _shown(markup):
    return _words(html.unescape(re.sub(_MARKUP, " ", re.sub(_UNSEEN, "", markup))))


def _overlap(found, wanted):
    both = (Counter(found) & Counter(wanted)).total()
    return 2 * both / (len(found) + len(wanted)) if found or wanted else 1.0


def _text_overlap(got, want):
    return _overlap(_words(got.get("text")), _shown(want["html"]))


def _same(name, got, want):
    return _words(got.get(name)) == _shown(want[name])


def _same_day(got, want):
    return (got.get("date") or "")[:10] == want["date"][:10]


def _same_terms(name, got, want):
    return {tuple(_words(t)) for t in got.get(name, [])} == {tuple(_shown(t)) for t in want[name]}


def _comments(record, post):
    """For each comment whether it is right, and False for each that should not be there."""
    kept = [comment for comment in record.get("comments", []) if comment["type"] == "comment"]
    by_id = {comment["id"]: comment for comment in kept}
    for want in post["comments"]:
        if _shown(want["html"]):
            got = by_id.get(want["id"], {})
            yield (
                got.get("parent") == want["parent"]
                and _same("author", got, want)
                and _same_day(got, want)
                and _text_overlap(got, want) >= 0.8
            )
    yield from [False] * (len(kept) - len(by_id.keys() & {c["id"] for c in post["comments"]}))
