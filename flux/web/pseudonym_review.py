"""What pseudonyms would replace in a corpus, word by word, and the lists that overrule them."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from flux.corpus.reading import open_snapshot
from flux.errors import UsageError
from flux.export.pseudonyms import open_pseudonyms
from flux.export.review import Replacement, Review, WordList
from flux.files import atomic_text, delete_file, read_file
from flux.pipeline.uploads import review_file
from flux.pipeline.workspace import hold
from flux.progress import Progress
from flux.store.folder import SERVE
from flux.tables import write_table
from seeds.wordlists import read_terms

TREATMENTS = ("keep", "hide")


def word_lists(folder: Path) -> dict[str, Any]:
    """The arguments that give a pseudonymised export the lists of this corpus."""
    paths = {f"{treatment}_words": _list_file(folder, treatment) for treatment in TREATMENTS}
    return {name: path for name, path in paths.items() if path.exists()}


def listed_words(folder: Path, treatment: str) -> list[str]:
    path = _list_file(folder, treatment)
    return [word for _, word in read_terms(path)] if path.exists() else []


def save_word_lists(folder: Path, lists: dict[str, list[str]]) -> None:
    kept, hidden = (WordList(lists[treatment]) for treatment in TREATMENTS)
    if both := kept.phrases & hidden.phrases:
        raise UsageError(f"“{' '.join(min(both))}” is listed both to keep and to hide.")
    for treatment, words in lists.items():
        if not words:
            delete_file(_list_file(folder, treatment))
            continue
        # In a table with a header, no word of the list is taken for a heading.
        with atomic_text(_list_file(folder, treatment)) as stream:
            rows = ([word, treatment] for word in words)
            write_table(stream, ["word", "treatment"], rows, raw=True)


def write_review(folder: Path, progress: Progress) -> None:
    """For each replaced word and rule: how often, and the first place. Bylines are only counted."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    bylines = 0

    def note(found: Replacement) -> None:
        nonlocal bylines
        if found.field in ("author", "authors"):
            bylines += 1
        else:
            row = rows.setdefault((found.original, found.rule), found._asdict() | {"count": 0})
            row["count"] += 1

    lists = {treatment: listed_words(folder, treatment) for treatment in TREATMENTS}
    with (
        hold(folder),  # or an erasure meanwhile would leave its text in the review
        open_snapshot(folder) as snapshot,
        open_pseudonyms(snapshot, Review(**word_lists(folder)), None) as pseudonyms,
    ):
        pseudonyms = replace(pseudonyms, on_replacement=note)
        total = sum(part.kept for part in snapshot.parts())
        for done, post in enumerate(snapshot.posts()):
            progress("Looking for names", done, total)
            pseudonyms.apply(post)
        ranked = sorted(rows.values(), key=lambda row: -row["count"])
        with atomic_text(review_file(folder)) as stream:
            json.dump({"rows": ranked, "bylines": bylines, "lists": lists, "posts": total}, stream)


def read_review(folder: Path) -> dict[str, Any] | None:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(read_file(review_file(folder))))
    return None


def _list_file(folder: Path, treatment: str) -> Path:
    return folder / SERVE / f"{treatment}-words.csv"
