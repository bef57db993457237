"""The file of the labels that coders have given to hits, and what a hit counts as.

A line names a hit by its id, and holds none of its text. The state keeps a copy of the file.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from flux.corpus.copied_files import content_of, write_with_copy
from flux.corpus.texts.hit_ids import HitId
from flux.errors import DamagedCorpus, UsageError
from flux.lines import json_line
from flux.options import hint
from flux.store.lock import exclusive
from flux.text.keys import name_key

LABELS = "labels.jsonl"
FINAL = "final"  # the coder whose label settles a dispute
DISPUTED = "disputed"  # what a hit counts as while its coders disagree
UNNAMED = "unnamed"  # the coder of labels that came without a name

_COPY = f"state/{LABELS}"
_LOCK = "state/labels.lock"
_PATIENCE = 60  # seconds
_NAME = regex.compile(r"[^\W\d_]\w{0,39}")


class LabelKey(NamedTuple):
    scheme: str
    coder: str
    hit: HitId


class Label(NamedTuple):
    value: str
    blog: str  # its key, by which the labels of a removed blog are found


Labels = dict[LabelKey, Label]


def checked_name(name: str, of: str) -> str:
    """The name of a scheme or coder, in the one spelling that is also a column's."""
    spelled = re.sub(r"[\s-]+", "_", name_key(name))
    if not _NAME.fullmatch(spelled):
        raise UsageError(
            f"{name[:60]!r} cannot name a {of}. "
            "Begin with a letter, and use up to 40 letters and digits."
        )
    return spelled


def scheme_and_coder(name: str) -> tuple[str, str | None]:
    """From SCHEME, or SCHEME:CODER."""
    scheme, colon, coder = name.partition(":")
    return checked_name(scheme, "scheme"), checked_name(coder, "coder") if colon else None


def read_labels(corpus: Path) -> Labels:
    """Raises `DamagedCorpus`, since lost labels would give counts that are too low."""
    if fault := labels_fault(corpus):
        raise DamagedCorpus(corpus, f"{LABELS} {fault}")
    return dict(_parsed(content_of(corpus / LABELS))[0])


def labels_fault(corpus: Path) -> str | None:
    """What is wrong with the file."""
    for _ in range(2):  # a writer may have come between the two readings
        copy, content = content_of(corpus / _COPY), content_of(corpus / LABELS)
        labels, garbled = _parsed(content)
        if garbled:
            return f"is garbled in line {garbled}"
        if copy == content or not (lost := _parsed(copy)[0].keys() - labels.keys()):
            return None
    return f"has lost labels ({len(lost):,})"


@contextmanager
def changing_labels(corpus: Path) -> Iterator[Labels]:
    """All labels, to be changed in place. Labelling does not wait for a build or an update."""
    with exclusive(corpus / _LOCK, f"{corpus / LABELS}", patience=_PATIENCE):
        before = read_labels(corpus)
        labels = dict(before)
        yield labels
        if labels != before:
            write_with_copy(corpus / LABELS, corpus / _COPY, label_lines(labels))


def has_copy_of_labels(corpus: Path) -> bool:
    return (corpus / _COPY).exists()


def restore_labels(corpus: Path) -> None:
    """Write the file anew from its copy, and from those of its own lines that can be read."""
    with exclusive(corpus / _LOCK, f"{corpus / LABELS}", patience=_PATIENCE):
        copied, own = (_parsed(content_of(corpus / name))[0] for name in (_COPY, LABELS))
        write_with_copy(corpus / LABELS, corpus / _COPY, label_lines(copied | own))


def label_lines(labels: Labels) -> list[bytes]:
    return [
        json_line(
            {"scheme": scheme, "coder": coder, "hit": str(hit), "label": value, "blog": blog}
        ).encode(errors="replace")
        for (scheme, coder, hit), (value, blog) in sorted(labels.items())
    ]


def require_scheme(labels: Labels, scheme: str, coder: str | None = None) -> None:
    """Refuse a mistyped scheme or coder, which would otherwise pass for one without labels."""
    schemes = sorted({key.scheme for key in labels})
    if scheme not in schemes:
        advice = hint(scheme, schemes) if schemes else " Give some with flux label."
        raise UsageError(f"No hit has a label of the scheme {scheme!r}.{advice}")
    coders = sorted({key.coder for key in labels if key.scheme == scheme})
    if coder and coder not in coders:
        raise UsageError(f"The scheme {scheme!r} has no coder {coder!r}.{hint(coder, coders)}")


def labels_by_hit(labels: Labels, scheme: str) -> dict[HitId, dict[str, str]]:
    """For each hit, its coders with their labels."""
    by_hit: dict[HitId, dict[str, str]] = defaultdict(dict)
    for key, label in sorted(labels.items()):
        if key.scheme == scheme:
            by_hit[key.hit][key.coder] = label.value
    return by_hit


def counted_labels(labels: Labels, scheme: str, coder: str | None) -> dict[HitId, str]:
    """What each hit counts as: for one coder, or else for all together."""
    by_hit = labels_by_hit(labels, scheme).items()
    if coder:
        return {hit: given[coder] for hit, given in by_hit if coder in given}
    return {hit: given.get(FINAL) or _agreed(given.values()) for hit, given in by_hit}


def _agreed(values: Iterable[str]) -> str:
    first, *others = values
    return first if all(name_key(each) == name_key(first) for each in others) else DISPUTED


@lru_cache(maxsize=2)  # a question reads the file for each scheme
def _parsed(content: bytes) -> tuple[Labels, int | None]:
    """The labels that can be read, and the number of the first line that cannot."""
    labels: Labels = {}
    garbled = None
    for number, line in enumerate(content.splitlines(), 1):
        if entry := _entry(line):
            labels[entry[0]] = entry[1]
        elif line.strip():
            garbled = garbled or number
    return labels, garbled


def _entry(line: bytes) -> tuple[LabelKey, Label] | None:
    with suppress(ValueError, TypeError, KeyError, RecursionError, UsageError):
        record = json.loads(line)
        cells = [record[name] for name in ("scheme", "coder", "hit", "label", "blog")]
        if all(isinstance(cell, str) for cell in cells):
            scheme, coder, hit, value, blog = cells
            return LabelKey(scheme, coder, HitId.parse(hit)), Label(value, blog)
    return None
