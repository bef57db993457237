"""The values of pieces as bytes: pickles that can name no code but flux's own kinds of values."""

import io
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from typing import Any

from extract.model import Post
from extract.record import from_stored, stored_json
from flux.store.compression import ZlibError, compressed, decompressed

_OWN_PACKAGES = ("detect", "extract", "flux")


class GarbledPiece(Exception):
    """A value in the writer's database is not as it was written."""


def pickled(value: object) -> bytes:
    stream = io.BytesIO()
    _ValueWriter(stream, pickle.HIGHEST_PROTOCOL).dump(value)
    return stream.getvalue()


def pack(value: object) -> bytes:
    return compressed(pickled(value))


def unpack(packed: bytes) -> Any:
    try:
        return _ValueReader(io.BytesIO(decompressed(packed))).load()
    except (ZlibError, pickle.UnpicklingError, TypeError, ValueError) as error:
        raise GarbledPiece(str(error)) from None


class _ValueWriter(pickle.Pickler):
    """Writes a post as its JSON, which is four times as fast as pickling each of its nodes."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Post):
            with suppress(UnicodeEncodeError):  # half a surrogate pair, which only a pickle holds
                return from_stored, (stored_json(value),)
        return NotImplemented


class _ValueReader(pickle.Unpickler):
    """A corpus may be someone else's, so its database must not be able to name code to run."""

    def find_class(self, module: str, name: str) -> Callable[..., object]:
        if (module, name) == (from_stored.__module__, from_stored.__name__):
            return from_stored
        return _value_class(module, name)


@cache
def _value_class(module: str, name: str) -> type:
    found = getattr(sys.modules.get(module), name, None)
    if isinstance(found, type):
        is_value = is_dataclass(found) or issubclass(found, tuple | Enum)
        if module == "datetime" or (is_value and module.partition(".")[0] in _OWN_PACKAGES):
            return found
    raise pickle.UnpicklingError(f"{module}.{name} is no class of values")
