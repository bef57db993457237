"""Giving a corpus lemmas and parts of speech."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from flux.corpus.reading import CorpusLike, open_snapshot
from flux.corpus.texts.annotation import Annotation
from flux.engine import Engine
from flux.errors import UsageError
from flux.pipeline.workspace import hold
from flux.progress import Progress, silent
from flux.report.report_files import write_report
from flux.search.index import update_index
from flux.search.index_files import delete_unused_segments
from flux.search.part_tags import annotate_parts
from flux.search.scope import open_scope
from flux.store.folder import CorpusFolder
from flux.text.language import check_language
from flux.text.taggers import installed_models


def annotate_corpus(
    corpus: CorpusLike,
    tagger: Literal["simplemma", "spacy"] | None = None,
    *,
    models: Mapping[str, str] | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> int:
    """Annotate the kept texts, now and in every later run. Returns how many had to be tagged.

    `models` gives spaCy's, by language, as names or folders; by default all that are installed.
    With neither a tagger nor models the corpus keeps what it has, or else gets simplemma.
    """
    folder = CorpusFolder(corpus).path
    annotation = Annotation.installed(_models(folder, tagger, models or {}))
    with (
        Engine(jobs, scheduler) as engine,
        hold(folder, engine, progress),
        open_snapshot(folder) as snapshot,
    ):
        tagged = annotate_parts(snapshot, annotation, engine, progress)
        update_index(snapshot, engine, progress)
        write_report(snapshot, engine, progress)
        with open_scope(snapshot, progress=progress) as scope:
            scope.note_untagged(annotation.attributes)
        delete_unused_segments(snapshot)
    return tagged


def _models(folder: Path, tagger: str | None, given: Mapping[str, str]) -> dict[str, str]:
    if tagger not in (None, "simplemma", "spacy"):
        raise UsageError(f"There is no tagger {tagger!r}. Use simplemma or spacy.")
    if given and tagger == "simplemma":
        raise UsageError("simplemma takes no --model. Use --tagger spacy.")
    if given:  # a folder must be found again from anywhere
        return {
            check_language(code): str(Path(name).resolve()) if Path(name).is_dir() else name
            for code, name in given.items()
        }
    if tagger is None and (stored := Annotation.of(folder)):
        return stored.models
    return installed_models() if tagger == "spacy" else {}
