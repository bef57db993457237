"""What recurs across comments is the theme's: a label, the words around a name, a button's text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, Self

from extract.model import Body, Comment, Node, inline_text

_FEWEST = 3  # different comments, to show that what they share is no chance
_LONGEST_LINE = 60
_NUMBER = re.compile(r"\d+")


class Draft(NamedTuple):
    """A comment as it stands on the page."""

    comment: Comment  # without its author
    names: tuple[str, ...]  # the pieces of its byline that could be the name, the likeliest first
    is_marked: bool  # the markup says that the first is the name, and nothing else
    day: str = ""  # the line that gives its day and month, if it has no year


class CommentTemplate(NamedTuple):
    labels: frozenset[str] = frozenset()  # pieces of bylines
    before: str = ""  # the name
    after: str = ""
    lines: frozenset[str] = frozenset()  # at either end of the text, with 0 for each number

    @classmethod
    def of(cls, drafts: Iterable[Draft]) -> Self:
        """The template of a thread, or of the threads of several posts."""
        drafts = [draft for draft in drafts if draft.comment.type == "comment"]
        if len(drafts) < 2:
            return cls()
        unmarked = [draft.names for draft in drafts if draft.names and not draft.is_marked]
        labels = _labels(unmarked)
        names = [next(name for name in names if name not in labels) for names in unmarked]
        are_several = len({draft.names for draft in drafts}) > 1  # one person may sign each alike
        lines = _lines([draft.comment.body for draft in drafts]) if are_several else frozenset()
        return cls(labels, *_frame(set(names)), lines)

    def finish(self, draft: Draft) -> Comment:
        """The comment with its author, and without the template."""
        name = next((name for name in draft.names if name not in self.labels), None)
        if name and not draft.is_marked:
            name = name.removeprefix(self.before).removesuffix(self.after) or name
        body = draft.comment.body
        while self.lines and len(body) > 1 and _line(body[0]) in self.lines:
            body = body[1:]
        while self.lines and len(body) > 1 and _line(body[-1]) in self.lines:
            body = body[:-1]
        return replace(draft.comment, author=name, body=body)

    def completed_by(self, other: Self) -> Self:
        return self._replace(
            labels=self.labels | other.labels,
            before=self.before or other.before,
            after=self.after or other.after,
            lines=self.lines | other.lines,
        )


def _labels(bylines: Sequence[tuple[str, ...]]) -> frozenset[str]:
    """The pieces that all bylines have, if each has another, and those differ."""
    shared = frozenset(bylines[0]).intersection(*bylines) if bylines else frozenset()
    others = {next((name for name in names if name not in shared), None) for names in bylines}
    return shared if len(others) > 1 and None not in others else frozenset()


def _frame(names: set[str]) -> tuple[str, str]:
    """The words that all names begin and end with. A family's name has a capital, and stays."""
    if len(names) < _FEWEST:
        return "", ""
    words = [name.split() for name in names]
    first = " ".join(_shared_start(words))
    last = " ".join(_shared_start([name[::-1] for name in words])[::-1])
    is_title = first.istitle() and " " not in first and not first.endswith(":")  # Dr, or Anna
    return (
        f"{first} " if first and not is_title else "",
        "" if last.istitle() else f" {last}".rstrip(),
    )


def _shared_start(lines: list[list[str]]) -> list[str]:
    columns = takewhile(lambda words: len(set(words)) == 1, zip(*lines, strict=False))
    return [words[0] for words in columns]


def _lines(bodies: Sequence[Body]) -> frozenset[str]:
    if len(set(bodies)) < _FEWEST or any(len(body) < 2 for body in bodies):
        return frozenset()
    ends = [{_line(block) for block in (*body[:2], *body[-2:])} for body in bodies]
    masked = {tuple(map(_line, body)) for body in bodies}  # texts that differ only in numbers
    return frozenset(set.intersection(*ends) - {""} if len(masked) > 1 else ())


def _line(block: Node) -> str:
    text = inline_text(block) if block.kind in ("p", "heading", "list") else ""
    return _NUMBER.sub("0", text) if len(text) <= _LONGEST_LINE else ""
