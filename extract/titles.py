"""The title of a post, and that of its blog."""

import re

from extract.body import line_of, plain_text
from extract.evidence import Evidence, is_small, text_of
from extract.source import Source

_SEPARATOR = re.compile(r"\s+(?:[|–—»«›‹·•~/⋆-]|::?|>>|<<|//)\s+|\s*[|｜]\s*")
_NOT_A_LETTER = re.compile(r"[\W_]+")
# What themes print for a post without a title.
_PLACEHOLDER = re.compile(
    r"untitled.*|unbenannt|(?:no|ohne|kein|sans|sin|senza|sem|sense|geen|zonder|bez|без|utan|uden"
    r"|uten|fără|tanpa|χωρίς|بدون|ללא)[a-z]*(?:title|titel|titre|título|titolo|títol|tytułu|názvu"
    r"|naslova|названия|заголовка|назви|заглавие|rubrik|tittel|titlu|judul|τίτλο|عنوان|כותרת)"
    r"|naamloos|namnlös|nimetön|başlıksız|címnélkül|無題|无标题|無標題|タイトルなし|제목없음"
)


def key(text: str) -> str:
    """Letters and digits alone: typography differs between a heading and the `title` tag."""
    return _NOT_A_LETTER.sub("", text.casefold())


def find_blog_title(source: Source) -> tuple[str, str] | None:
    head = source.head
    for rule in source.rules["blog_title"]:
        values = [*source.index.select(rule)[:3], *(head.first(name) for name in rule.meta)]
        values += [value for path in rule.jsonld for value in head.linked_data(path)]
        for value in values:
            if (isinstance(value, str) or is_small(value)) and (text := text_of(value)):
                return text, rule.name
    for link in head.links.get("alternate", ()):
        name, arrow, _ = link.get("title", "").partition(" » ")
        if arrow and "rss" in link.get("type", "") and (name := plain_text(name)):
            return name, "feed-link"
    return None


def find_title(evidence: Evidence, blog_title: str | None) -> tuple[str, str] | None:
    """A heading that the page's metadata confirms, or else the likeliest heading or metadata."""
    head, blog = evidence.source.head, key(blog_title or "")
    stated = [head.title, head.first("og:title"), *head.linked_data("Article.headline")]
    claims = [key(text) for text in map(text_of, stated) if text]
    first = None
    for rule, values in evidence.of("title"):
        for value in values[:5]:
            if not (isinstance(value, str) or is_small(value)) or not (text := text_of(value)):
                continue
            if rule.trusted:
                return text, rule.name
            if isinstance(value, str):
                text = _without_blog(text, blog)
            name = key(text)
            if _PLACEHOLDER.fullmatch(name) and not any(name in claim for claim in claims):
                return None
            if not text or (name == blog and not rule.name.endswith("-theme")):
                continue
            if isinstance(value, str):
                return first or (text, rule.name)
            if any(name in claim and 3 * len(name) > len(claim) - len(blog) for claim in claims):
                return text, rule.name
            if value.tag == "h1" or (rule.name.endswith("-theme") and _is_near(evidence, value)):
                first = first or (text, rule.name)
    if first:
        return first
    text = _without_blog(head.title, blog)
    return (text, "title-tag") if text and key(text) != blog else None


def _is_near(evidence: Evidence, element) -> bool:
    return (evidence.scope.level(element) or 0) <= 2


def _without_blog(title: str, blog: str) -> str:
    """Cut the blog's name, and its motto, from either end."""
    for separator in _SEPARATOR.finditer(title) if blog else ():
        before, after = title[: separator.start()], title[separator.end() :]
        if key(before) == blog:
            return re.sub(r"^Blog Archive\W+", "", after)
        rest = key(after)
        if rest.startswith(blog) or (len(rest) > 3 and blog.startswith(rest)):
            return before
    return title
