"""Forms in a post whose wrong markup takes in the text that follows them."""

import re
from itertools import takewhile

from extract.body.density import is_bare_text, prose_length, text_length
from extract.markup.tree import Element

_SHORTEST = 80  # characters of running text
_APPEAL = 400  # characters at most; more is the beginning of the post
_SMALL_PRINT = re.compile(
    r"privacy|spam|subscri|e-?mail|newsletter|consent|terms|captcha|datenschutz|abmeld|cookie"
    r"|confidentialit|privaci|required|pflichtfeld|\* ",
    re.I,
)


def unclosed_path(box: Element) -> list[Element]:
    """If the post goes on inside `box`: the end of its form, and the elements from there to `box`.

    What is never closed reaches to the end of the body, so no paragraph follows it.
    """
    fields = list(box.iter("input", "button", "textarea", "select"))
    if not fields or fields[-1] is box or "comment" in f"{box.get('class')} {box.get('id')}":
        return []
    if next(box.itersiblings("p"), None) is not None:
        return []
    path = [fields[-1], *takewhile(lambda above: above is not box, fields[-1].iterancestors()), box]
    for number, step in enumerate(path[:-1]):
        if sum(text_length(p) for p in step.itersiblings("p") if _is_prose(p)) > _SHORTEST:
            return path[number:]
    return []


def form_parts(path: list[Element]) -> list[Element]:
    """What the form at the start of an `unclosed_path` consists of: its fields and its appeal."""
    ahead = [other for step in path[:-1] for other in step.itersiblings(preceding=True)]
    return [path[0], *ahead] if sum(map(prose_length, ahead)) < _APPEAL else path[:1]


def _is_prose(paragraph: Element) -> bool:
    text = "".join(paragraph.itertext())
    return is_bare_text(paragraph) and not _SMALL_PRINT.search(text)
