"""What is counted of each post."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from detect.urls import blog_key
from extract.model import Comment, Drop, Post, prose
from flux.clean.licence import parse_licence
from flux.clean.single_post import IMPLAUSIBLE
from flux.text.tokens import count_tokens

Counts = Counter[tuple[str, str]]  # by measure and key

POST_FIELDS = (
    "title", "author", "date", "modified", "categories", "tags", "language", "declared_language",
    "licence", "post_id", "blog_title", "comments_stated",
)  # fmt: skip
COMMENT_FIELDS = ("id", "author", "date", "language")
UNIDENTIFIED = "unidentified"
NO_LICENCE = "none stated"

_NOT_GOT = {Drop.NOT_A_POST, Drop.NOT_FOUND, Drop.CHALLENGE, Drop.UNREADABLE}
_MACHINE_TEXT_SINCE = "2022-11"  # when ChatGPT came out
_DEEPEST_BASE = 4  # path segments
# A base path does not go on after a date, a file or one of WordPress's folders.
_LAST_OF_A_BASE = re.compile(r"\d+|.*\..*|wp-.*|category|tag")


def count_post(post: Post, counts: Counts) -> None:
    """Add a post, kept or dropped, to the counts."""
    size = post.provenance.size if post.provenance else 0
    counts["sum", "pages"] += 1
    counts["sum", "bytes_extracted_from"] += size
    for mark in post.marks:
        counts["mark_dropped" if post.drop else "mark_kept", mark] += 1
    for signal in post.signals:
        counts["signal_dropped" if post.drop else "signal_kept", signal] += 1
    if post.drop not in _NOT_GOT:
        _count_arrival(post, counts)
    if post.drop:
        counts["drop", post.drop.value] += 1
    else:
        counts["sum", "bytes_of_kept_markup"] += size
        _count_kept(post, counts)
        count_comments(post, counts)


def count_comments(post: Post, counts: Counts) -> None:
    for comment in post.comments:
        _count_comment(comment, counts)


def link_targets(post: Post) -> Iterator[str]:
    """For each link, the longest start of its key that could be a blog's."""
    for link in post.links:
        host, *segments = blog_key(link).split("/", _DEEPEST_BASE + 1)
        kept = [host]
        for segment in islice(segments, _DEEPEST_BASE):
            kept.append(segment)
            if _LAST_OF_A_BASE.fullmatch(segment):
                break
        yield "/".join(kept)


def _count_arrival(post: Post, counts: Counts) -> None:
    """What the download got, whatever the filters then made of it."""
    counts["sum", "posts_got"] += not post.gone
    counts["sum", "comments_got"] += sum(comment.type == "comment" for comment in post.comments)
    if post.comments_stated is not None:
        counts["sum", "posts_stating"] += 1
        counts["sum", "comments_stated"] += post.comments_stated
        counts["sum", "comments_missing"] += max(0, post.comments_stated - len(post.comments))
    counts["year_dropped" if post.drop else "year_posts", _year(post)] += 1


def _count_kept(post: Post, counts: Counts) -> None:
    language = post.language or UNIDENTIFIED
    counts["sum", "posts"] += 1
    counts["sum", "posts_with_comments"] += any(c.type == "comment" for c in post.comments)
    counts["language_posts", language] += 1
    counts["licence", _licence_name(post.licence)] += 1
    _count_text(post, "post", _year(post), counts)
    counts.update(("corrected", name) for name in post.corrected)
    if post.declared_language and post.language and post.declared_language != post.language:
        counts["disagreement", f"{post.declared_language} {post.language}"] += 1
    for name in POST_FIELDS:
        counts["post_field", name] += getattr(post, name) not in (None, "", ())
    counts["sum", "posts_with_doubts"] += bool(post.doubts)
    for doubt in post.doubts:
        counts["doubt", doubt] += 1
    for name, rule in post.rules.items():
        if rule.startswith(IMPLAUSIBLE):
            many = re.search(r"(\d+) of \d+$", rule)
            counts["implausible", name] += int(many[1]) if many else 1


def _count_comment(comment: Comment, counts: Counts) -> None:
    language = comment.language or UNIDENTIFIED
    counts["sum", f"{comment.type}s"] += 1
    year = comment.date[:4] if comment.date else "undated"
    _count_text(comment, "comment", year, counts)
    counts.update(("corrected", f"{name} of a comment") for name in comment.corrected)
    if comment.type == "comment":
        counts["language_comments", language] += 1
        counts["year_comments", year] += 1
        for name in COMMENT_FIELDS:
            counts["comment_field", name] += getattr(comment, name) not in (None, "")


def _count_text(source: Post | Comment, kind: str, year: str, counts: Counts) -> None:
    """Tokens are counted as the index counts them: with the title, and without listings."""
    title = [source.title] if isinstance(source, Post) and source.title else []
    tokens = sum(count_tokens(each, source.language) for each in (*title, *prose(source.body)))
    text = "\n".join([*title, source.text])
    counts["sum", f"{kind}_tokens"] += tokens
    counts["sum", "bytes_of_text"] += len(text.encode())
    counts["language_tokens", source.language or UNIDENTIFIED] += tokens
    counts["year_tokens", year] += tokens
    if (source.date or "") >= _MACHINE_TEXT_SINCE:
        counts["sum", "tokens_since_2022_11"] += tokens
    elif _may_be_young(source):
        counts["sum", "tokens_perhaps_since_2022_11"] += tokens


def _may_be_young(source: Post | Comment) -> bool:
    """Whether a text has no date, only the year 2022, or a change from that November on."""
    changed = source.modified if isinstance(source, Post) else None
    return (
        _MACHINE_TEXT_SINCE.startswith(source.date or "") or (changed or "") >= _MACHINE_TEXT_SINCE
    )


def _year(post: Post) -> str:
    if post.date:
        return post.date[:4]
    return IMPLAUSIBLE if post.rules.get("date", "").startswith(IMPLAUSIBLE) else "undated"


def _licence_name(url: str | None) -> str:
    return " ".join(filter(None, parse_licence(url))) if url else NO_LICENCE
