"""Exports and deposits: what they would hold, and their download."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.responses import Response

from flux.corpus.reading import open_snapshot
from flux.errors import UsageError
from flux.export.deposit import FOR_CITATIONS
from flux.export.export_options import ExportOptions
from flux.export.formats import FORMATS, export_corpus
from flux.search.corpus_index import open_index
from flux.settings import Settings
from flux.store.pseudonym_key import KEY_FILE
from flux.study.study_file import STUDY
from flux.web.attachments import attachment, folder_attachment
from flux.web.export_preview import preview_of
from flux.web.filter_form import FILTERS, filter_choices
from flux.web.notices import notice, setting_remedy
from flux.web.page_request import PageRequest
from flux.web.pseudonym_review import word_lists
from flux.web.study_page import kept_questions

# The other options name files, which no request may do.
_FROM_THE_FORM = ("format", "split_comments", "dropped", "pseudonymise", *FILTERS)


def form(request: PageRequest) -> Response:
    """The preview reads every text, so the page comes first, and its script then asks for it."""
    with open_snapshot(request.folder) as snapshot, request.attempt() as found:
        found["lacking"] = [
            (Settings.options()[name].form_label.partition(",")[0], setting_remedy(name).address)
            for name in FOR_CITATIONS
            if not getattr(snapshot.settings, name)
        ]
        found["study"] = kept_questions(request.folder)
        options = _options(request)
        words = [*options.as_arguments(), "-o", _file_name(options.format)]
        found["command"] = request.command("export", [], words)
        if request.flag("preview") and not request.error:
            with open_index(snapshot, request.progress) as index:
                found["preview"] = preview_of(index, options, request.progress)
    return request.page(
        "export.html",
        formats=FORMATS,
        lasting=("pseudonymise", *FILTERS),
        **filter_choices(request),
        **found,
    )


def download(request: PageRequest) -> Response:
    """One file comes as it is. Several come as a ZIP archive, in which warnings are one more."""
    with request.attempt(), TemporaryDirectory(prefix="flux-") as scratch:
        options = _options(request)
        file = _file_name(options.format)
        target = Path(scratch, file)
        values = vars(options)
        if not export_corpus(request.folder, output=target, progress=request.progress, **values):
            raise UsageError("No text meets these filters, so there is nothing to export.")
        # The archive may be passed on, and must not tell where the corpus and its key are.
        public = (each for each in request.notes if KEY_FILE not in each)
        notes = [notice("warning", each).text for each in public]
        if notes:
            Path(scratch, "messages.txt").write_text("\n".join(notes) + "\n", "utf-8")
        written = {path.name for path in Path(scratch).iterdir()} - {f"{file}.export.json"}
        if target.is_file() and written == {file}:
            with target.open("rb") as stream:
                media_type = "application/octet-stream"
                return attachment(file, media_type, lambda to: shutil.copyfileobj(stream, to))
        return folder_attachment(file, Path(scratch))
    return form(request)


def _options(request: PageRequest) -> ExportOptions:
    options = ExportOptions.from_form(pair for pair in request.values if pair[0] in _FROM_THE_FORM)
    if request.address == "/deposit":
        options = replace(options, format="deposit")
    if options.pseudonymise and FORMATS[options.format].holds_text:
        options = replace(options, **word_lists(request.folder))
    has_study = options.format == "deposit" and bool(kept_questions(request.folder))
    if has_study and not request.flag("no_study"):
        options = replace(options, study=str(request.folder / STUDY))
    return options


def _file_name(format: str) -> str:
    return f"corpus-{format}" if FORMATS[format].folder else f"corpus.{format}"
