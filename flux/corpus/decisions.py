"""The file of decisions that a corpus's makers have taken, one on each line, the oldest first."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, get_args

from flux.errors import CorpusError
from flux.files import atomic_write
from flux.lines import json_line

DECISIONS = "curation.jsonl"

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


def read_decisions(corpus: Path) -> list[Decision]:
    path = corpus / DECISIONS
    lines = path.read_bytes().splitlines() if path.exists() else []
    return [_decision(line, f"{path}, line {n}") for n, line in enumerate(lines, 1) if line.strip()]


def write_decisions(corpus: Path, decisions: Iterable[Decision]) -> None:
    with atomic_write(corpus / DECISIONS) as stream:
        for decision in decisions:
            values = {key: value for key, value in asdict(decision).items() if value is not None}
            stream.write(json_line(values).encode(errors="replace"))


def in_force(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions that no later one has replaced or undone."""
    standing: dict[str, dict[str | None, Decision]] = {}
    for decision in decisions:
        of_target = standing.setdefault(decision.target, {})
        if decision.action != "undo":
            of_target[decision.field] = decision
        elif decision.field:
            of_target.pop(decision.field, None)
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


def _decision(line: bytes, place: str) -> Decision:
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
        is_sound = False
    if not is_sound:
        raise CorpusError(f"{place} is no decision that flux wrote. Correct the line or delete it.")
    return decision
