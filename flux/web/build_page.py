"""Starting, watching and stopping a build or an update, and what came of it."""

from pathlib import Path
from typing import Any

from babel import Locale
from starlette.responses import Response

from flux.corpus.census import problems, take_census
from flux.corpus.current import has_snapshot
from flux.corpus.reading import open_snapshot
from flux.errors import CorpusInUse, UsageError
from flux.find.options import BlogSearch
from flux.pipeline.uploads import discard_uploads, waiting_uploads
from flux.pipeline.workspace import existing_corpus
from flux.settings import Settings
from flux.shell import shell_word
from flux.store.folder import CorpusFolder
from flux.store.visits import latest_visits
from flux.text.language import IDENTIFIABLE, check_language
from flux.web import runs
from flux.web.attachments import table_attachment
from flux.web.blog_troubles import page_troubles
from flux.web.build_outcome import build_outcome
from flux.web.gatekeeper import UPLOAD_LIMIT
from flux.web.page_request import PAGE, PageRequest
from flux.web.setting_form import chosen_changes, next_settings, setting_controls, waiting_changes
from flux.web.waiting_sources import store_addresses, store_files, waiting_sources

_ACTIONS = ("add", "find", "go_on", "retry", "update")


def build(request: PageRequest) -> Response:
    folder, corpus = request.folder, existing_corpus(request.folder)
    if corpus and request.get("format") == "csv":
        header = ("url", "reason", "detail")
        rows = (dict(zip(header, row, strict=True)) for row in problems(corpus))
        return table_attachment("skipped", header, rows)
    shown, sources = runs.shown_run(folder, "build"), list(waiting_sources(folder))
    visits = latest_visits(corpus, PAGE) if corpus else []
    is_readable = bool(corpus and has_snapshot(corpus))
    outcome, troubles = None, {}
    if (corpus or shown["run"] or sources) and not runs.is_at_work(folder):
        census = take_census(corpus) if corpus else None
        outcome = build_outcome(shown["run"], census, has_sources=bool(sources))
    if outcome and is_readable:
        with open_snapshot(folder) as snapshot:
            troubles = page_troubles(snapshot, [visit.url for visit in visits if visit.is_lacking])
    return request.page(
        "build.html",
        **shown,
        **setting_controls(folder),
        outcome=outcome,
        sources=sources,
        is_readable=is_readable,
        visits=visits,
        troubles=troubles,
        languages=_languages(),
        upload_limit=UPLOAD_LIMIT,
        command=_command(folder, corpus),
    )


def start(request: PageRequest) -> Response:
    """`add` and `find` bring sources and settings. Every action also takes what still waits."""
    folder, action = request.folder, request.get("action")
    with request.attempt():
        if action not in _ACTIONS:
            raise UsageError(f"There is no action {action!r}.")
        store_files(request)  # first, since no page can put a file back into its form
        if runs.is_at_work(folder):
            raise CorpusInUse
        last = runs.last_run(folder, "build") or runs.RunStatus(page="build")
        status = runs.RunStatus(page="build", order=_order(request, action, last))
        status.result["rejected"] = last.result.get("rejected", [])
        runs.start_run(folder, status)
        return request.done(None, "/build")
    return build(request)


def take_out(request: PageRequest) -> Response:
    """Of the sources that wait."""
    place = request.get("place")
    source = next((each for each in waiting_sources(request.folder) if each.place == place), None)
    if not source or runs.is_at_work(request.folder):
        return request.done("Nothing was changed: a build has taken this in.", "/build")
    if source.text:  # of a file, the user has the original
        question = "Take these addresses out?"
        if asking := request.confirmation(question, source.text, button="Take them out"):
            return asking
    discard_uploads(request.folder, [place])
    if request.get("action") and (
        waiting_uploads(request.folder) or existing_corpus(request.folder)
    ):
        return start(request)
    if (last := runs.last_run(request.folder, "build")) and source.name in (last.error or ""):
        last.ending, last.error = "stopped", None
        last.save(request.folder)
    return request.done(f"Took out {source.name}.", "/build")


def forget_rejected(request: PageRequest) -> Response:
    if not runs.is_at_work(request.folder) and (last := runs.last_run(request.folder, "build")):
        last.result["rejected"] = []
        last.save(request.folder)
    return request.done(None, "/build")


def stop(request: PageRequest) -> Response:
    if page := runs.running_page(request.folder):
        runs.stop_file(request.folder).touch()
    return request.done(None, f"/{page or 'build'}")


def _order(request: PageRequest, action: str, last: runs.RunStatus) -> dict[str, Any]:
    folder = request.folder
    if action == "go_on":
        return last.order if last.ending != "done" else {}
    order: dict[str, Any] = waiting_changes(folder) | {"encoding": last.order.get("encoding")}
    if action == "add":
        order = chosen_changes(request) | {"encoding": request.get("encoding") or None}
        order["retry"] = "timeout" in order["changes"]  # which is offered as a remedy
        if pasted := request.get("blogs"):
            store_addresses(folder, pasted)
        elif not (waiting_uploads(folder) or existing_corpus(folder)):
            raise UsageError("Paste the address of at least one blog, or choose a file.")
    elif action == "find":
        order |= chosen_changes(request)
        order["search"] = _search(request, order["changes"])
    else:
        order[action] = True
    return order


def _search(request: PageRequest, changes: dict[str, Any]) -> dict[str, Any]:
    """The options of a search for blogs. `changes` gains the language, unless all are kept."""
    if not request.get("language"):
        raise UsageError("Choose the language of the blogs.")
    language = check_language(request.get("language"))
    settings = next_settings(request.folder).changed(Settings(**changes))
    if not existing_corpus(request.folder):
        changes["lang"] = [language]
    elif not settings.wants_language(language):
        changes["lang"] = [*settings.lang, language]
    shared = BlogSearch.options().keys() & Settings.options().keys() - {"lang"}
    values = {name: getattr(settings, name) for name in shared} | {"lang": language}
    asked = [("blogs", request.get("size")), ("domain", request.get("domain"))]
    return BlogSearch.from_values(values | BlogSearch.values_in_form(asked)).as_values()


def _languages() -> dict[str, str]:
    names = Locale("en").languages
    return {
        code: names.get(code, code) for code in sorted(IDENTIFIABLE, key=lambda c: names.get(c, c))
    }


def _command(folder: Path, corpus: CorpusFolder | None) -> str:
    name = shell_word(str(folder))
    return f"flux update {name}" if corpus else f"flux build blogs.txt -o {name}"
