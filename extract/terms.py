"""The categories and tags of a post, kept apart."""

import re
from unicodedata import normalize
from urllib.parse import unquote

from extract.evidence import Evidence, Value, text_of
from extract.tree import Element

_PREFIXES = {"categories": "category-", "tags": "tag-"}
_OTHER = {"categories": "tags", "tags": "categories"}
_ARCHIVES = {
    "categories": re.compile(
        r"/(?:categor(?:y|ie|ia|ies)|kategori[ea]?|rubrik)/|[?&]cat(?:egory_name)?="
    ),
    "tags": re.compile(r"/(?:tags?|schlagwort|etiqueta|etiquette)/|[?&]tag="),
}
_NO_TERM = re.compile(r"/author/|[?&]author=|/type/|post_format=|^#|^javascript:|/\d{4}/\d\d/")
_NOT_OF_A_SLUG = re.compile(r"[^a-z0-9]+")
_LONGEST = 100


def find_terms(evidence: Evidence, field: str) -> tuple[tuple[str, ...], str] | None:
    """The names that the first matching rule gives for `categories` or `tags`.

    WordPress lists a post's terms by slug among the classes of its wrapper. Slugs are no names,
    but they tell the post's own terms from others.
    """
    own, other = _slugs(evidence, field), _slugs(evidence, _OTHER[field])
    if (
        other
        and not own
        and field == "tags"
        and not any(r.trusted for r in evidence.source.rules[field])
    ):
        return None
    for rule, values in evidence.of(field):
        if not rule.trusted:
            values = [v for v in values if isinstance(v, str) or _is_term(v, field, own, other)]
        names = [text_of(value) for value in values]
        if len(names) == 1 and isinstance(values[0], str):
            names = names[0].split(",")
        names = [name.strip(" ,;#·|") for name in names if len(name) <= _LONGEST]
        if unique := tuple(dict.fromkeys(filter(None, names))):
            return unique, rule.name
    return None


def _slugs(evidence: Evidence, field: str) -> set[str]:
    prefix = _PREFIXES[field]
    names = (n for wrapper in evidence.source.wrappers for n in wrapper.get("class", "").split())
    return {name.removeprefix(prefix) for name in names if name.startswith(prefix)}


def _is_term(link: Element, field: str, own: set[str], other: set[str]) -> bool:
    href = link.get("href", "")
    if _NO_TERM.search(href):
        return False
    slug = href.rstrip("/").rpartition("/")[2].rpartition("=")[2]
    if "category" in link.get("rel", ""):
        return field == "categories"
    if _ARCHIVES[_OTHER[field]].search(href):
        return False
    if _ARCHIVES[field].search(href):
        return True
    return slug in own or not (
        slug in other or (own and slug.isascii() and "%" not in slug and "?" not in href)
    )
