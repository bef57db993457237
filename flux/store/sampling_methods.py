"""The accounts of how a corpus's lists of blogs were drawn, which its data sheet repeats."""

from collections.abc import Iterable
from pathlib import Path

from flux.files import atomic_text

_FILE = "sampling.txt"


def read_methods(corpus: Path) -> list[str]:
    """One text for each list, with a paragraph on each line."""
    path = corpus / _FILE
    text = path.read_text("utf-8-sig", errors="replace") if path.exists() else ""
    return list(filter(None, map(str.strip, text.split("\n\n"))))


def add_methods(corpus: Path, methods: Iterable[str]) -> None:
    known = read_methods(corpus)
    together = list(dict.fromkeys([*known, *methods]))
    if together != known:
        with atomic_text(corpus / _FILE) as stream:
            stream.write("\n\n".join(together) + "\n")
