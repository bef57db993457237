"""Which square brackets in a text are the tags of shortcodes.

Any plugin can define a shortcode, so tags are known by their form: by attributes, by a closing
tag, or by a name that is no word. `[sic]`, `[1]` and `[emphasis mine]` have none of these.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from extract.body.listings import PROGRAMMING_LANGUAGES

# No part of a tag holds a bracket, as in WordPress. So each character is read only once.
_NAME = r"[Cc]\+\+|[CcFf]#|(?:[23]d-)?[A-Za-z][A-Za-z0-9_-]*+"
_TAG = re.compile(rf"\[(/?)({_NAME})((?:[\s=/][^\[\]]*+|[:#][^\s\[\]]++)?)\]")
# WordPress curls the quotation marks of a shortcode that it does not know.
_ATTRIBUTE = re.compile(
    r"""(?<![\w-])([\w-]*+)\ ?=\ ?(?:
        ["“”″„«»]([^"“”″„«»]*+)["“”″„«»] | ['‘’′‚]([^'‘’′]*+)['‘’′] | (\S*+)
    )""",
    re.VERBOSE,
)
_MOST_FLAGS = 3  # words beside the attributes; with more, the brackets hold a remark
_TECHNICAL_KEY = re.compile(
    r"\w*(?:ids?|url|src|width|height)|asin|href|link|file|slug|type|size|[wh]"
)
_NO_WORD = re.compile(r"(?!your_)[a-z][a-z0-9-]*_[\w-]+|contact-(?:form|field)(?:-7)?")
_STANDING_ALONE = frozenset(
    """gallery embed latexpage mathjax toc nggallery divider spacer adsense nextpage
    """.split()  # noqa: SIM905
)
# Early plugins took a number straight after the name, as in `[poll=2]`. So does `[n=20]`.
_NUMBERED = frozenset({"poll", "table", "album", "singlepic", "imagebrowser", "thumb", "download"})
# Writers close these in jest, and readers are meant to see them.
_MOCK = re.compile(
    r"(?:sar[ck]as|iron[iy]|rant|snark|joke|sigh|geek|nerd|pedant|cynic|zynis|troll|humou?r"
    r"|off-?topic|klugschei|soapbox|shameless|whine)[a-z-]*"
)
_FORUM_TAGS = frozenset({"b", "i", "u", "s", "url", "link", "img", "quote", "color", "size"})
_CODE = frozenset({"code", "sourcecode", "source", "cc", "cci", "crayon", "pre", "syntax"})
_CODE |= {"c++", "c#", "f#"}
_MAYBE_CODE = frozenset({"text", "plain", "raw"})
BUILDERS = re.compile(r"(?:vc|et_pb|fusion|av|cs|ux)_\w+")  # the tags of page builders
MEDIA = frozenset(
    """audio video embed embedyt youtube vimeo soundcloud dailymotion wpvideo googlevideo flv swf
    googlemaps slideshare slideshow playlist gallery gist img tweet instagram spotify bandcamp
    flickr ted scribd iframe""".split()  # noqa: SIM905
)
_MEDIA_ID = re.compile(r"(?=\D*\d)[\w-]{6,}", re.A)  # as in `[vimeo 123456]`, unlike `[video 2009]`


@dataclass(slots=True, eq=False)
class Tag:
    """An opening or closing tag, or brackets that look like one."""

    start: int
    end: int
    name: str  # in lower case
    is_closing: bool
    attributes: dict[str, str]
    partner: "Tag | None" = None  # the tag that closes this one, or that this one closes

    @property
    def names_language(self) -> bool:
        """Whether it says that it encloses a programming language."""
        named = self.attributes.get("lang") or self.attributes.get("language") or self.name
        if "gutter" in self.attributes or self.name.removeprefix("cc_") in PROGRAMMING_LANGUAGES:
            return True
        return named.lower() in PROGRAMMING_LANGUAGES and (self.name in _CODE or len(named) > 2)

    @property
    def encloses_code(self) -> bool:
        is_pair = self.partner is not None and not self.is_closing
        return is_pair and (self.name in _CODE or self.names_language)

    @property
    def may_enclose_code(self) -> bool:
        return self.partner is not None and not self.is_closing and self.name in _MAYBE_CODE


def may_have_tags(text: str) -> bool:
    return _TAG.search(text) is not None


def find_tags(text: str, *, is_comment: bool = False) -> list[Tag]:
    """The tags of the shortcodes in `text`, in order, without those inside a listing.

    WordPress runs no shortcode in a comment, so a commenter who names one is quoting it. There
    only three kinds count: media players, pairs around code, and a forum's links and styles.
    """
    candidates = list(_candidates(text))
    _pair([tag for tag, _ in candidates])
    tags: list[Tag] = []
    code_end = 0
    for tag, is_certain in candidates:
        opening = tag.partner if tag.partner and tag.is_closing else tag
        if is_comment:
            is_player = tag.name in MEDIA and "://" in text[tag.start : tag.end]
            is_tag = is_player or opening.encloses_code or (tag.partner and tag.name in _FORUM_TAGS)
        else:
            is_mock = not opening.attributes and _MOCK.fullmatch(tag.name)
            is_tag = is_certain or (tag.partner and not is_mock)
        if is_tag and tag.start >= code_end:
            tags.append(tag)
            if tag.partner and tag.encloses_code:
                code_end = tag.partner.start
    return tags


def unwrapped(listing: str) -> str:
    """`listing` without the tags of a code shortcode that encloses all of it."""
    text = listing.strip()
    tags = find_tags(text) if text.startswith("[") else []
    if len(tags) == 2 and tags[0].encloses_code and (tags[0].start, tags[1].end) == (0, len(text)):
        return text[tags[0].end : tags[1].start]
    return listing


def _candidates(text: str) -> Iterator[tuple[Tag, bool]]:
    """What could be a tag, and whether it is one even without a partner."""
    for found in _TAG.finditer(text):
        slash, name, rest = found.groups()
        pairs = _ATTRIBUTE.findall(rest) if "=" in rest else []
        attributes = {key.lower(): "".join(values) for key, *values in pairs}
        is_no_word = _NO_WORD.fullmatch(name) is not None
        flags = (_ATTRIBUTE.sub(" ", rest) if pairs else rest).split()
        if (slash and rest.strip()) or (len(flags) > _MOST_FLAGS and not (is_no_word and pairs)):
            continue
        if slash:
            is_certain = is_no_word or name in MEDIA or name == "caption"
        elif not rest:
            is_index = text[found.start() - 1 : found.start()].isalnum()  # as in row[user_id]
            is_known = is_no_word or name in _STANDING_ALONE
            is_certain = BUILDERS.fullmatch(name) is not None or (is_known and not is_index)
        else:
            is_certain = is_no_word or _has_arguments(name, rest)
        yield Tag(found.start(), found.end(), name.lower(), bool(slash), attributes), is_certain


def _has_arguments(name: str, rest: str) -> bool:
    """Whether `rest` is what a shortcode takes, unlike that of `[mean age=34]` or `[n=20]`."""
    rest = rest.strip()
    if rest == "/" or rest.startswith(("=http", "=//", ":http")):
        return True
    if rest.startswith((":", "#")):
        return name in ("ad", *MEDIA) or ("-" in name and "=" in rest)
    if name.lower() in _NUMBERED and rest[:1] == "=" and rest[1:2].isdigit():
        return True
    if name in MEDIA and (rest.startswith(("http", "=")) or "=" in rest):
        return True
    if name in MEDIA and _MEDIA_ID.fullmatch(rest):
        return True
    first = _ATTRIBUTE.match(rest)
    if not first or not first[1]:
        return False
    is_quoted = first[4] is None
    return is_quoted or "-" in name or _TECHNICAL_KEY.fullmatch(first[1].lower()) is not None


def _pair(tags: list[Tag]) -> None:
    """Give each closing tag the last open one of its name."""
    still_open: dict[str, list[Tag]] = {}
    for tag in tags:
        if not tag.is_closing:
            still_open.setdefault(tag.name, []).append(tag)
        elif waiting := still_open.get(tag.name):
            tag.partner = waiting.pop()
            tag.partner.partner = tag
