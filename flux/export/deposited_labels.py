"""The labels that a deposit carries: those that its study uses, on the texts that it has."""

import logging
import re
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from flux.corpus.copied_files import write_lines
from flux.corpus.labels import LABELS, Labels, label_lines, read_labels
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.hit_ids import HitPlaces
from flux.corpus.texts.text import separate, text_of

log = logging.getLogger(__name__)

_PIECE = re.compile(r"\w+|\S")


def carry_labels(corpus: Snapshot, deposit: Snapshot, schemes: Collection[str], data: Path) -> None:
    """A paragraph with a pseudonym has another hash, so its hits get other ids."""

    @lru_cache(maxsize=2)
    def texts_of(is_deposited: bool, identifier: str) -> dict[str, HitPlaces]:
        post = (deposit if is_deposited else corpus).get(identifier)
        texts = separate(text_of(post)) if post else []
        return {text.id: HitPlaces(text) for text in texts if text.type != "heading"}

    labels = {key: each for key, each in read_labels(corpus.path).items() if key.scheme in schemes}
    carried: Labels = {}
    hidden = 0
    for key in sorted(labels, key=lambda key: key.hit):
        before, after = (texts_of(side, key.hit.post).get(key.hit.text) for side in (False, True))
        if not (before and after and (span := before.span(key.hit))):
            continue
        if moved := _moved(span, before, after):
            carried[key._replace(hit=after.hit_id(*moved))] = labels[key]
        else:
            hidden += 1
    if hidden:
        log.warning("Labels left out, since a pseudonym replaces their words: %s.", f"{hidden:,}")
    if carried:
        write_lines(data / LABELS, label_lines(carried))


def _moved(span: tuple[int, int], before: HitPlaces, after: HitPlaces) -> tuple[int, int] | None:
    """Where some characters are once names are replaced. None if either end is in such a name."""
    if before.content == after.content:
        return span
    if len(before.paragraphs) != len(after.paragraphs):
        return None
    ends = []
    for place in (span[0], span[1] - 1):
        number = before.paragraph_at(place)
        within = place - before.starts[number]
        for old, new in _equal_pieces(before.paragraphs[number], after.paragraphs[number]):
            if old.start() <= within < old.end():
                ends.append(after.starts[number] + new.start() + within - old.start())
    return (ends[0], ends[1] + 1) if len(ends) == 2 else None


@lru_cache(maxsize=1)
def _equal_pieces(before: str, after: str) -> list[tuple[re.Match[str], re.Match[str]]]:
    """The words and signs that two forms of a paragraph share, in pairs."""
    old, new = list(_PIECE.finditer(before)), list(_PIECE.finditer(after))
    words = [each[0] for each in old], [each[0] for each in new]
    blocks = SequenceMatcher(None, *words, autojunk=False).get_matching_blocks()
    return [(old[a + n], new[b + n]) for a, b, size in blocks for n in range(size)]
