"""What one visit to a blog leaves for the next, so that only news is fetched."""

import json
import zlib
from dataclasses import dataclass, field, fields
from typing import NamedTuple, Self


class PageNote(NamedTuple):
    """A post whose pages have all been fetched."""

    url: str
    fetched: float  # by the server's clock
    lastmod: str = ""  # as the sitemap had it
    comments: int = 0
    etag: str = ""
    last_modified: str = ""
    found: bool = True


@dataclass(slots=True)
class Memory:
    """Saved only when a visit ends. A visit that is resumed thus makes the same requests again,
    and the archive answers those that it has seen."""

    complete: bool = False  # the last visit got all that it asked for
    current_at: float = 0  # all changes before this time have been seen
    api_root: str | None = None
    # For `posts` and `comments`: each id with its last change, and the total that the API stated.
    versions: dict[str, dict[str, str]] = field(default_factory=dict)
    totals: dict[str, int] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # the API's posts: id to permalink
    named: dict[str, list[int]] = field(default_factory=dict)  # users and terms already known
    # Posts from the API whose names and gaps are yet to be filled: permalink to their ids.
    unfinished: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    comments_hidden: bool = False  # the API lists none, but there are some
    pages: dict[str, PageNote] = field(default_factory=dict)  # by URL key

    @classmethod
    def load(cls, stored: bytes | None) -> Self:
        memory = cls(**json.loads(zlib.decompress(stored))) if stored else cls()
        memory.pages = {key: PageNote(*note) for key, note in memory.pages.items()}
        return memory

    def dump(self) -> bytes:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return zlib.compress(json.dumps(values).encode())
