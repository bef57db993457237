"""What the run of each page does. A task reads its status's order, and fills its result."""

import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from flux.corpus.census import crawl_progress, take_census
from flux.corpus.texts.annotation import Annotation
from flux.export.manifest import is_manifest
from flux.find.find_blogs import draw_sample
from flux.find.options import BlogSearch
from flux.pipeline.annotating import annotate_corpus
from flux.pipeline.build import build_corpus
from flux.pipeline.check.run import check_corpus
from flux.pipeline.remove import remove_from_corpus
from flux.pipeline.update import update_corpus
from flux.pipeline.uploads import discard_uploads, uploads_folder, waiting_uploads
from flux.pipeline.workspace import existing_corpus
from flux.progress import Progress
from flux.settings import Settings
from flux.store.folder import CorpusFolder
from flux.text.taggers import installed_models
from flux.web.pseudonym_review import write_review
from flux.web.runs import RunPage, RunStatus


def _build(folder: Path, status: RunStatus, progress: Progress) -> None:
    """Each step leaves the order once it is done, so that what is left of the order goes on."""
    order, corpus = status.order, existing_corpus(folder)
    order.setdefault("kept_before", take_census(corpus).kept if corpus else 0)
    changes, reset = Settings(**order.get("changes", {})), order.get("reset", ())
    try:
        if "search" in order:
            sample = draw_sample(BlogSearch.from_values(order["search"]), progress)
            sample.write(uploads_folder(folder) / str(time.time_ns()) / "found-blogs.tsv")
            status.result["found"] = [len(sample.blogs), order.pop("search")["blogs"]]
        places = [place.name for place in uploads_folder(folder).glob("*")]  # more may come
        sources = waiting_uploads(folder)
        if order.get("update"):
            update_corpus(folder, changes, reset=reset, progress=progress)
            del order["update"]
            done, total = crawl_progress(CorpusFolder(folder))
            if not sources and done == total:
                return
        if not (corpus or any(map(is_manifest, sources))):
            changes = Settings(name=folder.name).changed(changes)
        retry, encoding = order.get("retry", False), order.get("encoding")
        build_corpus(
            sources, folder, changes, retry=retry, reset=reset, encoding=encoding, progress=progress
        )
        discard_uploads(folder, places)
    finally:
        corpus = existing_corpus(folder)
        status.result["kept"] = take_census(corpus).kept if corpus else 0
        if corpus and corpus.settings.changed(changes, reset) == corpus.settings:
            order["changes"], order["reset"] = {}, []


def _annotate(folder: Path, status: RunStatus, progress: Progress) -> None:
    earlier = Annotation.of(folder)  # a model that was chosen in a terminal stays
    models = installed_models() | (earlier.models if earlier else {})
    status.result["tagged"] = annotate_corpus(folder, "spacy", models=models, progress=progress)


def _check(folder: Path, status: RunStatus, progress: Progress) -> None:
    repair, discard = status.order["repair"], status.order["discard"]
    findings = check_corpus(folder, repair=repair, discard=discard, progress=progress)
    status.result["findings"] = list(map(asdict, findings))


def _erase(folder: Path, status: RunStatus, progress: Progress) -> None:
    """Only the number is kept of what went, since the lines that name it hold titles and names."""
    erased: list[str] = []
    targets, with_copies = status.order["targets"], status.order["with_copies"]
    remove_from_corpus(
        folder, targets, with_copies=with_copies, on_target=erased.append, progress=progress
    )
    status.result["erased"] = len(erased)


def _pseudonyms(folder: Path, status: RunStatus, progress: Progress) -> None:
    write_review(folder, progress)


TASKS: dict[RunPage, Callable[[Path, RunStatus, Progress], None]] = {
    "build": _build,
    "annotate": _annotate,
    "check": _check,
    "erase": _erase,
    "pseudonyms": _pseudonyms,
}
