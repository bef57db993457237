"""Learns where a theme puts the title, author, date, categories and tags (wrapper induction).

Where the built-in rules miss a true value, the elements that show the value suggest XPath rules.
Each is tried in the real extractor, so a rule is returned only if it is known to do better.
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
from flux.posts.learn.body import RULE
from flux.posts.learn.element_paths import paths_to
from flux.posts.learn.sample import SamplePage, agrees, is_day_of

_FIELDS = ("title", "author", "date", "categories", "tags")  # each may rely on those before it
_FEWEST = 3  # true values, to show that a field keeps its place
_SHARE = 0.8  # of the true values, which a rule must give
_MOST_TRIALS = 5  # rules that are tried for one field
_MOST_PLACES = 8  # on one page, where a value stands
_LONGEST_LINE = 200  # characters


def learn_field_rules(pages: Sequence[SamplePage], habits: Habits) -> Habits:
    """`habits`, with a rule for each field that needs one and can have one."""
    for field in _FIELDS:
        habits = _with_rule_for(field, pages, habits)
    return habits


def _with_rule_for(field: str, pages: Sequence[SamplePage], habits: Habits) -> Habits:
    """Add the first rule that mends a page, spoils none, and is right on most."""
    is_right_on: dict[SamplePage, bool] = {}  # only the pages whose true value is known
    for page in pages:
        agreement = agrees(field, page.read(habits), page.truth)
        if agreement is not None:
            is_right_on[page] = agreement
    if len(is_right_on) < _FEWEST or all(is_right_on.values()):
        return habits
    right_before = {page for page, is_right in is_right_on.items() if is_right}
    for xpath in islice(_proposals(field, is_right_on, habits), _MOST_TRIALS):
        rule = tomli_w.dumps({field: [{"name": RULE, "xpath": xpath}]})
        tried = replace(habits, rules=(*habits.rules, rule))
        right = {page for page in is_right_on if agrees(field, page.read(tried), page.truth)}
        if right > right_before and len(right) >= _SHARE * len(is_right_on):
            return tried
    return habits


def _proposals(field: str, is_right_on: dict[SamplePage, bool], habits: Habits) -> Iterator[str]:
    """XPaths to the true value on a page that missed it. None matches twice on any page."""
    missed = next(page for page, is_right in is_right_on.items() if not is_right)
    # One name on all pages may be the owner's, in the header or the sidebar.
    is_constant = field == "author" and len({page.truth.author for page in is_right_on}) == 1
    shown = (
        element for element in _elements_showing(field, missed, habits) if _is_own(element, missed)
    )
    tried: set[tuple[Element, ...]] = set()
    for element in islice(shown, _MOST_PLACES):
        if is_constant and not _is_in_post(element, missed):
            continue
        is_term = field in ("categories", "tags")
        box = element.getparent() if is_term else element
        for path in paths_to(element if box is None else box):
            matches = [page.page.root.xpath(path) for page in is_right_on]
            found = tuple(match for of_page in matches for match in of_page)
            if max(map(len, matches)) == 1 and found not in tried:
                tried.add(found)
                if is_term:
                    yield _term_links_path(path, element, missed)
                else:
                    yield _value_path(path, element, missed, field)


def _elements_showing(field: str, page: SamplePage, habits: Habits) -> Iterator[Element]:
    """The innermost elements that show the true value."""
    truth, root = page.truth, page.page.root
    if field in ("categories", "tags"):
        first = 0 if field == "categories" else len(page.read(habits).categories)
        names = [key(term) for term in truth.terms[first : first + 1]]
        return (link for link in root.iter("a") if key(link.text or "") in names)
    lines = ((element, _line_text(element)) for element in root.iterfind("body//*"))
    if field == "date":
        reader, true = DateReader(page.source, habits.order), truth.date or ""
        dated = (element for element, text in lines if any(map(str.isdigit, text)))
        return (element for element in dated if is_day_of(reader.read(element) or "", true))
    if field == "title":
        return (element for element, text in lines if key(text) == key(truth.title or ""))
    return (element for element, text in lines if (truth.author or "") in text)


def _line_text(element: Element) -> str:
    """The text of an element that is one short line, without its children's text; else empty."""
    text = "".join([element.text or "", *(child.tail or "" for child in element)]).strip()
    is_line = text and len(text) < _LONGEST_LINE and is_small(element, 12)
    return " ".join(pieces(element, lambda _: True)) if is_line else ""


def _is_own(element: Element, page: SamplePage) -> bool:
    """Whether an element is about this post, and not in a menu, a comment or a list of posts."""
    around = (step for step in (element, *element.iterancestors()) if step.tag != "body")
    return not any(
        is_foreign(step, page.source.post_id) or step.get("id", "").startswith("comment")
        for step in around
    )


def _is_in_post(element: Element, page: SamplePage) -> bool:
    wrappers = page.source.wrappers
    return any(box.tag == "article" or box in wrappers for box in element.iterancestors())


def _term_links_path(path: str, link: Element, page: SamplePage) -> str:
    """An XPath to the links at `path` that share `link`'s archive folder, such as `/topics/`."""
    relative_url = link.get("href", "").removeprefix(page.source.blog or "").strip("/")
    folder, _, slug = relative_url.partition("/")
    if slug and "'" not in folder:
        return f"{path}//a[contains(@href, '/{folder}/')]"
    return f"{path}/a"


def _value_path(path: str, element: Element, page: SamplePage, field: str) -> str:
    """`path`, narrowed for an author to the text between the words on either side of the name."""
    if field != "author" or not page.truth.author:
        return path
    before, name, after = text_of(element).partition(page.truth.author)
    if not name or "'" in before + after:  # an XPath string cannot hold its own quote
        return path
    word_before = re.search(r"\S+\s*$", before)
    if word_before:
        path = f"substring-after(normalize-space({path}), '{word_before[0]}')"
    word_after = re.match(r"\s*\S+", after)
    if word_after:
        path = f"substring-before(normalize-space({path}), '{word_after[0]}')"
    return path
