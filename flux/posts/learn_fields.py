"""Wrapper induction for the title, author, date and terms.

Where the built-in rules miss a true value, the elements that show it suggest rules. Each is tried
in the real extractor, so that what is returned is known to do better.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import tomli_w

from extract.fields.evidence import is_small, pieces, text_of
from extract.fields.shown_dates import DateReader
from extract.fields.titles import key
from extract.habits import Habits
from extract.markup.scope import is_foreign
from extract.markup.tree import Element
from flux.posts.agreement import agrees, is_day_of
from flux.posts.element_paths import paths_to
from flux.posts.learn_rules import RULE
from flux.posts.sample_page import SamplePage

_FIELDS = ("title", "author", "date", "categories", "tags")  # each may rely on those before it
_FEWEST = 3  # true values, to show that a field keeps its place
_SHARE = 0.8  # of the true values, which a rule must give
_MOST_TRIALS = 5
_MOST_PLACES = 8  # on one page, where a value stands
_LONGEST_LINE = 200


def learn_field_rules(pages: Sequence[SamplePage], habits: Habits) -> Habits:
    """`habits`, with a rule for each field that needs one and can have one."""
    for field in _FIELDS:
        verdicts = {page: agrees(field, page.read(habits), page.truth) for page in pages}
        told = {page: verdict for page, verdict in verdicts.items() if verdict is not None}
        if len(told) < _FEWEST or all(told.values()):
            continue
        for xpath in islice(_proposals(field, told, habits), _MOST_TRIALS):
            rule = tomli_w.dumps({field: [{"name": RULE, "xpath": xpath}]})
            tried = replace(habits, rules=(*habits.rules, rule))
            right = {page for page in told if agrees(field, page.read(tried), page.truth)}
            if right > {page for page in told if told[page]} and len(right) >= _SHARE * len(told):
                habits = tried
                break
    return habits


def _proposals(field: str, told: dict[SamplePage, bool], habits: Habits) -> Iterator[str]:
    """Expressions for the value on a page that missed it, if they select little on the others."""
    missed = next(page for page, is_right in told.items() if not is_right)
    # One name on all pages may be the owner's, in the header or the sidebar.
    is_constant = field == "author" and len({page.truth.author for page in told}) == 1
    shown = (element for element in _showing(field, missed, habits) if _is_own(element, missed))
    tried: set[tuple[Element, ...]] = set()
    for element in islice(shown, _MOST_PLACES):
        if is_constant and not _is_in_post(element, missed):
            continue
        is_term = field in ("categories", "tags")
        box = element.getparent() if is_term else element
        for path in paths_to(element if box is None else box):
            matches = [page.page.root.xpath(path) for page in told]
            found = tuple(match for of_page in matches for match in of_page)
            if max(map(len, matches)) == 1 and found not in tried:
                tried.add(found)
                yield (
                    _links(path, element, missed)
                    if is_term
                    else _framed(path, element, missed, field)
                )


def _showing(field: str, page: SamplePage, habits: Habits) -> Iterator[Element]:
    """The innermost elements that show the true value."""
    truth, root = page.truth, page.page.root
    if field in ("categories", "tags"):
        first = 0 if field == "categories" else len(page.read(habits).categories)
        names = [key(term) for term in truth.terms[first : first + 1]]
        return (link for link in root.iter("a") if key(link.text or "") in names)
    lines = ((element, _own_text(element)) for element in root.iterfind("body//*"))
    if field == "date":
        reader, true = DateReader(page.source, habits.order), truth.date or ""
        dated = (element for element, text in lines if any(map(str.isdigit, text)))
        return (element for element in dated if is_day_of(reader.read(element) or "", true))
    if field == "title":
        return (element for element, text in lines if key(text) == key(truth.title or ""))
    return (element for element, text in lines if (truth.author or "") in text)


def _own_text(element: Element) -> str:
    """That of a short line, without the text of the elements in it."""
    text = "".join([element.text or "", *(child.tail or "" for child in element)]).strip()
    is_line = text and len(text) < _LONGEST_LINE and is_small(element, 12)
    return " ".join(pieces(element, lambda _: True)) if is_line else ""


def _is_own(element: Element, page: SamplePage) -> bool:
    """Whether it is about this post, and not in a menu, a comment or a list of other posts."""
    around = (step for step in (element, *element.iterancestors()) if step.tag != "body")
    return not any(
        is_foreign(step, page.source.post_id) or step.get("id", "").startswith("comment")
        for step in around
    )


def _is_in_post(element: Element, page: SamplePage) -> bool:
    wrappers = page.source.wrappers
    return any(box.tag == "article" or box in wrappers for box in element.iterancestors())


def _links(path: str, link: Element, page: SamplePage) -> str:
    """The links in a box that lead into the same archive folder as `link`, such as `/topics/`."""
    folder, _, slug = (
        link.get("href", "").removeprefix(page.source.blog or "").strip("/").partition("/")
    )
    return (
        f"{path}//a[contains(@href, '/{folder}/')]" if slug and "'" not in folder else f"{path}/a"
    )


def _framed(path: str, element: Element, page: SamplePage, field: str) -> str:
    """An author's name is cut out from between the words that stand next to it."""
    before, name, after = text_of(element).partition(page.truth.author or "\0")
    if field != "author" or not name or "'" in before + after:
        return path
    if label := re.search(r"\S+\s*$", before):
        path = f"substring-after(normalize-space({path}), '{label[0]}')"
    if end := re.match(r"\s*\S+", after):
        path = f"substring-before(normalize-space({path}), '{end[0]}')"
    return path
