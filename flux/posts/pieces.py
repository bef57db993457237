"""What is read from a capture, in pieces that each concern one post or else the whole blog."""

import io
import logging
import pickle
import sqlite3
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

from detect.urls import url_key
from flux.store.state import Skip

log = logging.getLogger(__name__)

Key = int | str  # WordPress's number of a post, the key of a URL, or a `comment_key`

_OWN_PACKAGES = ("detect", "extract", "flux")


class Piece(NamedTuple):
    """Pieces that share a key are merged together. One without keys is about the whole blog.

    `value` is made of plain values, dates, and flux's own dataclasses, named tuples and enums.
    """

    value: object
    keys: tuple[Key, ...] = ()
    label: str | None = None  # for queries, which cannot look into the value

    @classmethod
    def of_skip(cls, url: str, reason: str, detail: str = "") -> "Piece":
        return cls(Skip(_printable(url), reason, _printable(detail)), label=reason)


class GarbledPiece(Exception):
    """A value in the writer's database is not as it was written."""


def post_keys(post_id: int | None, *urls: str | None) -> tuple[Key, ...]:
    return tuple(dict.fromkeys(filter(None, [post_id, *(url and url_key(url) for url in urls)])))


def comment_key(comment_id: int | None) -> Key:
    return f"#comment-{comment_id}"


@contextmanager
def costing_only(url: str, skips: list[Skip]) -> Iterator[None]:
    """Count an error in the block against the one record at `url`, and go on."""
    try:
        yield
    except (OSError, sqlite3.Error, MemoryError, GarbledPiece):
        raise
    except Exception as error:
        url, cause = _printable(url), _printable(f"{type(error).__name__}: {error}")
        log.warning("%s could not be extracted: %s", url, cause)
        log.debug("The fault is here:", exc_info=True)
        skips.append(Skip(url, "error", cause))


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]


def pack(value: object) -> bytes:
    return zlib.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), 1)


def unpack(packed: bytes) -> Any:
    try:
        return _ValueReader(io.BytesIO(zlib.decompress(packed))).load()
    except (zlib.error, pickle.UnpicklingError, TypeError) as error:
        raise GarbledPiece(str(error)) from None


class _ValueReader(pickle.Unpickler):
    """A corpus may be someone else's, so its database must not be able to name code to run."""

    def find_class(self, module: str, name: str) -> type:
        return _value_class(module, name)


@cache
def _value_class(module: str, name: str) -> type:
    found = getattr(sys.modules.get(module), name, None)
    if isinstance(found, type):
        is_value = is_dataclass(found) or issubclass(found, tuple | Enum)
        if module == "datetime" or (is_value and module.partition(".")[0] in _OWN_PACKAGES):
            return found
    raise pickle.UnpicklingError(f"{module}.{name} is no class of values")
