"""How a list of blogs was drawn. `flux find` writes that into the list, for the data sheet."""

import re
from collections.abc import Iterator, Sequence

from flux.lines import printable

_MARK = "# flux find: "
_SIZE = re.compile(r"Sample size: ([0-9,]+)\.")
_LONGEST = 20_000  # characters


def comment_lines(method: str) -> Iterator[str]:
    """A comment for each paragraph. Every reader of lists passes over them."""
    return (f"{_MARK}{paragraph}\n" for paragraph in method.splitlines())


def paragraph_in(cells: Sequence[str]) -> str | None:
    """The paragraph in a comment of a list, if `flux find` wrote it.

    In a list that was saved with commas or semicolons, the paragraph's own cut it into cells.
    """
    text = " ".join(",".join(cells).split()).strip('",\ufeff ')
    return printable(text.removeprefix(_MARK)) if text.startswith(_MARK) else None


def method_of(paragraphs: Sequence[str], urls: int) -> str:
    """The method of a list with these paragraphs and so many `urls`, which tell of an edit."""
    method = "\n".join(paragraphs)[:_LONGEST]
    drawn = sum(int(size.replace(",", "") or 0) for size in _SIZE.findall(method))
    if drawn != urls:
        method += f"\nThe list was changed afterwards: the build was given {urls:,} addresses."
    return method
