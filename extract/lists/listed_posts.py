"""What a listing tells of a post that its feed entry does not: id, kinds of terms, local dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from lxml import etree

from extract.body.convert import line_of
from extract.dates.parse import read_date
from extract.fields.evidence import is_small
from extract.fields.slugs import bare, spellings
from extract.markup.tree import Element

_TERMS = ("category-", "tag-", "post_tag-")
_POSITIONS = frozenset({"odd", "even", "alt", "first", "last", "sticky"})
_DAY_IN_URL = re.compile(r"/((?:19|20)\d\d)/([01]\d)/([0-3]\d)/(?!$)", re.A)
_STAMPS = etree.XPath(".//time/@datetime | .//abbr/@title | .//*[@itemprop]/@content")
_CHANGES = etree.XPath(
    ".//time[contains(@class, 'updated') and not(contains(@class, 'published'))]/@datetime"
)
_DATE_LINES = etree.XPath(
    ".//*[self::time or self::small or contains(@class, 'date') or contains(@class, 'posted')"
    " or contains(@class, 'meta')][not(contains(@class, 'updated') and"
    " not(contains(@class, 'published')))][not(ancestor::*[contains(@class, 'entry-content')])]"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedPost:
    post_id: int
    classes: tuple[str, ...]  # as WordPress's `post_class` prints them
    stamps: tuple[str, ...]  # the times that are meant for machines
    date_lines: tuple[str, ...]
    modified: str | None
    language: str
    has_more_tag: bool  # feeds may end there

    @classmethod
    def of(cls, post_id: int, entry: Element, language: str) -> Self:
        stamps = (read_date(str(stamp)) for stamp in _STAMPS(entry)[:20])
        return cls(
            post_id=post_id,
            classes=tuple(dict.fromkeys(entry.get("class", "").split())),
            stamps=tuple(stamp for stamp in stamps if stamp and "T" in stamp),
            date_lines=tuple(line_of(line) for line in _DATE_LINES(entry)[:10] if is_small(line)),
            modified=next((read_date(str(stamp)) for stamp in _CHANGES(entry)), None),
            language=language,
            has_more_tag=any("#more-" in link.get("href", "") for link in entry.iter("a")),
        )

    @property
    def traits(self) -> set[str]:
        """What a theme or plugin may go by to show this post otherwise than others."""
        others = (name for name in self.classes if not name.startswith(_TERMS))
        shape = {re.sub(r"\d+", "", name) for name in others if name not in _POSITIONS}
        categories = {name for name in self.classes if name.startswith("category-")}
        counts = (min(len(self._slugs(prefix)), 2) for prefix in _TERMS)
        more = ["more tag"] if self.has_more_tag else []
        return {" ".join(sorted(shape)), f"terms {[*counts]}", *categories, *more}

    def count_categories(self, terms: tuple[str, ...]) -> int | None:
        """How many of a feed's terms are categories, which come first; None if that is in doubt."""
        categories, tags = self._slugs("category-"), self._slugs("tag-", "post_tag-")
        if not categories or len(terms) != len(categories) + len(tags):
            return None
        for position, term in enumerate(terms):
            own, other = (categories, tags) if position < len(categories) else (tags, categories)
            if spellings(term).isdisjoint(own) and not spellings(term).isdisjoint(other):
                return None
        return len(categories)

    def local_date(self, published: datetime, permalink: str) -> str | None:
        """The time of a feed on the blog's clock; or in UTC or as a day, if only that is known."""
        stamp = next((s for s in self.stamps if datetime.fromisoformat(s) == published), None)
        if stamp and not stamp.endswith("+00:00"):
            return stamp
        near = {f"{published + timedelta(hours=hours):%Y-%m-%d}" for hours in (-12, 0, 14)}
        if len(days := near.intersection(self._days(permalink, f"{published:%Y-%m}"))) != 1:
            return None
        day, utc = days.pop(), published.isoformat(timespec="seconds")
        return utc if utc.startswith(day) else day

    def _days(self, permalink: str, month: str) -> Iterator[str]:
        if found := _DAY_IN_URL.search(permalink):
            yield "-".join(found.groups())
        for line in self.date_lines:
            yield (read_date(line, self.language, month) or "")[:10]

    def _slugs(self, *prefixes: str) -> list[str]:
        return [bare(name.partition("-")[2]) for name in self.classes if name.startswith(prefixes)]
