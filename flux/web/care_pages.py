"""The pages that start long work on a corpus: erasing, checking and tagging."""

from starlette.responses import Response

from flux.corpus.reading import open_snapshot
from flux.corpus.texts.annotation import Annotation
from flux.errors import UsageError
from flux.pipeline.check.findings import REPAIR
from flux.pipeline.remove import remove_from_corpus
from flux.store.folder import CorpusFolder
from flux.store.removals import read_removals
from flux.text.taggers import installed_models
from flux.web.addresses import with_unicode_hosts
from flux.web.overview import stored_report
from flux.web.page_request import PAGE, PageRequest, collecting_notes
from flux.web.runs import RunStatus, shown_run, start_run

_MOST_NAMED = 20  # in the question before an erasure


def erasures(request: PageRequest) -> Response:
    removals = read_removals(CorpusFolder(request.folder))
    urls = sorted(each.url for each in removals if "#opening-" not in each.url)
    return request.page(
        "erase.html",
        **shown_run(request.folder, "erase"),
        rows=urls[request.offset : request.offset + PAGE],
        total=len(urls),
        command=request.command("remove", ["URL"]),
    )


def erase(request: PageRequest) -> Response:
    targets, with_copies = request.lines("target"), request.flag("with_copies")
    with request.attempt():
        if not targets:
            raise UsageError("Give the address or the id of a blog, a post or a comment.")
        if not request.flag("confirmed") and (asking := _ask_to_erase(request, targets)):
            return asking
        order = {"targets": targets, "with_copies": with_copies}
        start_run(request.folder, RunStatus(page="erase", order=order))
        return request.done(None, "/erase", to_back=False)
    return erasures(request)


def _ask_to_erase(request: PageRequest, targets: list[str]) -> Response | None:
    going: list[str] = []
    copies: list[str] = []
    with collecting_notes(copies):
        remove_from_corpus(
            request.folder,
            targets,
            with_copies=request.flag("with_copies"),
            dry_run=True,
            on_target=going.append,
        )
    named = [f"The {with_unicode_hosts(target)}" for target in going[:_MOST_NAMED]]
    if len(going) > _MOST_NAMED:
        named.append(f"And {len(going) - _MOST_NAMED:,} more.")
    return request.confirmation(
        "Erase for good?",
        *named,
        "The text is overwritten in the archived pages too, and no update fetches it again. "
        "This cannot be undone. Exports and copies that you have made still hold it.",
        *(copy.partition(" To erase it too")[0] for copy in copies[:_MOST_NAMED]),
        button="Erase",
        choices={"with_copies": "Erase its copies too"} if copies else {},
    )


def health(request: PageRequest) -> Response:
    """This page must open however damaged the corpus is."""
    shown = shown_run(request.folder, "check")
    return request.page("check.html", **shown, by_repair=REPAIR, command=request.command("check"))


def check(request: PageRequest) -> Response:
    discard = request.flag("discard")
    loss = "Posts that only the damaged records held leave the corpus. Try an update first."
    question = "Give up what is damaged?"
    if discard and (asking := request.confirmation(question, loss, button="Give it up")):
        return asking
    order = {"repair": request.flag("repair") or discard, "discard": discard}
    start_run(request.folder, RunStatus(page="check", order=order))
    return request.done(None, "/check")


def tagging(request: PageRequest) -> Response:
    shown = shown_run(request.folder, "annotate")
    with open_snapshot(request.folder):
        report = stored_report(request.folder)
    try:
        installed, obstacle = installed_models(), None
    except UsageError as error:
        installed, obstacle = {}, str(error)
    annotation = Annotation.of(request.folder)
    return request.page(
        "annotate.html",
        **shown,
        languages=report.figures["languages"] if report else [],
        installed=installed,
        obstacle=obstacle,
        in_use=annotation.models if annotation else {},
        command=request.command("annotate", options=["--tagger", "spacy"]),
    )


def tag(request: PageRequest) -> Response:
    start_run(request.folder, RunStatus(page="annotate"))
    return request.done(None, "/annotate")
