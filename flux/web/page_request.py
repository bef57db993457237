"""One request: its values, links to its neighbours, and the page that answers it."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from flux.errors import FluxError, UsageError
from flux.options import OptionError
from flux.shell import shell_word
from flux.store.folder import CorpusFolder, is_bag
from flux.web.runs import is_at_work
from flux.web.templating import render

PAGE = 50  # rows
_NOTES_COOKIE = "flux-notes"
_notes: ContextVar[list[str]] = ContextVar("notes")


class PageLeft(Exception):
    """Nobody waits for the page any more."""


class PageRequest:
    """Its values are those of the form, or else of the address. An empty one counts as none."""

    def __init__(self, folder: Path, request: Request, form: FormData | None = None) -> None:
        self.folder, self.path, self.address = folder, request.path_params, request.url.path
        given = (form or request.query_params).multi_items()
        self.values = [(k, v.strip()) for k, v in given if isinstance(v, str) and k != "token"]
        self.uploads = [v for _, v in given if isinstance(v, UploadFile) and v.filename]
        self.error: str | None = None
        self.notes: list[str] = []
        self.is_left = False
        self._earlier_notes = request.cookies.get(_NOTES_COOKIE)

    def __contains__(self, name: str) -> bool:
        return any(key == name for key, _ in self.values)

    def progress(self, stage: str, done: int, total: int | None, /) -> None:
        """For work that only reads: it is stopped once the browser has left the page."""
        if self.is_left:
            raise PageLeft

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.values if key == name and value]

    def get(self, name: str, default: str = "") -> str:
        return next(iter(self.all(name)), default)

    def given(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.get(name)]

    def flag(self, name: str) -> bool:
        return bool(self.get(name))

    def number(self, name: str, default: int = 0, *, least: int = 0, most: int = 10**9) -> int:
        text = self.get(name, str(default))
        if not (text.isdecimal() and len(text) < 12 and least <= int(text) <= most):
            label = name.replace("_", " ")
            raise UsageError(f"The {label} must be a whole number from {least} to {most:,}.")
        return int(text)

    @property
    def offset(self) -> int:
        return (self.number("page", 1, least=1) - 1) * PAGE

    def link(self, path: str = "", only: Iterable[str] | None = None, **changes: object) -> str:
        """This view with other values, from its first page. None removes a value."""
        names = {key for key, _ in self.values} - {"page"} if only is None else set(only)
        pairs = [(k, v) for k, v in self.values if v and k in names and k not in changes]
        added = [(key, value) for key, value in changes.items() if value is not None]
        query = urlencode([*pairs, *added], doseq=True)
        return (path or quote(self.address)) + (f"?{query}" if query else "")

    def command(self, name: str, words: Sequence[str] = (), options: Sequence[str] = ()) -> str:
        """What gives the same result in a terminal."""
        start = ["flux", name, str(self.folder)]
        if any(word.startswith("-") for word in words):
            return " ".join(map(shell_word, [*start, *options, "--", *words]))
        return " ".join(map(shell_word, [*start, *words, *options]))

    @contextmanager
    def attempt(self) -> Iterator[dict[str, Any]]:
        """For what a page finds. A wrong call is then shown beside the form that it came from."""
        try:
            yield {}
        except OptionError as error:
            self.error = f"“{error.option.form_label}” {error.problem}"
        except UsageError as error:
            self.error = str(error)

    def page(self, template: str, status: int | None = None, /, **values: object) -> Response:
        earlier: list[str] = []
        with suppress(ValueError, TypeError):
            earlier = list(map(str, json.loads(unquote(self._earlier_notes or "[]"))))
        markup = render(
            template,
            request=self,
            notes=list(dict.fromkeys(earlier + self.notes)),
            corpus_name=self._corpus_name(),
            at_work=is_at_work(self.folder),
            read_only=is_read_only(self.folder),
            page_size=PAGE,
            **values,
        )
        response = HTMLResponse(markup, status or (400 if self.error else 200))
        if self._earlier_notes:
            response.delete_cookie(_NOTES_COOKIE)
        return response

    def problem(self, message: str, status: int) -> Response:
        self.error = message
        return self.page("problem.html", status)

    def done(self, note: str | None, then: str) -> Response:
        """After a change: on to the form's `back`, or else to `then`, which shows the notes."""
        back = self.get("back")
        is_ours = back.startswith("/") and not back.startswith("//") and "\\" not in back
        response = RedirectResponse(back if is_ours else then, 303)
        if notes := [each[:200] for each in [note, *self.notes] if each][:3]:
            response.set_cookie(_NOTES_COOKIE, quote(json.dumps(notes)), 60, samesite="strict")
        return response

    def _corpus_name(self) -> str | None:
        with suppress(FluxError, OSError):
            return CorpusFolder(self.folder).settings.name
        return None


def is_read_only(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    return is_bag(folder.parent) or not os.access(nearest, os.W_OK)


class _NoteTaker(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _notes.get([]).append(record.getMessage())


_NOTE_TAKER = _NoteTaker()


@contextmanager
def collecting_notes(notes: list[str]) -> Iterator[None]:
    """What a command would say beside its result belongs on the page."""
    logger = logging.getLogger("flux")
    logger.addHandler(_NOTE_TAKER)  # only once, however often this is called
    earlier = _notes.set(notes)
    try:
        yield
    finally:
        _notes.reset(earlier)
