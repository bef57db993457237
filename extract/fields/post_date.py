"""When a post was published, and when it was last changed."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from lxml import etree

from extract.dates.parse import read_date
from extract.fields.evidence import Evidence, FieldValue, is_small, text_of
from extract.fields.names import POSTED
from extract.fields.shown_dates import DateReader, days_between, is_same_day
from extract.markup.tree import Element
from extract.rules import TITLE, Rule

_PERMALINK = re.compile(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])(?:[/-]([0-3]\d))?[/-](?!$)", re.A)
_YEAR_FOLDER = re.compile(r"/((?:19|20)\d\d)/(?!$)", re.A)
_MONTH = 31  # days
_SHOWN = ("time", "written-date", "written-byline")  # the rules for what readers see
_CHANGED = re.compile(
    r"updat|modifi|edited|revised|reviewed|aktualis|geändert|bearbeitet|mis(?:e)? à jour"
    r"|actualiz|atualiz|aggiorn|bijgewerkt|aktualiz|обновл|更新",
    re.I,
)
_YEAR = re.compile(r"\d{4}")
_POSTED = re.compile(rf"\b{POSTED}\b", re.I)
_LINES_WITH = etree.XPath("body//p[contains(., $year)][string-length() < 600]")
_DIGITS = re.compile(r"\d+")
_PUBLISHED = re.compile(r"publi|entry-date|post-date|(?<!\S)date(?!\S)|created", re.I)


def find_date(evidence: Evidence, permalinks: Sequence[str], modified: str | None) -> FieldValue:
    """The first date of publication that the permalink does not contradict."""
    period = next(filter(None, map(_period, permalinks)), "")
    dates = _Dates(evidence, period)
    first = None
    for found in dates.by(evidence.source.rules["date"]):
        first = first or found
        if found.value.startswith(period) or _is_at_the_turn(found.value, period):
            return _checked(found, dates, modified)
    if len(period) == 10:
        return FieldValue(period, "permalink")
    years = (year[1] for year in map(_YEAR_FOLDER.search, permalinks) if year)
    known = period or next(years, "")
    if known and (found_day := dates.without_year(known) or dates.in_a_sentence(known)):
        return found_day
    return (
        first._replace(is_doubted=True) if first else FieldValue(period or None, "permalink", True)
    )


def find_modified(evidence: Evidence) -> FieldValue | None:
    reader = DateReader(evidence.source)
    for rule, values in evidence.of("modified"):
        for value in values[:3]:
            if found := reader.read(value):
                return FieldValue(found, rule.name)
    return None


class _Dates:
    """The dates of publication that a page gives."""

    def __init__(self, evidence: Evidence, period: str) -> None:
        self.evidence, self.period = evidence, period
        self.rules = evidence.source.rules["date"]
        self.changes: list[str] = []  # the days of changes that were passed over so far
        self._reader = DateReader(evidence.source)

    def by(self, rules: Sequence[Rule]) -> Iterator[FieldValue]:
        for rule, values in self.evidence.by(rules):
            for value in values[:20]:
                found = self._reader.read(value, self.period[:7])
                if not found or self.evidence.is_template("date", found[:10]):
                    continue
                if isinstance(value, str) or rule.trusted or not _is_of_a_change(value):
                    yield FieldValue(found, rule.name, found in self._reader.contradicted)
                else:
                    self.changes.append(found)

    def stated(self) -> FieldValue | None:
        return next(self.by([rule for rule in self.rules if rule.meta or rule.jsonld]), None)

    def shown(self) -> FieldValue | None:
        """The first that is not in UTC."""
        found = self.by([rule for rule in self.rules if rule.name in _SHOWN])
        return next((date for date in found if not date.value.endswith("+00:00")), None)

    def without_year(self, period: str) -> FieldValue | None:
        """A day and month such as `7 Nov`, in the year of the permalink."""
        source = self.evidence.source
        for rule, values in self.evidence.by(self.rules):
            for value in values[:20]:
                if isinstance(value, str) or not is_small(value) or _is_of_a_change(value):
                    continue
                words = text_of(value).split()[:12]
                for pair in pairwise([*words, ""]):
                    text = " ".join(pair).strip(" ,")
                    for dated in (
                        f"{text} {period[:4]}",
                        f"{text}/{period[:4]}",
                        f"{period[:4]}年{text}",
                    ):
                        day = read_date(dated, source.language, period, source.habits.order)
                        if day and day.startswith(period) and not _YEAR.search(" ".join(words)):
                            return FieldValue(day, rule.name)
        return None

    def in_a_sentence(self, period: str) -> FieldValue | None:
        """`Published on 7 November 2011`, wherever it stands, if the permalink bears it out."""
        source, scope = self.evidence.source, self.evidence.scope
        titles = [text_of(heading) for heading in source.index.find(TITLE)]
        for line in islice(_LINES_WITH(source.root, year=period[:4]), 50):
            text = text_of(line) if is_small(line) else ""
            if scope.level(line) is not None or any(title in text for title in titles):
                day = self._reader.read(text, period) if _POSTED.search(text) else None
                if day and day.startswith(period):
                    return FieldValue(day, "sentence", is_doubted=True)
        return None


def _checked(found: FieldValue, dates: _Dates, modified: str | None) -> FieldValue:
    """`found`, or what the page's other dates show to be nearer the truth."""
    if any(rule.trusted and rule.name == found.rule for rule in dates.rules):
        return found
    stated = dates.stated()
    is_settled = len(dates.period) == 10
    if stated and not is_settled and abs(days_between(stated.value, found.value)) > 1:
        # Themes print the last change in the markup of publication, to look fresh.
        is_change = modified and abs(days_between(modified, found.value)) < 2
        if is_change and stated.value < found.value and stated.value.startswith(dates.period):
            found = stated
        else:
            found = found._replace(is_doubted=True)
    if is_settled and not found.value.endswith("+00:00"):
        return found._replace(is_doubted=False)
    return _in_local_time(found, dates, modified, is_stated=found == stated)


def _in_local_time(
    found: FieldValue, dates: _Dates, modified: str | None, *, is_stated: bool
) -> FieldValue:
    """SEO plugins state UTC, where the blog's own calendar may be a day ahead or behind."""
    is_utc = found.value.endswith("+00:00")
    if not (is_utc or is_stated):
        return found
    habits = dates.evidence.source.habits
    local = habits.local_time(found.value) if is_stated else found.value
    if len(dates.period) == 10:
        days = (time for time in (local, found.value) if time.startswith(dates.period))
        return found._replace(value=next(days, dates.period))
    if not (shown := dates.shown()):
        is_unsure = is_stated and not habits.offsets and is_near_midnight(local)
        # Readers see only a far later day, and nothing bears the metadata out.
        is_alone = is_stated and not dates.period and _is_long_before(local, dates.changes)
        return found._replace(value=local, is_doubted=found.is_doubted or is_unsure or is_alone)
    if not is_same_day(found.value, shown.value):
        is_change = modified and abs(days_between(modified, shown.value)) < 2
        is_borne_out = is_change and (dates.period or not _is_long_before(local, [shown.value]))
        return found._replace(value=local, is_doubted=not is_borne_out)
    if is_utc and len(shown.value) == len(found.value):
        return shown
    for time in (local, found.value):
        if time[:10] == shown.value[:10]:
            return found._replace(value=time)
    return shown


def _is_long_before(day: str, changes: list[str]) -> bool:
    return any(days_between(day, change) > _MONTH for change in changes)


def is_near_midnight(time: str) -> bool:
    """Whether this is a time in UTC at which much of Europe or America has another day."""
    return time.endswith("+00:00") and not 5 <= int(time[11:13]) < 22


def _is_at_the_turn(found: str, period: str) -> bool:
    """Whether a time in UTC lies just outside the permalink's day, as a time zone explains."""
    return len(period) == 10 and found.endswith("+00:00") and is_same_day(found, period)


def _period(permalink: str) -> str:
    """The month or day in a permalink, or an empty string."""
    if not (found := _PERMALINK.search(permalink)):
        return ""
    period = "-".join(filter(None, found.groups()))
    return period if len(period) < 10 or read_date(period) else period[:7]


def _is_of_a_change(element: Element) -> bool:
    stated = element.get("itemprop", "")
    if _is_stated_change(element) and any(map(_is_stated_publication, element.itersiblings())):
        return True  # whatever its classes say
    if stated == "datePublished" and any(
        map(_is_stated_change, element.itersiblings(preceding=True))
    ):
        return False  # the label `Updated on` before both is the other's
    names = f"{element.get('class', '')} {stated}"
    if _CHANGED.search(names) and not _PUBLISHED.search(names):
        return True
    return bool(_CHANGED.search(_label(element)))


def _is_stated_change(element: Element) -> bool:
    return element.get("itemprop") == "dateModified"


def _is_stated_publication(element: Element) -> bool:
    return element.get("itemprop") == "datePublished"


def _label(element: Element) -> str:
    """The words just before the date that an element shows."""
    own = text_of(element) if is_small(element) else ""
    parent = element.getparent()
    around = text_of(parent) if parent is not None and own and is_small(parent, 8) else own
    before = _DIGITS.split(around.partition(own or " ")[0])[-1]
    return before[-25:] + _DIGITS.split(own)[0][-35:]
