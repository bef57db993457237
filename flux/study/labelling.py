"""Giving labels to hits: one by one, or from a saved concordance."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from detect.urls import blog_key
from flux.corpus.labels import (
    DISPUTED,
    UNNAMED,
    Label,
    LabelKey,
    changing_labels,
    checked_name,
    require_scheme,
)
from flux.corpus.reading import CorpusLike, open_snapshot
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.hit_ids import HitId, HitPlaces
from flux.corpus.texts.text import separate, text_of
from flux.errors import UsageError
from flux.search.hit_labels import require_free_name
from flux.store.folder import CorpusFolder
from flux.study.label_sheet import read_label_sheet
from flux.text.keys import name_key

log = logging.getLogger(__name__)

_LONGEST_LABEL = 200  # characters


@dataclass(frozen=True, slots=True)
class LabelChanges:
    """How many hits of each sort a labelling had."""

    added: int = 0
    changed: int = 0
    cleared: int = 0
    unchanged: int = 0
    outdated: int = 0  # passed over: the corpus lacks their text, or their paragraph has changed


def label_hits(
    corpus: CorpusLike, scheme: str, labels: Mapping[str, str | None], *, coder: str | None = None
) -> LabelChanges:
    """Give each hit, named by its `Hit.hit`, a label. None takes the coder's label away."""
    given = {HitId.parse(hit): value for hit, value in labels.items()}
    return _label(CorpusFolder(corpus).require_changeable(), *_names(scheme, coder), given)


def import_labels(
    corpus: CorpusLike,
    scheme: str,
    sheet: str | os.PathLike[str],
    *,
    coder: str | None = None,
    encoding: str | None = None,
) -> LabelChanges:
    """Take the column `scheme` of a saved concordance: all of it or, after an error, nothing."""
    folder, names = CorpusFolder(corpus).require_changeable(), _names(scheme, coder)
    return _label(folder, *names, read_label_sheet(sheet, *names, encoding))


def delete_labels(corpus: CorpusLike, scheme: str, *, coder: str | None = None) -> int:
    """Delete a scheme's labels, or only those of one coder. Returns their number."""
    scheme, coder = checked_name(scheme, "scheme"), coder and checked_name(coder, "coder")
    with changing_labels(CorpusFolder(corpus).require_changeable().path) as labels:
        require_scheme(labels, scheme, coder)
        going = [key for key in labels if key.scheme == scheme and coder in (None, key.coder)]
        for key in going:
            del labels[key]
    return len(going)


def present_hits(snapshot: Snapshot, hits: Iterable[HitId]) -> dict[HitId, str]:
    """Those hits whose paragraphs a kept post or its comments have, each with its blog's key."""
    by_text = defaultdict(list)
    for hit in hits:
        by_text[hit.text].append(hit)
    posts = sorted({of_text[0].post for of_text in by_text.values()})
    present = {}
    for shard in snapshot.shards:
        for post in snapshot.get_many(posts, shard):
            for text in () if post.drop else separate(text_of(post)):
                if text.id in by_text:
                    found = filter(HitPlaces(text).span, by_text[text.id])
                    present.update(dict.fromkeys(found, blog_key(post.blog or "")))
    return present


def _names(scheme: str, coder: str | None) -> tuple[str, str]:
    scheme = checked_name(scheme, "scheme")
    require_free_name(scheme)
    return scheme, checked_name(coder, "coder") if coder else UNNAMED


def _label(
    corpus: CorpusFolder, scheme: str, coder: str, given: Mapping[HitId, str | None]
) -> LabelChanges:
    values = {hit: _checked_label(value) for hit, value in given.items()}
    counts: Counter[str] = Counter()
    with changing_labels(corpus.path) as labels:
        with open_snapshot(corpus) as snapshot:
            blogs = present_hits(snapshot, values)
        if any(values.values()) and not blogs:
            raise UsageError(
                "The corpus has none of these hits. They are from another corpus, "
                "or their texts have changed or gone. Nothing was labelled."
            )
        for hit, value in values.items():
            key = LabelKey(scheme, coder, hit)
            old = labels.get(key)
            if not value:
                counts["cleared" if labels.pop(key, None) else "unchanged"] += 1
            elif hit not in blogs:
                counts["outdated"] += 1
            else:
                labels[key] = Label(value, blogs[hit])
                counts["unchanged" if old == labels[key] else "changed" if old else "added"] += 1
    if outdated := [hit for hit, value in values.items() if value and hit not in blogs]:
        message = "Hits that get no label, since their text has changed or gone: %s, such as %s."
        log.warning(message, f"{len(outdated):,}", outdated[0])
    return LabelChanges(**counts)


def _checked_label(value: str | None) -> str:
    label = "" if value is None else " ".join(str(value).split())
    if len(label) > _LONGEST_LABEL:
        raise UsageError(f"A label has at most {_LONGEST_LABEL} characters: {label[:60]!r}…")
    if name_key(label) == DISPUTED:
        raise UsageError(f"{DISPUTED!r} is kept for hits on which coders disagree.")
    return label
