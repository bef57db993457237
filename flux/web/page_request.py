"""One request: its values, links to its neighbours, and the page that answers it."""

import logging
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from flux.errors import FluxError, UsageError
from flux.shell import shell_word
from flux.store.folder import CorpusFolder, is_bag
from flux.web.notices import Notice, Remedy, notice, worded
from flux.web.runs import is_at_work, running_page
from flux.web.templating import render

PAGE = 50  # rows
_OUTCOME_COOKIE = "flux-outcome"  # only a key, since a cookie goes to every port of the machine
_outcomes: dict[str, list[Notice]] = {}  # of changes whose next page has not been shown yet
_notes: ContextVar[list[str]] = ContextVar("notes")


class PageLeft(Exception):
    """Nobody waits for the page any more."""


class PageRequest:
    """Its values are those of the form, or else of the address. An empty one counts as none."""

    def __init__(self, folder: Path, request: Request, form: FormData | None = None) -> None:
        self.folder, self.path, self.address = folder, request.path_params, request.url.path
        given = (form or request.query_params).multi_items()
        self.values = [(k, v.strip()) for k, v in given if isinstance(v, str) and k != "token"]
        self.uploads: dict[str, list[UploadFile]] = {}
        for key, value in given:
            if isinstance(value, UploadFile) and value.filename:
                self.uploads.setdefault(key, []).append(value)
        self.error: str | None = None
        self.remedy: Remedy | None = None  # for the error, if its message recommends none
        self.notes: list[str] = []
        self.is_left = False
        self.is_framed = request.headers.get("sec-fetch-dest") == "iframe"
        self.is_change = request.method == "POST"
        self._outcome_key = request.cookies.get(_OUTCOME_COOKIE, "")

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

    def lines(self, name: str) -> list[str]:
        """Those of a text area, each once."""
        lines = (line.strip() for text in self.all(name) for line in text.splitlines())
        return list(dict.fromkeys(filter(None, lines)))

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

    @property
    def run_address(self) -> str:
        return f"/{running_page(self.folder) or 'build'}"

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
        except UsageError as error:
            self.error = worded(error)

    def page(self, template: str, status: int | None = None, /, **values: object) -> Response:
        markup = render(
            template,
            request=self,
            follows_a_change=self._outcome_key in _outcomes,
            notices=self._notices(),
            corpus_name=self._corpus_name(),
            at_work=is_at_work(self.folder),
            read_only=is_read_only(self.folder),
            is_deposit=is_bag(self.folder.parent),
            page_size=PAGE,
            **values,
        )
        response = HTMLResponse(markup, status or (400 if self.error else 200))
        if self._outcome_key:
            response.delete_cookie(_OUTCOME_COOKIE)
        return response

    def problem(self, message: str, status: int, remedy: Remedy | None = None) -> Response:
        """A page with nothing but an error. It can send a refused form again."""
        self.error, self.remedy = message, remedy
        return self.page("problem.html", status)

    def confirmation(
        self, question: str, *consequences: str, button: str, choices: Mapping[str, str] = {}
    ) -> Response | None:
        """The page that asks before something is destroyed, or None once the user has agreed.

        Its button sends the same form again, so a view begins with:
        `if asking := request.confirmation(…): return asking`. `choices` are further boxes to tick.
        """
        if self.flag("confirmed"):
            return None
        return self.page(
            "confirmation.html",
            question=question,
            consequences=consequences,
            button=button,
            choices=choices,
        )

    def done(
        self, outcome: str | None, then: str, remedy: Remedy | None = None, *, to_back: bool = True
    ) -> Response:
        """After a change: on to the form's `back`, or else to `then`, which shows the outcome."""
        response = RedirectResponse(self.back(then) if to_back else then, 303)
        notices = [Notice("outcome", outcome, remedy)] if outcome else []
        key = secrets.token_hex(8)
        _outcomes[key] = notices + self._notices()
        response.set_cookie(_OUTCOME_COOKIE, key, 60, samesite="strict")
        return response

    def back(self, default: str = "/") -> str:
        """The page of flux that a form wants to return to."""
        back = self.get("back")
        is_ours = back.startswith("/") and not back.startswith("//") and "\\" not in back
        return back if is_ours else default

    def _notices(self) -> list[Notice]:
        of_a_build = self.address.startswith("/build")
        notices = [notice("warning", note, of_a_build=of_a_build) for note in self.notes]
        if self.error:
            notices.insert(0, notice("error", self.error, self.remedy, of_a_build=of_a_build))
        return list(dict.fromkeys(_outcomes.pop(self._outcome_key, []) + notices))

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
