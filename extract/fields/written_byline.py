"""Bylines that only their words mark: `May 3, 2014 by Anna`."""

import re
from itertools import islice, pairwise

from extract.fields.evidence import Evidence, Value, is_small, pieces
from extract.fields.names import (
    BY,
    POSTED,
    has_date,
    is_joint,
    is_name_like,
    split_names,
    without_lead_in,
    without_trailer,
)
from extract.markup.tree import Element
from extract.rules import TITLE

WRITTEN = ("written-byline", "meta-line")  # the rules that give lines to search

# `by` counts after a date, a mark or `posted`. After `photo` or `powered` it does not.
_CREDIT = re.compile(
    rf"(?:^|(?<=[|•·–—,/-] ))(?=\w)"
    rf"|(?:\d(?: ?[ap]\.?m\.?| uhr)?|\b{POSTED}\b.{{0,60}}?) (?={BY}\b)",
    re.I,
)
_END = re.compile(
    r"\s(?:[|•·/–—-]|in|IN|under|unter|dans|with \d)(?:\s.*)?$|(?<=\w\w\w)\.(?:\s.*)?$"
)
_LONGEST_LINE = 250
_INLINE = ("a", "b", "strong", "i", "em", "cite")
_SENTENCE = 8  # words, more than a line of metadata has before a name
_OPENING = 4  # paragraphs, among which a text may name its author


def names_in_line(line: Value, evidence: Evidence) -> list[str]:
    """The names that follow `by`, or the label `Author`, in a line near the post's title."""
    if isinstance(line, str) or not is_small(line) or _is_within_a_sentence(line):
        return []
    language, headings = evidence.source.language, evidence.source.index.find(TITLE)
    texts = pieces(line, lambda child: child in headings or evidence.scope.level(child) is None)
    for n, text in enumerate(texts if sum(map(len, texts)) < _LONGEST_LINE else ()):
        for start in _CREDIT.finditer(text):
            credit = text[start.end() :]
            if (rest := without_lead_in(credit, language, is_marked=False)) == credit:
                continue
            if n and not start.end() and credit[0].islower() and _is_of_a_picture(texts[n - 1]):
                continue
            if n and start.end() and _is_open_sentence(texts[n - 1]):
                continue
            names = [rest] if rest else _joined(texts[n + 1 :])
            names = [without_trailer(_END.sub("", name), language) for name in names]
            if names and all(" " not in name or _are_names(name) for name in names):
                return names
    return []


def _is_within_a_sentence(line: Element) -> bool:
    """Whether a link or an emphasis goes on from words before it, as a cited title does."""
    parent, previous = line.getparent(), line.getprevious()
    if parent is None or line.tag not in _INLINE:
        return False
    return _is_open_sentence((parent.text if previous is None else previous.tail) or "")


def _is_open_sentence(text: str) -> bool:
    return len(text.split()) >= _SENTENCE and text.rstrip()[-1].isalpha()


def _is_of_a_picture(label: str) -> bool:
    return label.lower().startswith(("photo", "foto", "image", "bild", "illustrat"))


def _are_names(text: str) -> bool:
    """Unlike `the way` or `Hamburg nach Berlin`. A script without capitals cannot tell."""
    is_caseless = text.lower() == text.upper() and text.count(" ") < 4
    return is_caseless or all(map(is_name_like, split_names(text)))


def _joined(texts: list[str]) -> list[str]:
    names = texts[:1]
    for joint, name in zip(texts[1::2], texts[2::2], strict=False):
        if not (is_joint(joint) and is_name_like(name)):
            break
        names.append(name)
    return names


def has_unread_name(evidence: Evidence) -> bool:
    """Whether something like a name stands beside the date, or alone at the start of the text."""
    return _is_beside_date(evidence) or any(
        _is_signature(paragraph, evidence.source.language)
        for paragraph in islice(evidence.scope.body.iter("p"), _OPENING)
    )


def _is_beside_date(evidence: Evidence) -> bool:
    headings, language = evidence.source.index.find(TITLE), evidence.source.language
    lines = (line for heading in headings for line in heading.itersiblings() if is_small(line))
    texts = (text for line in lines for text in pieces(line, lambda child: child.tag == "a"))
    return any(
        is_name_like(name) and len(day) < 40 and has_date(day, language)
        for pair in pairwise(islice(texts, 12))
        for name, day in (pair, pair[::-1])
    )


def _is_signature(paragraph: Element, language: str | None) -> bool:
    text = " ".join(pieces(paragraph)) if is_small(paragraph, 4) else ""
    if len(text) > 60 or not text[-1:].isalpha():
        return False
    names = split_names(without_lead_in(text, language, is_marked=False))
    return all(is_name_like(name) and name.count(" ") == 1 for name in names)
