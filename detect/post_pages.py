"""The URLs of a post's further pages: its parts, and the pages of its comments."""

import re

from detect import paths

_END_OF_PATH = r"(?=/?(?:\?|$))"
_COMMENT_PAGE = re.compile(paths.COMMENT_SEGMENT + _END_OF_PATH)
_PART = re.compile(r"/([0-9]{1,9})" + _END_OF_PATH)
# It begins with the digit, so that the search can skip to one.
_NUMBERED = re.compile(r"[0-9](?:(?<![^/].)|(?<=page[-=].))[0-9]{0,3}/?(?:[#?&]|$)")
_COMMENT_LINK = re.compile(r"#comment-([0-9]{1,18})$")


def is_numbered(href: str) -> bool:
    """A quick test that every link to a further page passes, and most others do not."""
    return _NUMBERED.search(href) is not None


def cut_comment_page(url: str) -> tuple[str, int | None]:
    """The URL without its comment page, and the number of that page."""
    return _cut(url, "cpage", _COMMENT_PAGE)


def cut_part(url: str) -> tuple[str, int | None]:
    """The URL without what may be the number of a part, and that number. It may be a post's id."""
    return _cut(url, "page", _PART)


def cut_reply(url: str) -> tuple[str, int | None]:
    """The URL without the comment that its form answers, and the id of that comment."""
    return _cut_parameter(url, "replytocom")


def part_url(post_url: str, number: int) -> str:
    if "?" in post_url:
        return f"{post_url}&page={number}"
    return f"{post_url}{number}/" if post_url.endswith("/") else f"{post_url}/{number}"


def linked_comment(url: str) -> int | None:
    """The id of the comment that a link leads to."""
    found = _COMMENT_LINK.search(url)
    return int(found[1]) if found else None


def _cut(url: str, parameter: str, segment: re.Pattern[str]) -> tuple[str, int | None]:
    url, number = _cut_parameter(url, parameter)
    if number is None and (found := segment.search(url)):
        return url[: found.start()] + url[found.end() :], int(found[1])
    return url, number


def _cut_parameter(url: str, name: str) -> tuple[str, int | None]:
    if not (found := re.search(rf"[?&]{name}=([0-9]{{1,18}})/?(?:&|$)", url)):
        return url, None
    before, after = url[: found.start() + 1], url[found.end() :]
    return (before + after).rstrip("?&"), int(found[1])
