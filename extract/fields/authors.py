"""Who wrote a post, as its byline or its metadata says."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from extract.dates.parse import read_date
from extract.fields.evidence import Evidence, FieldValue, Found, Value, is_small, pieces, text_of
from extract.fields.names import (
    is_joint,
    is_name_like,
    split_names,
    without_lead_in,
    without_trailer,
)
from extract.fields.slugs import bare, slug_of, spellings
from extract.fields.titles import key
from extract.fields.written_byline import WRITTEN, has_unread_name, names_in_line
from extract.markup.tree import Element

_LABEL = re.compile(r"^[^\d:：]{1,25}[:：](?!//)\s*(?=\S)|^about\b(?! the)\s*", re.I)
_TRAILER = re.compile(r"\s+(?:[|•·/–—-]|(?i:updated|published|posted))(?:\s.*|:)?$|\s@\w+$")
_FILED = re.compile(r"\s(?:in|under|unter|dans)(?:\s.*)?$")
_NOT_A_NAME = re.compile(
    r"https?:|\d{4}\b.*\d|\d\W+\d{4}|^\W*$|^(?:photo|foto|image|bild)\w*\s?(?:[:：]|by |von )"
    r"|^(?:(?:about |the )*authors?|posted|written|published|archives?|page|profile|website|bio)$"
    # What the link in an author's box says.
    r"|^(?:view|see|read|learn|show|all|more) (?:all|more|full|posts|articles|archives?|profile)\b"
    r"| (?:anzeigen|ansehen|erfahren)\b|^(?:voir|ver|afficher) (?:tous|plus|tod[ao]s|más)\b|[→»]$",
    re.I,
)
# An author's archive has a name after this. Without one, it is a page such as "About the author".
_PAGE_ABOUT_AUTHORS = re.compile(r"/auth?ors?/(?:index\.html?)?$")
_ROLE = re.compile(r"job|role|position")
_LONGEST = 80
_MOST = 8  # authors of one post
_ENOUGH = 3  # sources that are compared


class _Credit(NamedTuple):
    """The names that one rule finds."""

    names: tuple[str, ...]
    rule: str
    is_stated: bool  # in metadata, and not shown

    @property
    def people(self) -> set[str]:
        return {key(person) for name in self.names for person in split_names(name)}

    @property
    def words(self) -> set[str]:
        return {word for name in self.names for word in re.findall(r"\w{3,}", name.casefold())}


def find_authors(evidence: Evidence, blog_title: str | None) -> FieldValue | None:
    """The names of the first rule that gives a person. The blog's own name counts if none does."""
    credited = list(islice(_credits(evidence), _ENOUGH))
    if not credited:
        return FieldValue(None, "", is_doubted=True) if has_unread_name(evidence) else None
    personal = [credit for credit in credited if not _is_the_house(credit, blog_title)]
    best = next((c for c in credited if not c.is_stated or c in personal), credited[0])
    for other in credited:
        if _adds_co_authors(other, best) or _spells_out(other, best):
            best = other
    if _is_the_house(best, blog_title):
        is_doubted = bool(personal) or has_unread_name(evidence)
    else:
        rivals = [credit for credit in personal if credit.is_stated != best.is_stated]
        is_doubted = bool(rivals) and not any(_agree(best, rival) for rival in rivals)
    return FieldValue(best.names, best.rule, is_doubted)


def _credits(evidence: Evidence) -> Iterator[_Credit]:
    """One for each rule. A written byline is searched for only if no markup shows a name."""
    rules = evidence.source.rules["author"]
    done: set[str] = set()
    is_shown = False
    for written in (False, True):
        wanted = [rule for rule in rules if (rule.name in WRITTEN) == written]
        for found in () if is_shown else evidence.by(wanted):
            if found.rule.name in done:
                continue
            names = tuple(dict.fromkeys(_names(found, evidence)))
            if names and not evidence.is_template("author", ", ".join(names)):
                credit = _Credit(names, found.rule.name, isinstance(found.values[0], str))
                done.add(credit.rule)
                is_shown = is_shown or not credit.is_stated
                yield credit
                if found.rule.trusted:
                    return


def _names(found: Found, evidence: Evidence) -> list[str]:
    language = evidence.source.language
    if found.rule.name in WRITTEN:
        lines = (names_in_line(value, evidence) for value in found.values[:40])
        return [name for name in next(filter(None, lines), []) if _is_name(name)]
    named = [(value, name) for value in found.values[:_MOST] if (name := _name(value, language))]
    if len(named) > 1 and isinstance(named[0][0], str):
        return [person for _, name in named for person in split_names(name)]
    names = [name for _, name in named[:1]]
    for (one, before), (other, name) in pairwise(named):
        if name != before and not _are_joined(one, other):
            break
        names.append(name)
    return names


def _are_joined(one: Value, other: Value) -> bool:
    """Whether two names stand in one byline, with at most a comma or an `and` between them."""
    if isinstance(one, str) or isinstance(other, str):
        return False
    above = set(islice(other.iterancestors(), 4))
    line = next((box for box in islice(one.iterancestors(), 4) if box in above), None)
    if line is None or not is_small(line, 80):
        return False
    between, name, _ = text_of(line).partition(text_of(one))[2].partition(text_of(other))
    is_adjacent = not between.strip() and one.get("class") == other.get("class")
    return bool(name) and (is_joint(between) or (is_adjacent and one.tag == other.tag == "a"))


def _name(value: Value, language: str | None) -> str | None:
    if not isinstance(value, str) and not is_small(value, 12):
        return None
    if not isinstance(value, str) and _PAGE_ABOUT_AUTHORS.search(value.get("href", "")):
        return None
    text = text_of(value)[:300]
    is_marked = isinstance(value, str) or value.tag == "a" or "fn" in value.get("class", "").split()
    if not isinstance(value, str) and len(value):
        if _ROLE.search(value[-1].get("class", "")):
            text = text.removesuffix(text_of(value[-1]))
        label = "".join(pieces(value)[:1])  # a style sheet may give the only space after it
        if not without_lead_in(label, language, is_marked=False):
            text = text.removeprefix(label).lstrip()
    name = without_lead_in(text, language, is_marked=is_marked)
    if not is_marked:
        name = _FILED.sub("", name) if name != text else name
        name = without_trailer(name, language)
    if not _NOT_A_NAME.search(name := _TRAILER.sub("", name)):
        name = _LABEL.sub("", name).strip(" ,|•·:/–—-")
    if text and not isinstance(value, str) and value.tag == "a":
        name = _named_by_slug(value, name)
    return name if _is_name(name) else None


def _is_name(text: str) -> bool:
    is_short = len(text) <= _LONGEST and text.count(" ") <= 7
    is_day = text[-1:].isdigit() and read_date(f"{text}, 2000")  # Feb 11
    return is_short and not is_day and not _NOT_A_NAME.search(text)


def _named_by_slug(link: Element, text: str) -> str:
    """A link such as `Author archive` has the name nearby, and its slug in its address."""
    slug = bare(slug_of(link.get("href", "")))
    if len(slug) < 4 or any(s[:4] in slug for word in text.split() for s in spellings(word) if s):
        return text
    boxes = [box for box in islice(link.iterancestors(), 3) if is_small(box)]
    nearby = pieces(boxes[-1]) if boxes else []
    return next((piece for piece in nearby if slug in spellings(piece)), text)


def _is_the_house(credit: _Credit, blog_title: str | None) -> bool:
    return credit.people <= {"admin", "administrator", key(blog_title or "")}


def _adds_co_authors(credit: _Credit, first: _Credit) -> bool:
    """Core, and many plugins, know only one author of a post."""
    are_names = len(credit.names) > 1 and all(map(is_name_like, credit.names))
    return are_names and credit.people > first.people


def _spells_out(credit: _Credit, login: _Credit) -> bool:
    """Whether `login` is only the slug of the name: `jurgen-ozturk` for `Jürgen Öztürk`."""
    slug, name = login.names[0], credit.names[0]
    return " " in name and " " not in slug and slug.islower() and bare(slug) in spellings(name)


def _agree(one: _Credit, other: _Credit) -> bool:
    letters, others = key("".join(one.names)), key("".join(other.names))
    return (
        any(word in others for word in one.words)
        or any(word in letters for word in other.words)
        or letters == others
    )
