"""The file of decisions that a corpus's makers have taken, one on each line, the oldest first.

The state holds a copy, by which a run notices that the file was lost or cut, and a repair
restores it.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from flux.corpus.copied_files import content_of, write_lines, write_with_copy
from flux.errors import CorpusError
from flux.lines import json_line

DECISIONS = "curation.jsonl"
RULING = "decision"  # as the field of an `undo`: the exclusion or keeping, and no correction
CONFIRMED = "confirmed"  # as the field of a `set`: the doubts of a post that were found groundless
_COPY = f"state/{DECISIONS}"

Action = Literal["exclude", "keep", "set", "undo"]
Scope = Literal["blog", "post", "comment"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """An `undo` takes back the earlier decisions on its target, or those on its `field`."""

    time: str = ""  # ISO 8601, UTC
    action: Action
    scope: Scope
    target: str  # a blog's key, a post's id, or that with `_` and the key of a comment
    url: str
    blog: str  # its key
    field: str | None = None
    value: str | None = None  # empty to clear the field; the items of a list are parted by |
    why: str | None = None
    stamps: str | None = None  # for each confirmed doubt, a hash of the value that was found right

    def confirmed(self) -> dict[str, str]:
        """By doubt, the `stamp` of the value for which this decision ends it."""
        doubts, stamps = ((text or "").split("|") for text in (self.value, self.stamps))
        return dict(zip(doubts, stamps, strict=False)) if self.field == CONFIRMED else {}


class GarbledDecision(CorpusError):
    def __init__(self, path: Path, line: int) -> None:
        super().__init__(path, line)
        self.path, self.line = path, line

    def __str__(self) -> str:
        return (
            f"{self.path}, line {self.line} is no decision that flux wrote. "
            "Correct the line, or run flux check --repair."
        )


_NAMES = tuple(field.name for field in fields(Decision))


def read_decisions(corpus: Path) -> list[Decision]:
    return list(_parsed(content_of(corpus / DECISIONS), corpus / DECISIONS))


def write_decisions(corpus: Path, decisions: Iterable[Decision]) -> None:
    write_with_copy(corpus / DECISIONS, corpus / _COPY, list(map(_line, decisions)))


def count_lost_decisions(corpus: Path, published: int) -> int:
    """How many decisions the file has lost. The snapshot was made with `published` in force."""
    present, copy = read_decisions(corpus), content_of(corpus / _COPY)
    if not has_copy_of_decisions(corpus):
        return max(0, published - len(present))
    if copy == content_of(corpus / DECISIONS):
        return 0
    return len(set(_readable(copy)).difference(present))


def has_copy_of_decisions(corpus: Path) -> bool:
    return (corpus / _COPY).exists()


def copy_decisions(corpus: Path) -> None:
    """Bring the copy up to a file that has lost nothing, such as one of an older flux."""
    if (content := content_of(corpus / DECISIONS)) != content_of(corpus / _COPY):
        write_lines(corpus / _COPY, [content])


def restore_decisions(corpus: Path) -> None:
    """Write the file anew from its copy, and from those of its own lines that can be read."""
    copied = _readable(content_of(corpus / _COPY))
    known = set(copied)
    newer = [each for each in _readable(content_of(corpus / DECISIONS)) if each not in known]
    write_decisions(corpus, [*copied, *newer])


def in_force(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions that no later one has replaced or undone."""
    standing: dict[str, dict[str | None, Decision]] = {}
    for decision in decisions:
        of_target = standing.setdefault(decision.target, {})
        if decision.action != "undo":
            of_target[decision.field] = decision
        elif decision.field:
            of_target.pop(None if decision.field == RULING else decision.field, None)
        else:
            of_target.clear()
    return [decision for of_target in standing.values() for decision in of_target.values()]


def cells_of_blogs(decisions: Iterable[Decision]) -> dict[str, dict[str, str | None]]:
    """By a blog's key, the decisions in force on it, as the cells of a table to import."""
    cells: dict[str, dict[str, str | None]] = {}
    for each in (each for each in in_force(decisions) if each.scope == "blog"):
        own = {each.field: each.value} if each.field else {"decision": each.action, "why": each.why}
        cells.setdefault(each.target, {}).update(own)
    return cells


def _line(decision: Decision) -> bytes:
    values = {name: value for name in _NAMES if (value := getattr(decision, name)) is not None}
    return json_line(values).encode(errors="replace")


@lru_cache(maxsize=1)  # each stage of a run reads the decisions
def _parsed(content: bytes, path: Path) -> tuple[Decision, ...]:
    decisions = []
    for number, line in enumerate(content.splitlines(), 1):
        if decision := _decision(line):
            decisions.append(decision)
        elif line.strip():
            raise GarbledDecision(path, number)
    return tuple(decisions)


def _readable(content: bytes) -> list[Decision]:
    return list(filter(None, map(_decision, content.splitlines())))


def _decision(line: bytes) -> Decision | None:
    try:
        values = json.loads(line)
        decision = Decision(**values)
        is_sound = (
            all(isinstance(value, str) for value in values.values())
            and decision.action in get_args(Action)
            and decision.scope in get_args(Scope)
            and (decision.action == "undo" or (decision.action == "set") == bool(decision.field))
        )
    except (ValueError, TypeError, RecursionError):
        return None
    return decision if is_sound else None
