"""What a worker is, and how a user's own is found."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from flux.errors import UsageError
from flux.mine.mined_page import MinedPage

ENTRY_POINTS = "flux.workers"
HTML = ("text/html", "application/xhtml+xml")

Function = Callable[[MinedPage], object]


class Worker:
    """A function that mines one page, and the cheap tests that a page must pass first.

    The function yields or returns rows, usually dictionaries, that JSON can hold. `mime` lists
    media types, such as `image/*`. `pattern` is a regular expression for the undecoded body.
    """

    def __init__(
        self,
        function: Function,
        *,
        name: str | None = None,
        mime: str | Sequence[str] = HTML,
        pattern: bytes | re.Pattern[bytes] | None = None,
    ) -> None:
        self.function = function
        self.name: str = name or getattr(function, "__name__", "")
        self.mime = tuple(kind.lower() for kind in ([mime] if isinstance(mime, str) else mime))
        self.pattern = None if pattern is None else re.compile(pattern)
        if not re.fullmatch(r"\w[\w-]*", self.name):
            raise UsageError(f"{self.name!r} cannot name a worker's folder. Give it a plain name.")
        if self.pattern and not isinstance(self.pattern.pattern, bytes):
            raise UsageError(f"The pattern of the worker {self.name} must be bytes, as in rb'...'.")

    def reads(self, media_type: str) -> bool:
        return any(fnmatchcase(media_type, kind) for kind in self.mime)

    def matches(self, page: MinedPage) -> bool:
        is_wide = page.body[:2] in (b"\xff\xfe", b"\xfe\xff")
        return not self.pattern or bool(
            self.pattern.search(page.text.encode() if is_wide else page.body)
        )

    def rows(self, page: MinedPage) -> list[object]:
        found = self.function(page)
        if isinstance(found, Iterable) and not isinstance(found, Mapping | str):
            return list(found)
        return [] if found is None else [found]

    def signature(self) -> str:
        """What its results depend on, as far as that can be seen."""
        pattern = self.pattern and (self.pattern.pattern, self.pattern.flags)
        return repr((self.mime, pattern, _traits(self.function)))


def _traits(function: Any) -> list[object]:
    """The file that defines a function, and the values that are bound to it."""
    if isinstance(function, partial):
        return [*_traits(function.func), *map(_shown, (*function.args, function.keywords))]
    try:
        source = inspect.getsource(inspect.getmodule(function) or function)
    except (OSError, TypeError):  # typed at a prompt or in a notebook
        return [cloudpickle.dumps(function)]
    bound = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    bound += getattr(function, "__defaults__", None) or ()
    bound += getattr(getattr(function, "__self__", function), "__dict__", {}).values()
    return [source, getattr(function, "__qualname__", ""), *map(_shown, bound)]


def _shown(value: object) -> str:
    """A `repr` that is the same in every process."""
    if isinstance(value, set | frozenset):
        value = sorted(map(repr, value))
    return re.sub(r" at 0x\w+", "", repr(value))


def installed() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINTS).names)


def load_worker(given: Worker | Function | str) -> Worker:
    """A worker from itself, a function, `module:name`, `file.py:name` or an entry point's name."""
    if not isinstance(given, str):
        return given if isinstance(given, Worker) else Worker(given)
    place, _, name = given.rpartition(":")
    if not place and name not in installed():
        raise UsageError(f"Write the worker {given} as FILE.py:NAME or MODULE:NAME.")
    try:
        if place:
            found = getattr(_module(place), name)
        else:
            found = entry_points(group=ENTRY_POINTS)[name].load()
    except Exception as error:  # it is the user's code
        raise UsageError(f"Cannot load the worker {given}: {error}") from error
    if isinstance(found, Worker):
        name = found.name if place else name
        return Worker(found.function, name=name, mime=found.mime, pattern=found.pattern)
    if not callable(found):
        raise UsageError(f"{given} is neither a function nor a flux.Worker.")
    return Worker(found, name=name)


def _module(place: str) -> ModuleType:
    if not place.endswith(".py"):
        return import_module(place)
    spec = spec_from_file_location(f"flux_worker_{Path(place).stem}", Path(place).resolve())
    assert spec
    module = sys.modules[spec.name] = module_from_spec(spec)
    # Python's cache of compiled files misses an edit within the same second.
    exec(compile(Path(place).read_bytes(), Path(place).resolve(), "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)  # other processes cannot import it
    return module
