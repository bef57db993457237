"""The title of a post, and that of its blog."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from extract.fields.evidence import Evidence, is_small, text_of
from extract.fields.names import has_date
from extract.fields.source import Source
from extract.markup.text import one_line
from extract.markup.tree import Element

_SEPARATOR = re.compile(r"\s+(?:[|–—»«›‹·•~/⋆-]|::?|>>|<<|//)\s+|\s*[|｜]\s*")
_KUBRICK = re.compile(r"^[^»]*» Blog.Archive? » ")
_FIRST_LINKS = 20  # of a page, among which is its logo
_PARTS_OF_HEADING = ("span", "small", "strong", "em", "div", "h1", "h2")
_NOT_A_LETTER = re.compile(r"[\W_]+")
# What themes print for a post without a title.
_PLACEHOLDER = re.compile(
    r"untitled(?:post|entry|article)?|unbenannt"
    r"|(?:no|ohne|kein|sans|sin|senza|sem|sense|geen|zonder|bez|без|utan|uden|uten|fără|tanpa|χωρίς"
    r"|بدون|ללא)[a-z]*(?:title|titel|titre|título|titolo|títol|tytułu|názvu"
    r"|naslova|названия|заголовка|назви|заглавие|rubrik|tittel|titlu|judul|τίτλο|عنوان|כותרת)"
    r"|naamloos|namnlös|nimetön|başlıksız|címnélkül|無題|无标题|無標題|タイトルなし|제목없음"
)


@lru_cache(256)
def key(text: str) -> str:
    """Letters and digits alone: typography differs between a heading and the `title` tag."""
    return _NOT_A_LETTER.sub("", text.casefold())


def is_placeholder(title: str) -> bool:
    """Whether a theme might print this for a post without a title. An author might, too."""
    return bool(_PLACEHOLDER.fullmatch(key(title)))


def find_blog_title(source: Source) -> tuple[str, str] | None:
    head = source.head
    for rule in source.rules["blog_title"]:
        values = [*source.index.select(rule)[:3], *(head.first(name) for name in rule.meta)]
        values += [value for path in rule.jsonld for value in head.linked_data(path)]
        for value in values:
            if (isinstance(value, str) or is_small(value)) and (text := text_of(value)):
                return text, rule.name
    return _name_on_home_link(source) or _name_of_feed(source)


def _name_on_home_link(source: Source) -> tuple[str, str] | None:
    """The text of a link to the home page, if the `title` tag has it beside something else."""
    title, home = source.head.title, (source.blog or "").rstrip("/")
    sides = _SEPARATOR.split(title)
    if not home or len(sides) < 2:
        return None
    for link in islice(source.root.iter("a"), _FIRST_LINKS):
        if link.get("href", "").rstrip("/") == home and is_small(link):
            name = text_of(link)
            if key(name) and key(name) in (key(sides[0]), key(sides[-1])):
                return name, "home-link"
    return None


def _name_of_feed(source: Source) -> tuple[str, str] | None:
    """That end of the `title` tag with which the name of the first feed begins."""
    sides = _SEPARATOR.split(source.head.title)
    links = source.head.links["alternate"]
    feed = next((link for link in links if link.get("type") == "application/rss+xml"), None)
    if feed is None or len(sides) < 2:
        return None
    feed_name = text_of(feed.get("title", ""))
    names = [
        side for side in (sides[0], sides[-1]) if key(side) and feed_name.startswith(f"{side} ")
    ]
    return (max(names, key=len), "feed-link") if names else None


class Title(NamedTuple):
    text: str
    rule: str
    element: Element | None = None
    is_doubted: bool = False
    is_trusted: bool = False  # a user's rule, or a learnt one, points to it


def find_title(evidence: Evidence, blog_title: str | None) -> Title | None:
    """A heading that the page's metadata confirms, or else the likeliest heading or metadata."""
    head, blog = evidence.source.head, key(blog_title or "")
    stated = [head.title, head.first("og:title"), *head.linked_data("Article.headline")]
    claims = [key(_without_blog(text_of(text), blog)) for text in dict.fromkeys(stated) if text]
    feeds = [key(link.get("title", "").partition(" » ")[2]) for link in head.links["alternate"]]
    likeliest: Title | None = None
    for title in _candidates(evidence, blog):
        if evidence.is_template("title", title.text):
            continue
        if is_placeholder(title.text) and not any(key(title.text) in claim for claim in claims):
            return None
        if title.is_trusted:
            return title
        if title.element is None:
            return _likelier(likeliest, title, claims)
        is_main = _is_main(evidence, title, is_titled=any(claim != blog for claim in claims))
        is_second = likeliest and not is_main and len(evidence.source.index.find("h1")) == 1
        if likeliest and is_second and _are_variants(likeliest.text, title.text):
            continue
        share = 0.3 if is_main else 0.9 if likeliest else 0.5
        if confirmed := _confirmed(title, claims, share, evidence.source.language):
            return confirmed
        if _links_to_page(title.element, evidence) and any(key(title.text) in c for c in claims):
            return title
        likeliest = likeliest or (title if is_main or _names_feed(title, feeds) else None)
    text = _without_blog(head.title, blog)
    if not text or key(text) == blog:
        return likeliest
    return _likelier(likeliest, Title(text, "title-tag", is_doubted=text == head.title), claims)


def _links_to_page(heading: Element, evidence: Evidence) -> bool:
    """Whether the heading is a link to the post's permalink, as in most early themes."""
    links = heading.iter("a")
    return any(evidence.source.is_own_address(link.get("href", "")) for link in links)


def _names_feed(heading: Title, feeds: list[str]) -> bool:
    """Core names a post's comment feed after the true title, which no SEO plugin changes."""
    name = key(heading.text)
    return len(name) > 12 and any(name in feed and 0 < len(feed) - len(name) < 25 for feed in feeds)


def _likelier(heading: Title | None, stated: Title, claims: list[str]) -> Title:
    """A heading that nothing confirms, or what the metadata states."""
    if not heading:
        return stated
    if not _are_unrelated(heading.text, claims):
        return heading
    return stated if heading.rule == "heading" else heading._replace(is_doubted=True)


def _candidates(evidence: Evidence, blog: str) -> Iterator[Title]:
    headings = evidence.source.index.find("h1")
    if len(headings) == 1 and not _names_blog(headings[0], evidence, blog):
        evidence.scope.add_title(headings[0])  # however its wrappers are named
    elif headings and evidence.source.wrappers:
        for heading in islice(evidence.source.wrappers[0].iter("h1"), 1):
            evidence.scope.add_title(heading)
    for rule, values in evidence.of("title", in_text=True):
        for value in values[:12]:
            if isinstance(value, str):
                if (text := _without_blog(text_of(value), blog)) and key(text) != blog:
                    yield Title(text, rule.name)
            elif rule.trusted:
                if text := text_of(value):
                    yield Title(text, rule.name, value, is_trusted=True)
            elif rule.name.endswith("-theme") or not _names_blog(value, evidence, blog):
                text = text_of(value) if is_small(value) else ""
                yield from [Title(_without_suffix(text, blog), rule.name, value)] if text else ()


def _names_blog(heading: Element, evidence: Evidence, blog: str) -> bool:
    """Whether the heading is the site's name or logo."""
    if blog and is_small(heading) and key(text_of(heading)) == blog:
        return True
    link = heading.find(".//a")
    link = heading.getparent() if link is None else link
    href = "" if link is None else link.get("href", "")
    return href.rstrip("/") in ("", (evidence.source.blog or "").rstrip("/")) and href != ""


def _is_main(evidence: Evidence, title: Title, *, is_titled: bool) -> bool:
    """Whether the heading is to be believed without confirmation."""
    assert title.element is not None
    level = evidence.scope.level(title.element) or 0
    if title.rule.endswith("-theme") and level <= 2:
        return True
    if title.element.tag != "h1" or len(title.text) < 3:
        return False
    if evidence.scope.is_in_body(title.element):  # or it is the author's own subheading
        return is_titled and (evidence.wide or len(evidence.source.index.find("h1")) == 1)
    return len(evidence.source.index.find("h1")) < 4


def _are_unrelated(heading: str, claims: list[str]) -> bool:
    """Such as `Contact us`, which a page builder has made an `h1`."""
    everything = "".join(claims)
    return not any(key(word) in everything for word in heading.split() if len(word) > 3)


def _are_variants(one: str, two: str) -> bool:
    """Authors write one title for readers and a similar one for search engines."""
    return two not in one and len(set(one.lower().split()) & set(two.lower().split())) > 1


def _confirmed(title: Title, claims: list[str], share: float, language: str | None) -> Title | None:
    """The heading if it makes up that share of a claim, or its part without a kicker or date."""
    assert title.element is not None
    name = key(title.text)
    if any(name in claim and len(name) >= share * len(claim) for claim in claims):
        return title
    if any(child.tag in _PARTS_OF_HEADING for child in title.element):
        for piece in map(one_line, title.element.itertext()):
            is_most = 2 * len(piece) > len(title.text)
            if key(piece) in claims and (
                is_most or has_date(title.text.replace(piece, ""), language)
            ):
                return title._replace(text=piece)
    return None


def _without_suffix(heading: str, blog: str) -> str:
    """Some themes print the `title` tag as the heading."""
    before, bar, after = heading.rpartition(" | ")
    return before if bar and key(after) == blog else heading


def _without_blog(title: str, blog: str) -> str:
    """Cut the blog's name, and its motto, from either end."""
    title = _KUBRICK.sub("", title)
    for separator in _SEPARATOR.finditer(title) if blog else ():
        before, after = title[: separator.start()], title[separator.end() :]
        if key(before) == blog:
            return after
        rest = key(after)
        if rest.startswith(blog) or (len(rest) > 3 and blog.startswith(rest)):
            return before
    return title
