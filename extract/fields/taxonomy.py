"""The categories and tags of a post, kept apart.

WordPress lists a post's terms by slug among the classes of its wrapper. Slugs are no names, but
they tell the post's own terms from others, and lead to names that the theme shows elsewhere.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from detect.address import split
from extract.fields.evidence import Evidence, FieldValue, Value, is_small, pieces, text_of
from extract.fields.slugs import bare, slug_of, spellings
from extract.markup.tree import Element

_PREFIXES = {"categories": ("category-",), "tags": ("tag-", "post_tag-")}
_BOXES = {"categories": ".*categor*", "tags": ".*tags*"}
_OTHER = {"categories": "tags", "tags": "categories"}
_ARCHIVES = {
    "categories": re.compile(
        r"/(?:categor(?:y|ie|ia|ies)|kategori[ea]?|rubrik)/[^?#]|[?&]cat(?:egory_name)?="
    ),
    "tags": re.compile(r"/(?:tags?|schlagwort|etiqueta|etiquette)/[^?#]|[?&]tag="),
}
_NO_TERM = re.compile(r"/author/|[?&]author=|/type/|post_format=|^#|^javascript:|/\d{4}/\d\d/")
_TERM_ID = re.compile(r"\d+-id|id-\d+")  # some themes add a second class for each term
_URL = re.compile("https?://")
_COUNT = re.compile(r" ?\( ?\d+ ?\)$")
_MENU = re.compile("menu|nav")
_LONGEST = 200


def find_terms(evidence: Evidence, field: str) -> FieldValue:
    """The names that the first matching rule gives for `categories` or `tags`."""
    own, other = _slugs(evidence, field), _slugs(evidence, _OTHER[field])
    names: list[str] = []
    name_of_rule, is_only_stated = "post-classes", False
    for rule, values in evidence.of(field, in_text=True):
        links = [value for value in values if not isinstance(value, str)]
        if rule.trusted:
            names = _names(values)
        elif links:
            names = _names([a for a in links if _is_term(a, evidence, field, own, other)])
        elif own or not other or field == "categories":  # keywords are tags only if it has tags
            names = _names(values)
            if own and len(names) > len(own):
                names = [name for name in names if spellings(name) & set(map(bare, own))]
        if names:
            name_of_rule = rule.name
            # Sections and keywords for search engines are often not the post's terms.
            is_only_stated = bool(rule.meta or rule.jsonld) and not (own or rule.trusted)
            if rule.trusted:
                own = []
            break
    if len(names) < len(own):
        names = _completed(names, own, evidence, field)
    is_short = len(names) < len(own) and own != ["uncategorized"]
    return FieldValue(tuple(names) or None, name_of_rule, is_short or is_only_stated)


def _names(values: list[Value] | list[Element]) -> list[str]:
    names = [_name(value) for value in values]
    if len(values) == 1 and isinstance(values[0], str):
        names = names[0].split(",")
    stripped = (name.strip(" ,;·|").lstrip("# ") for name in names if len(name) <= _LONGEST)
    return list(dict.fromkeys(name for name in stripped if name and not _URL.match(name)))


def _name(value: Value) -> str:
    """Without the number of the term's posts, unless its slug has that number too."""
    text = text_of(value)
    if isinstance(value, str) or not (count := _COUNT.search(text)):
        return text
    return (
        text
        if bare(slug_of(value.get("href", ""))).endswith(bare(count[0]))
        and "=" not in value.get("href", "")
        else text[: count.start()]
    )


def _slugs(evidence: Evidence, field: str) -> list[str]:
    names = (n for wrapper in evidence.source.wrappers for n in wrapper.get("class", "").split())
    slugs = (n.partition("-")[2] for n in names if n.startswith(_PREFIXES[field]))
    return list(dict.fromkeys(slug for slug in slugs if slug and not _TERM_ID.fullmatch(slug)))[
        :300
    ]


def _completed(names: list[str], slugs: list[str], evidence: Evidence, field: str) -> list[str]:
    """Add the terms that have no link in the byline, if the page names them."""
    known = {spelling for name in names for spelling in spellings(name)}
    added = []
    for slug in slugs:
        if (letters := bare(slug)) not in known:
            named = chain(_named_elsewhere(slug, evidence, field), _unlinked(evidence, field))
            found = (name for name in named if letters in spellings(name))
            name = next(found, None) or _name_of_archive(slug, evidence, field)
            added += [name] if name and known.isdisjoint(spellings(name)) else []
    return names + added if len(names) + len(added) <= len(slugs) else names


def _named_elsewhere(slug: str, evidence: Evidence, field: str) -> Iterator[str]:
    source = evidence.source
    for rule in source.rules[field]:
        for stated in (
            *map(source.head.linked_data, rule.jsonld),
            *map(source.head.meta.get, rule.meta),
        ):
            yield from _names(list[Value](stated or ()))
    yield from _names(_links_to(slug, evidence))


def _unlinked(evidence: Evidence, field: str) -> Iterator[str]:
    """The plain words in the post's list of terms."""
    for box in evidence.source.index.find(_BOXES[field])[:10]:
        if is_small(box) and evidence.scope.level(box) is not None:
            yield from (name.strip() for text in pieces(box) for name in re.split("[,:]", text))


def _name_of_archive(slug: str, evidence: Evidence, field: str) -> str | None:
    """A renamed term keeps its slug."""
    links = [a for a in _links_to(slug, evidence) if _ARCHIVES[field].search(a.get("href", ""))]
    links = [a for a in links if "tag" in a.get("rel", "") or evidence.scope.level(a)]
    return next(iter(_names(links)), None)


def _links_to(slug: str, evidence: Evidence) -> list[Element]:
    """Menus may call a term what they like, so they do not count."""
    anchors = [] if "*" in slug else [f"[href=*/{slug.lower()}{end}]" for end in ("/", "")]
    links = (link for anchor in anchors for link in evidence.source.index.find(anchor)[:10])
    return [link for link in links if not _is_in_menu(link)]


def _is_in_menu(link: Element) -> bool:
    names = " ".join(f"{e.tag!s} {e.get('class', '')}" for e in islice(link.iterancestors(), 3))
    return bool(_MENU.search(names)) and "cat-item" not in names and "crumb" not in names


def _is_term(
    link: Element, evidence: Evidence, field: str, own: list[str], other: list[str]
) -> bool:
    href = link.get("href", "")
    if _NO_TERM.search(href) or not _is_local(href, evidence.source.blog):
        return False
    slug = slug_of(href)
    if "category" in link.get("rel", ""):
        return field == "categories"
    if _ARCHIVES[_OTHER[field]].search(href) and slug not in own:
        return False
    if slug in own or "%" in slug or "?" in href or _ARCHIVES[field].search(href):
        return True
    return not own and slug not in other


def _is_local(href: str, blog: str | None) -> bool:
    """Tags of Technorati and the like are not the post's; old WordPress.com blogs shared theirs."""
    if not blog or href.startswith(blog) or "//" not in href:
        return True
    return not re.search(r"technorati\.|flickr\.|del\.icio\.us|icerocket\.", split(href).host)
