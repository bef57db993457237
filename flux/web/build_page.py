"""Starting, watching and stopping a build or an update."""

import re
import time
from dataclasses import asdict
from pathlib import Path
from threading import Lock

from starlette.responses import Response

from flux.corpus.census import problems
from flux.corpus.current import has_snapshot
from flux.errors import CorpusInUse, UsageError
from flux.files import atomic_text
from flux.pipeline.uploads import store_upload, uploads_folder
from flux.pipeline.workspace import check_settings, existing_corpus
from flux.settings import Settings
from flux.shell import shell_word
from flux.store.visits import latest_visits
from flux.web import runs
from flux.web.attachments import table_attachment
from flux.web.gatekeeper import UPLOAD_LIMIT
from flux.web.page_request import PAGE, PageRequest

# The settings that the form can set. No others are read: a page must not name files, for one.
_IN_THE_FORM = (
    "name", "lang", "contact", "min_words", "delay", "allow_private",
    "creators", "description", "corpus_version", "corpus_licence",
)  # fmt: skip
_starting = Lock()


def build(request: PageRequest) -> Response:
    folder, corpus = request.folder, existing_corpus(request.folder)
    if corpus and request.get("format") == "csv":
        header = ("url", "reason", "detail")
        rows = (dict(zip(header, row, strict=True)) for row in problems(corpus))
        return table_attachment("skipped", header, rows)
    running = runs.is_running(folder)  # first, or a run that just ends would seem killed
    has_uploads = uploads_folder(folder).exists()
    return request.page(
        "build.html",
        run=runs.last_run(folder),
        running=running,
        stopping=runs.stop_file(folder).exists(),
        settings=(settings := _settings(folder)),
        further_settings=[name for name in settings.as_values() if name not in _IN_THE_FORM],
        is_readable=bool(corpus and has_snapshot(corpus)),
        is_unfinished=has_uploads or bool(corpus and corpus.is_unfinished()),
        visits=latest_visits(corpus, PAGE) if corpus else [],
        upload_limit=UPLOAD_LIMIT,
        command=_command(request, has_corpus=bool(corpus)),
    )


def start(request: PageRequest) -> Response:
    """`add` brings sources and settings. The other actions go on with the corpus's own."""
    folder, action = request.folder, request.get("action")
    with request.attempt(), _starting:
        if action not in ("add", "build", "retry", "update"):
            raise UsageError(f"There is no action {action!r}.")
        if runs.is_at_work(folder):
            raise CorpusInUse
        settings, last = _settings(folder), runs.last_run(folder)
        encoding = last.encoding if last else None  # its uploads may still wait
        if action == "add":
            settings, encoding = _as_chosen(settings, request), request.get("encoding") or None
            check_settings(settings, corpus := existing_corpus(folder), None)
            if not (request.get("blogs") or request.uploads or corpus):
                raise UsageError("Paste the address of at least one blog, or choose a file.")
            _store_sources(request)
        status = runs.RunStatus(
            action="build" if action == "add" else action,
            settings=asdict(settings),
            encoding=encoding,
        )
        runs.start_run(folder, status)
        return request.done(None, "/build")
    return build(request)


def stop(request: PageRequest) -> Response:
    if runs.is_running(request.folder):
        runs.stop_file(request.folder).touch()
    return request.done(None, "/build")


def _settings(folder: Path) -> Settings:
    if corpus := existing_corpus(folder):
        return corpus.settings
    run = runs.last_run(folder)  # it ended before it had made the corpus
    return Settings.from_values(run.settings) if run else Settings(name=folder.resolve().name)


def _as_chosen(settings: Settings, request: PageRequest) -> Settings:
    """A field that the form did not send, or sent back as it was, changes nothing."""
    sent = Settings.values_in_form(request.values)
    chosen = Settings(**{name: sent[name] for name in _IN_THE_FORM if name in sent}).given()
    changes = {name: value for name, value in chosen.items() if value != getattr(settings, name)}
    return settings.changed(Settings(**changes), request.all("reset"))


def _store_sources(request: PageRequest) -> None:
    """What is pasted becomes a list, whose lines can name web addresses but no files."""
    uploads, now = uploads_folder(request.folder), time.time_ns()
    if pasted := request.get("blogs"):
        with atomic_text(uploads / f"{now}" / "pasted.txt") as text:
            text.write(f"\ufeff{pasted}\n")  # the signature outranks the encoding of uploads
    for number, upload in enumerate(request.uploads):
        name = re.sub(r"[^\w.-]", "_", upload.filename or "")[-60:].lstrip(".") or "upload"
        store_upload(uploads / f"{now}-{number}", name, upload.file)


def _command(request: PageRequest, *, has_corpus: bool) -> str:
    folder = shell_word(str(request.folder))
    if has_corpus:
        return f"flux build -o {folder}\nflux update {folder}"
    return f"flux build blogs.txt -o {folder}"
