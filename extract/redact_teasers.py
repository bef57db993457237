"""Blanking a removed post's title and excerpt where a theme shows them beside a link to it.

That is in boxes of recent or related posts, and in the links to the previous and the next post.
The links themselves stay, since a resumed crawl follows them.
"""

from collections.abc import Callable
from copy import deepcopy

from extract.markup.tree import Element
from extract.redact_quotations import extracted, is_in_post
from extract.rules import RuleSet

_LONGEST_TEASER = 1200  # characters
_NEVER_A_TEASER = ("html", "head", "body", "main", "aside", "nav")
_WORDING = ("title", "alt", "aria-label")


def blank_teasers(
    page: Element,
    url: str,
    rules: RuleSet,
    is_removed: Callable[[str], bool],
    leads_on: Callable[[str], bool],
) -> bool:
    """Blank the teasers in `page`, whose own post loses nothing. Returns whether it held any.

    Of a link's target, `is_removed` tells whether it is a removed post, and `leads_on` whether it
    is another post or a listing.
    """
    links = [
        link
        for link in page.iter("a", "link")
        if is_removed(link.get("href", "")) and not is_in_post(link)
    ]
    ladders = (_ever_wider(link, is_removed, leads_on) for link in links)
    worded = [ladder for ladder in ladders if _has_wording(ladder[-1])]
    if not worded:
        return False
    post, has_blanked = extracted(page, url, rules), False
    for ladder in worded:
        for element in filter(_has_wording, reversed(ladder)):
            original = deepcopy(element)
            _blank(element)
            if extracted(page, url, rules) == post:
                has_blanked = True
                break
            _restore(element, original)
    return has_blanked


def _ever_wider(
    link: Element, is_removed: Callable[[str], bool], leads_on: Callable[[str], bool]
) -> list[Element]:
    """The link and its ancestors, as far as they are about nothing but the removed post."""
    ladder = [link]
    for above in link.iterancestors():
        if ladder[-1].tag in ("li", "article") or above.tag in _NEVER_A_TEASER:
            break
        if len(" ".join("".join(map(str, above.itertext())).split())) > _LONGEST_TEASER:
            break
        targets = (each.get("href", "") for each in above.iter("a"))
        if any(leads_on(target) and not is_removed(target) for target in targets):
            break
        ladder.append(above)
    return ladder


def _has_wording(teaser: Element) -> bool:
    has_text = any(str(text).strip() for text in teaser.itertext())
    return has_text or any(each.get(name) for each in teaser.iter("*") for name in _WORDING)


def _blank(teaser: Element) -> None:
    for element in teaser.iter("*"):
        element.text = None
        for child in element:
            child.tail = None
        for name in _WORDING:
            element.attrib.pop(name, "")


def _restore(teaser: Element, original: Element) -> None:
    for element, before in zip(teaser.iter(), original.iter(), strict=True):
        element.text, element.tail = before.text, before.tail
        for name in filter(before.get, _WORDING):
            element.set(name, before.get(name, ""))
