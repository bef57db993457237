"""Superscripts, footnote marks and formulas as plain text that joins no word or number."""

import re

from extract.body.inline import APART
from extract.markup.tree import Element, folded_text, parse

_RAISED = str.maketrans("0123456789+-−–()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[-+−–]?[0-9]+[-+−]?|[-+−n]")
_EXPRESSION = re.compile(r"[ikxy]|(?=.*[-+−*/.=])[-+−*/.=()\w]{2,12}")
_NUMBERS = re.compile(r"\d{1,3}(?: ?[,–-] ?\d{1,3})*")
# What an exponent stands on: a number that is no year, a unit or variable, a bracket, a space.
_BASE = re.compile(r"(?:(?<!\d)\d{1,3}|(?<![^\W\d])[A-Za-zµΑ-ωа-я]{1,2}|sin|cos|tan|\)|\s)\Z")
_WORD = re.compile(r"\s*[^\W\d]{3}")  # and no chemical symbol, as in ¹⁴C
_NOTE_LINK = re.compile(r"#.*(?:fn|ftn|edn|foot|note)", re.I)
_BACK_LINK = re.compile(r"[↩↑⤴^][\ufe0e\ufe0f]?")
_LONGEST_MARK = 6
_FORMULA_CLASS = re.compile(r"(?<!\S)(?:(?:la)?tex(?!\S)|ql-img-|mwe-math)")
_FORMULA_SOURCE = re.compile(r"latex(?:\.php|\.image)?\?|quicklatex|(?:math|mime)tex\.cgi|cht=tx")


def raised_or_lowered(element: Element, before: str) -> str | None:
    """What stands for a `sup` or `sub` that follows the text `before`.

    None if it is ordinary text, as in `1st`, `XIXe` and `H2O`.
    """
    shown = folded_text(element)
    if element.tag == "sub":
        is_index = shown.isdecimal() and (before[-1:].isdigit() or before[-1:] in ("/", "⁄"))
        return shown.translate(_LOWERED) if is_index else None
    if element.find(".//a") is not None:
        return _mark(shown)
    if _NUMBERS.fullmatch(shown):
        opens_text = not before[-1:].strip() and _WORD.match(element.tail or "")
        if opens_text or "," in shown or not _BASE.search(before or " "):
            return _mark(shown)
    if _EXPONENT.fullmatch(shown):
        return shown.translate(_RAISED)
    if _EXPRESSION.fullmatch(shown) and _BASE.search(before):
        return f"^{shown}" if len(shown) == 1 else f"^({shown})"
    return "™" if shown == "TM" else None


def note_link(link: Element) -> str | None:
    """The mark for a link to a footnote, nothing for the arrow back; None for any other link."""
    href = link.get("href", "")
    raised = next(link.iterchildren("sup"), None) if len(link) else None
    if "#" not in href and raised is None:
        return None
    shown = folded_text(link)
    if _BACK_LINK.fullmatch(shown):
        return ""
    is_mark = _NOTE_LINK.search(href) and shown.strip("[]()").isdecimal()
    is_raised = raised is not None and folded_text(raised) == shown
    return _mark(shown) if is_mark or is_raised else None


def list_tooltip_notes(root: Element) -> None:
    """Add the notes of the plugin Easy Footnotes below a text, as the post's page shows them.

    In the API and the feed a note is only its mark's tooltip, and the numbers run on across posts.
    """
    if root.find(".//ol[@class='easy-footnotes-wrapper']") is not None:
        return
    notes: dict[str, int] = {}  # each with its number; one note can have several marks
    for link in root.iterfind(".//span[@class='easy-footnote']/a[@title]"):
        note_number = notes.setdefault(link.get("title", ""), len(notes) + 1)
        for mark in link.iterchildren("sup"):
            mark.text = str(note_number)
    entries = "".join(f"<li>{note}</li>" for note in notes)
    root[-1].extend(parse(f"<html><body><ol>{entries}").iterfind("body/ol[li]"))


def formula(element: Element) -> str | None:
    """The source of a formula that is a picture, a script or MathML. Empty if it has none."""
    if element.tag == "img":
        names, address = element.get("class", ""), element.get("src", "")
        is_formula = _FORMULA_CLASS.search(names) or _FORMULA_SOURCE.search(address)
        return element.get("alt", "") if is_formula else None
    if element.tag == "script":
        return element.text or "" if element.get("type", "").startswith("math/") else None
    source = element.get("alttext") or element.findtext(".//annotation")
    return source or " ".join(element.itertext())


def _mark(shown: str) -> str | None:
    label = shown.strip("[]() ")
    is_mark = _NUMBERS.fullmatch(label) or 0 < len(label) <= _LONGEST_MARK
    return f"[{label}]{APART}" if is_mark else None
