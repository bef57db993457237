"""The names of the files under search/, and deleting those that no snapshot needs.

NUMBER.DIGEST.index              the manifest of a snapshot: which parts of which segments it has
segment-EDITION-DIGEST.segment   named for the code that wrote it, and for its parts
segment-EDITION-DIGEST.*.lemmas  see attributes.py

A manifest begins with its snapshot's number, and so is deleted with the snapshot.
"""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.annotation import Annotation
from flux.errors import FileInUse
from flux.files import delete_file
from flux.search.array_files import ArrayFile, UnreadableFile, is_sound, write_arrays
from flux.search.attributes import lemmas_path
from flux.search.part_tokens import tokens_edition
from flux.search.segment import IndexedPart
from flux.search.stand_ins import files_in

log = logging.getLogger(__name__)

FOLDER = "search"
_COLUMNS = ("flux.corpus.texts.facets", "flux.corpus.texts.threads")
_WRITERS = ("array_files", "blog_counts", "lexicon", "part_contents", "postings", "segment_writer")


class ManifestLine(NamedTuple):
    """A line of a manifest: adjoining parts of one segment. The lines are in the corpus's order."""

    segment: str  # the name of its file
    first_part: int
    end_part: int


def index_edition() -> str:
    return tokens_edition(*_COLUMNS, *(f"flux.search.{n}" for n in _WRITERS))


def spacy_annotation(snapshot: Snapshot) -> Annotation | None:
    """The corpus's annotation, if it adds anything to the lemmas that every index has."""
    annotation = Annotation.of(snapshot.path)
    return annotation if annotation and annotation.models else None


def manifest_path(snapshot: Snapshot) -> Path:
    annotation = spacy_annotation(snapshot)
    catalogues = [files.catalogue.name for files in snapshot.shards.values()]
    digest = _digest([index_edition(), annotation and annotation.key, catalogues])
    return snapshot.root / FOLDER / f"{snapshot.number:08}.{digest}.index"


def segment_path(snapshot: Snapshot, parts: Iterable[IndexedPart]) -> Path:
    return snapshot.root / FOLDER / f"segment-{index_edition()}-{_digest(list(parts))}.segment"


def segment_paths(snapshot: Snapshot) -> list[Path]:
    """The segments that this code can read, whichever snapshot they were written for."""
    return files_in(snapshot.root / FOLDER, f"segment-{index_edition()}-*.segment")


def read_manifest(path: Path) -> list[ManifestLine]:
    """Raises `UnreadableFile`."""
    return [ManifestLine(*line) for line in ArrayFile(path).about["listings"]]


def write_manifest(snapshot: Snapshot, listings: list[ManifestLine]) -> None:
    path = manifest_path(snapshot)
    with suppress(UnreadableFile):
        if read_manifest(path) == listings:
            return
    write_arrays(path, {}, {"listings": listings})


def delete_unused_segments(snapshot: Snapshot) -> None:
    """For the writer, once it has deleted the older snapshots that nobody reads."""
    folder, current = snapshot.root / FOLDER, manifest_path(snapshot)
    needed = set()
    for manifest in folder.glob("[0-9]*.index"):
        if manifest != current and int(manifest.name.partition(".")[0]) >= snapshot.number:
            delete_file(manifest)  # of another tokeniser or annotation, or of a killed run
            continue
        with suppress(UnreadableFile):
            needed |= {folder / listing.segment for listing in read_manifest(manifest)}
    needed |= set(map(lemmas_path, needed))
    for path in set(folder.glob("segment-*")) - needed:
        try:
            delete_file(path)
        except FileInUse:  # Windows cannot delete a file that a reader has mapped
            log.warning("%s is outdated, but is being read. The next run deletes it.", path)


def index_faults(snapshot: Snapshot, *, must_exist: bool) -> Iterator[tuple[str, str]]:
    """Each damaged or missing file, relative to the corpus, with its fault. This reads them all."""
    folder, manifest = snapshot.root / FOLDER, manifest_path(snapshot)
    for path in sorted([*folder.glob(manifest.name), *folder.glob(f"segment-{index_edition()}-*")]):
        if not is_sound(path):
            yield f"{FOLDER}/{path.name}", "is corrupt"
    needed = {manifest.name}
    with suppress(UnreadableFile):
        needed |= {listing.segment for listing in read_manifest(manifest)}
    # After an upgrade there is only an older index, until a query or a run makes the new one.
    is_outdated = not manifest.exists() and any(folder.glob(f"{snapshot.number:08}.*"))
    for name in sorted(needed) if must_exist and not is_outdated else ():
        if not (folder / name).exists():
            yield f"{FOLDER}/{name}", "is missing"


def _digest(values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=10).hexdigest()
