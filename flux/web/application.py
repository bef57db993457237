"""The addresses, and what becomes of an error."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from flux.errors import CorpusInUse, FluxError, UnfinishedCorpus, UsageError, explained
from flux.store.folder import DESCRIPTION, was_a_corpus
from flux.web import (
    audit_pages,
    build_page,
    care_pages,
    decision_pages,
    export_page,
    label_pages,
    overview,
    post_page,
    pseudonym_page,
    questions,
    queues,
    study_page,
    subcorpus_page,
    templating,
    word_page,
)
from flux.web.gatekeeper import Gatekeeper
from flux.web.notices import Remedy, worded
from flux.web.page_request import PageLeft, PageRequest, collecting_notes, is_read_only

log = logging.getLogger(__name__)

View = Callable[[PageRequest], Response]

_PAGES: dict[str, View] = {
    "/": overview.overview,
    "/blogs": overview.blogs,
    "/charts/{name}.svg": overview.chart,
    "/report/{name}": overview.report_file,
    "/datasheet.md": overview.datasheet,
    "/posts": queues.posts,
    "/post/{id}": post_page.post,
    "/post/{id}/source": post_page.source,
    "/post/{id}/tei": post_page.tei,
    "/word": word_page.word,
    "/search": questions.concordance,
    "/trend": questions.trend,
    "/count": questions.counts,
    "/threads": questions.threads,
    "/collocations": questions.collocations,
    "/keywords": questions.keywords,
    "/new-words": questions.new_words,
    "/subcorpora": subcorpus_page.subcorpora,
    "/decisions": decision_pages.decisions,
    "/audit": audit_pages.audit,
    "/pseudonyms": pseudonym_page.review,
    "/erase": care_pages.erasures,
    "/annotate": care_pages.tagging,
    "/check": care_pages.health,
    "/label": label_pages.lines,
    "/labels": label_pages.schemes,
    "/study": study_page.study,
    "/export": export_page.form,
    "/deposit": export_page.form,
}
_WITHOUT_A_CORPUS: dict[str, View] = {
    "/build": build_page.build,
    "/static/{name}": lambda request: templating.static_file(request.path["name"]),
}
_CHANGES: dict[str, View] = {
    "/build": build_page.start,
    "/build/stop": build_page.stop,
    "/build/take-out": build_page.take_out,
    "/build/forget": build_page.forget_rejected,
    "/pseudonyms": pseudonym_page.save,
    "/erase": care_pages.erase,
    "/annotate": care_pages.tag,
    "/check": care_pages.check,
    "/decisions": decision_pages.decide,
    "/decisions/several": decision_pages.decide_several,
    "/audit": audit_pages.draw,
    "/audit/marks": audit_pages.mark,
    "/report": overview.rewrite_report,
    "/subcorpora": subcorpus_page.save,
    "/subcorpora/delete": subcorpus_page.delete,
    "/label": label_pages.save,
    "/labels/import": label_pages.take_sheet,
    "/labels/delete": label_pages.delete,
    "/study": study_page.keep,
    "/study/rename": study_page.rename,
    "/study/remove": study_page.remove,
}
_LONGEST_FIELD = 20 * 10**6  # bytes, such as of a pasted list
_MOST_FILES = 100_000  # such as of a saved folder
_IN_USE = (
    "A run is at work on this corpus, so nothing was changed. "
    "Wait for its end, or stop it. You can read, search and audit meanwhile."
)


def make_application(folder: Path, port: int, token: str) -> ASGIApp:
    def route(path: str, method: str, view: View) -> Route:
        async def endpoint(request: Request) -> Response:
            async with request.form(
                max_part_size=_LONGEST_FIELD, max_files=_MOST_FILES, max_fields=_MOST_FILES
            ) as form:
                page = PageRequest(folder, request, form)
                watching = asyncio.create_task(_notice_leaving(request, page))
                try:
                    return await run_in_threadpool(_answer, view, page)
                finally:
                    watching.cancel()

        return Route(path, endpoint, methods=[method])

    def refused(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        message = "There is no such page." if error.status_code == 404 else error.detail
        return PageRequest(folder, request).problem(message, error.status_code)

    routes = [
        *(route(path, "GET", _on_a_corpus(view)) for path, view in _PAGES.items()),
        *(route(path, "GET", view) for path, view in _WITHOUT_A_CORPUS.items()),
        *(route(path, "POST", _if_writable(view)) for path, view in _CHANGES.items()),
        route("/export", "POST", export_page.download),  # it may have to make the pseudonyms' key
        route("/deposit", "POST", export_page.download),
    ]
    application = Starlette(routes=routes, exception_handlers={HTTPException: refused})
    return Gatekeeper(application, port, token)


async def _notice_leaving(request: Request, page: PageRequest) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    page.is_left = True


def _on_a_corpus(view: View) -> View:
    def checked(request: PageRequest) -> Response:
        if not ((request.folder / DESCRIPTION).exists() or was_a_corpus(request.folder)):
            raise UnfinishedCorpus(request.folder)
        return view(request)

    return checked


def _if_writable(view: View) -> View:
    def checked(request: PageRequest) -> Response:
        if is_read_only(request.folder):
            return request.problem(f"{request.folder} is read-only, so nothing was changed.", 409)
        return view(request)

    return checked


def _answer(view: View, request: PageRequest) -> Response:
    try:
        with collecting_notes(request.notes):
            return view(request)
    except PageLeft:
        return Response(status_code=204)
    except UnfinishedCorpus:
        return RedirectResponse("/build", 303)
    except CorpusInUse:
        return request.problem(_IN_USE, 409, Remedy("Watch the run", request.run_address))
    except UsageError as error:
        return request.problem(worded(error), 400)
    except (FluxError, OSError, sqlite3.Error) as error:
        return request.problem(explained(error), 500)
    except HTTPException:
        raise
    except Exception:  # one page must not end the others
        log.exception("%s failed.", request.address)
        return request.problem("This page failed by a fault in flux. The terminal says more.", 500)
