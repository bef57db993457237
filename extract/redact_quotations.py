"""Taking removed comments out of the boxes in which a theme quotes the newest ones.

Themes build such boxes in any markup. So a quotation is known by its link to the comment, or by
the comment's first letters, and all that stands closely around it goes with it. To take too much
of a sidebar costs nothing, and extraction itself shows that the post and its thread lose nothing.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Set
from functools import lru_cache
from html import unescape

from lxml import etree

from extract.comment_keys import letters
from extract.markup.document import Document
from extract.markup.tree import Element
from extract.model import Post
from extract.page import extract_document
from extract.rules import RuleSet

_OPENING_LETTERS = 16  # fewer than any excerpt has
_FEWEST_LETTERS = 8  # a shorter comment is no more than a common word
_BEFORE_A_QUOTATION = re.compile(r'[:：“„«»"–—]')
_TEXT_IN_MARKUP = re.compile(r">\s*+([^<>]{8,1000})")
_LONGEST_ENTRY = 600  # characters of one entry in a box
_LONGEST_BOX = 4000
_NEVER_AN_ENTRY = ("html", "head", "body", "main")
_POST_TEXT = re.compile(r"(?:entry|post)-content")


def opening_of(text: str) -> str | None:
    """A hash by which an excerpt of `text` can be recognised; None if the text is too short."""
    start = letters(text[:200])[:_OPENING_LETTERS]
    if len(start) < _FEWEST_LETTERS:
        return None
    return hashlib.blake2b(start.encode(), digest_size=6).hexdigest()


def quotes_one_of(text: str, openings: Set[str]) -> bool:
    """Whether `text`, or what follows a colon or a quotation mark in it, has such an opening."""
    text = text.strip()[:200]
    starts = (0, *(mark.end() for mark in _BEFORE_A_QUOTATION.finditer(text)))
    return any(opening_of(text[start:]) in openings for start in starts)


def may_quote(markup: bytes, openings: frozenset[str]) -> bool:
    """A quick test, without parsing. False only if no text in the markup has such an opening."""
    try:
        text = markup.decode()
    except UnicodeDecodeError:
        return True
    return any(_piece_quotes(piece, openings) for piece in _TEXT_IN_MARKUP.findall(text))


@lru_cache(2**12)
def _piece_quotes(piece: str, openings: frozenset[str]) -> bool:
    """Remembered, since most texts of a page stand on every other page of its blog."""
    return quotes_one_of(" ".join(unescape(piece).split()), openings)


def cut_quotations(
    page: Element, url: str, rules: RuleSet, openings: Set[str], is_removed: Callable[[str], bool]
) -> bool:
    """Cut the quotations out of `page`. Returns whether it held any.

    `is_removed` tells whether a link leads to a removed comment.
    """
    quotations = [each for each in _quotations(page, openings, is_removed) if not is_in_post(each)]
    if not quotations:
        return False
    post, has_cut = extracted(page, url, rules), False
    for quotation in quotations:
        if page not in quotation.iterancestors():  # it went with an earlier one
            continue
        for element in reversed(_ever_wider(quotation)):
            parent = element.getparent()
            assert parent is not None
            position = parent.index(element)
            parent.remove(element)
            if extracted(page, url, rules) == post:
                has_cut = True
                break
            parent.insert(position, element)
    return has_cut


def _quotations(
    page: Element, openings: Set[str], is_removed: Callable[[str], bool]
) -> Iterator[Element]:
    for element in page.iterfind("body//*"):
        if element.tag == "a" and is_removed(element.get("href", "")):
            yield element
        elif openings:
            texts = (element.text, element.get("title"), *(child.tail for child in element))
            if any(text and quotes_one_of(text, openings) for text in texts):
                yield element


def is_in_post(element: Element) -> bool:
    return any(_POST_TEXT.search(above.get("class", "")) for above in element.iterancestors())


def _ever_wider(quotation: Element) -> list[Element]:
    """The quotation and its ancestors, up to its entry, or in a box without entries the box."""
    ladder = [quotation]
    for above in quotation.iterancestors():
        widest = ladder[-1]
        if widest.tag == "li" or above.tag in _NEVER_AN_ENTRY:
            break
        is_whole_entry = widest.tag in ("div", "article", "tr") and len(widest) > 1
        length = len(" ".join("".join(map(str, above.itertext())).split()))
        if length > (_LONGEST_ENTRY if is_whole_entry else _LONGEST_BOX):
            break
        ladder.append(above)
    return ladder


def extracted(page: Element, url: str, rules: RuleSet) -> Post:
    """The post that extraction finds in a tree as it is now."""
    markup = etree.tostring(page, encoding="utf-8", method="html")
    return extract_document(Document(markup, "text/html; charset=utf-8"), url, rules=rules)
