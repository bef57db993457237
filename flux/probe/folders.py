"""Which URLs of a host are so alike that the answers for some can stand for the rest."""

import re

from detect.address import split

_LIKE_A_POST = re.compile(r"[-_.%]|^\d+$")
_LIKE_A_NAME = re.compile(r"[^\W\d_]+[-_.](?!html?$|php$)[^\W\d_]+")
_YEAR = re.compile(r"(?:19|20)\d\d")


def ends_like_a_post(url: str) -> bool:
    """False if the last segment is one plain word, which may name a blog of its own."""
    segments = split(url).segments
    return bool(segments and _LIKE_A_POST.search(segments[-1]))


def may_name_a_blog(url: str) -> bool:
    """Whether `url` is two words at the top of its host, as blogs in folders have: /anna-m/."""
    segments = split(url).segments
    return len(segments) == 1 and _LIKE_A_NAME.fullmatch(segments[0]) is not None


def folder_key(url: str) -> str:
    """The folder of `url`, with # for each part of a date, so that all months count as one.

    In the first segment only a year counts, since another number there may name a blog.
    """
    names = []
    for depth, segment in enumerate(split(url).segments[:-1]):
        is_date = segment.isdecimal() if depth > 0 else _YEAR.fullmatch(segment)
        names.append("#" if is_date else segment)
    return "/".join(names)
