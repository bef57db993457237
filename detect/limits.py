"""The one budget of all readers of files and pages. docs/limits.md states it for users.

It lies far above what people bring. It is here because every other package may import `detect`.
"""

from dataclasses import dataclass

MAX_BYTES = 32 * 2**20  # of a text that is held whole: a page, a post, a row, an OPML file
MAX_ITEM = 2 * MAX_BYTES  # characters of a post in an export, with its comments
MAX_PATTERNS = 1_000_000  # characters that synced patterns add to one post
MAX_LINE = 4_000_000  # characters, in a list, a table or a TOML file
MAX_TOML = 8 * 2**20  # bytes
MAX_NODES = 1_000_000  # elements and attributes of a page, or of a post in an export
MAX_ATTRIBUTES = 1000  # of one element; libxml2's time grows with the square of their number
MAX_DEPTH = 2048  # of elements; libxml2's own limit
MAX_KEY_PARTS = 50  # of a dotted key; tomllib's time grows with the square of their number
MAX_ROWS = 3_000_000  # of a workbook's sheet, or of its list of texts; Excel has a million
MAX_CELL_TEXTS = 120_000_000  # characters in a workbook's list of texts, which is held whole
MAX_ARCHIVES = 3  # within each other
MAX_EXPANSION = 500  # times a file's size; text seldom reaches 50, and gzip at most 1,030


class OverLimit(Exception):
    """The input is past a limit. The message says which, and can follow the name of a file."""


@dataclass(slots=True)
class Expansion:
    """How much a file has grown so far, in all its layers of compression together."""

    packed: int = 0
    unpacked: int = 0

    @property
    def is_in_doubt(self) -> bool:
        """Whether too little has been read of the file to rule out that it passes the limit."""
        return MAX_EXPANSION * self.packed < MAX_BYTES

    def add(self, size: int) -> None:
        """Count unpacked bytes. Up to `MAX_BYTES`, any growth is harmless."""
        self.unpacked += size
        if self.unpacked > max(MAX_BYTES, MAX_EXPANSION * self.packed):
            raise OverLimit(f"expands to more than {MAX_EXPANSION} times its size")


def require_shallow(depth: int) -> None:
    """`depth` counts an archive, and those that it lies in."""
    if depth > MAX_ARCHIVES:
        raise OverLimit(f"has archives nested more than {MAX_ARCHIVES} deep")
