"""Manifests: a corpus without its text, from which it can be built again elsewhere."""

import hashlib
import io
import json
import re
from collections.abc import Iterator
from dataclasses import MISSING, asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self, TextIO, TypeVar

from w3lib.encoding import read_bom

from extract.model import Post
from flux.corpus.texts.selection import Selection
from flux.corpus.texts.text import Text
from flux.errors import UsageError
from flux.export.job import ExportJob
from flux.lines import json_line
from flux.options import coerce
from flux.settings import Settings
from flux.version import FLUX_VERSION

FORMAT = "flux-manifest"
VERSION = 1

# What decides which texts a corpus holds. The other settings describe a person or a machine, or
# say how hard servers are pressed: a manifest neither tells them nor can set them.
_SHARED_SETTINGS = frozenset({
    "name", "max_pages", "origins", "wpcom_api", "keep_tdm_reserved", "keep_template", "keep_all",
    "lang", "min_words", "keep_undated", "keep_duplicates", "similarity", "drop_marked",
    "licence", "max_posts_per_blog", "sample", "seed", "keep_threads",
    "drop_signal", "post_types", "all_pages", "all_blogs", "balance",
})  # fmt: skip
# These set a site's wishes aside. A manifest states them, but each user must choose them anew.
_OWN_DECISIONS = ("keep_tdm_reserved", "wpcom_api")
_OPENING = re.compile(rf'\s*\{{.*"format"\s*:\s*"{FORMAT}"')


@dataclass(frozen=True, slots=True, kw_only=True)
class ManifestEntry:
    """What a manifest says about one post."""

    id: str
    blog: str
    url: str | None
    post_id: int | None
    captured: str | None
    source: str | None
    text_sha256: str
    comments_sha256: str

    @classmethod
    def of(cls, post: Post) -> Self:
        text = Text(post.id or "", post, post)
        comments = [[comment.id, comment.text] for comment in post.comments]
        return cls(
            id=text.id,
            blog=post.blog or "",
            url=post.url,
            post_id=post.post_id,
            captured=post.provenance.time if post.provenance else None,
            source=post.provenance.source if post.provenance else None,
            text_sha256=_sha256("\n\n".join(text.paragraphs())),
            comments_sha256=_sha256(json.dumps(comments)),
        )


@dataclass(frozen=True, slots=True)
class Manifest:
    path: Path
    settings: Settings  # the defaults, where a manifest has no say
    selection: Selection  # the filters of the export that wrote it
    own_decisions: tuple[str, ...] = ()  # settings of its corpus that it does not pass on

    def entries(self) -> Iterator[ManifestEntry]:
        records = _records(self.path)
        next(records)
        for where, values in records:
            yield _checked(ManifestEntry, values, where)

    def blogs(self) -> list[str]:
        """Each blog once. This reads, and so checks, the whole file."""
        return list(dict.fromkeys(entry.blog for entry in self.entries()))


def write_manifest(job: ExportJob, stream: TextIO) -> None:
    stream.write(manifest_header(job))
    stream.writelines(map(manifest_line, job.texts))


def manifest_header(job: ExportJob) -> str:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "flux": FLUX_VERSION,
        "settings": shared_settings(job.snapshot.settings),
        "selection": asdict(job.public_selection),
    }
    return json_line(header)


def manifest_line(text: Text) -> str:
    return json_line(asdict(ManifestEntry.of(text.post)))


def shared_settings(settings: Settings) -> dict[str, Any]:
    return _shared(asdict(settings))


def is_manifest(path: Path) -> bool:
    """Whether `path` is a file that begins like a manifest."""
    if not path.is_file():
        return False
    with _open(path) as stream:
        return _OPENING.match(stream.read(4096)) is not None


def read_manifest(path: Path) -> Manifest:
    """Raises `UsageError` for a bad first line; the entries are checked as they are read."""
    if not is_manifest(path):
        raise UsageError(f"{path} is not a manifest. Make one with flux export --format manifest.")
    where, header = next(_records(path))
    if not isinstance(header.get("version"), int):
        raise UsageError(f"{where}: the version is missing or not a number.")
    if header["version"] > VERSION:
        raise UsageError(f"{path} was written by a newer flux. Upgrade flux to read it.")
    settings, selection = header.get("settings"), header.get("selection", {})
    if not (isinstance(settings, dict) and isinstance(selection, dict)):
        raise UsageError(f"{where}: the settings or the selection are missing or damaged.")
    used = tuple(name for name in _OWN_DECISIONS if settings.pop(name, False))
    return Manifest(
        path,
        _checked(Settings, _shared(settings), where),
        _checked(Selection, selection, where),
        used,
    )


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _shared(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name in _SHARED_SETTINGS}


def _open(path: Path) -> TextIO:
    stream = path.open("rb")
    encoding, mark = read_bom(stream.read(4))  # PowerShell's `>` writes UTF-16
    stream.seek(len(mark or b""))
    return io.TextIOWrapper(stream, encoding or "utf-8", "replace")


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The object on each line, and how an error names that line."""
    with _open(path) as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip():
                continue
            try:
                values = json.loads(line)
            except (ValueError, RecursionError):
                values = None
            if not isinstance(values, dict):
                raise UsageError(f"{path}, line {number}: not a JSON object. Is the file whole?")
            yield f"{path}, line {number}", values


_Record = TypeVar("_Record", ManifestEntry, Settings, Selection)


def _checked(record: type[_Record], values: dict[str, Any], where: str) -> _Record:
    """A dataclass from those of `values` that are its fields."""
    accepted = {}  # settings and selections check their own values
    try:
        for field in fields(record):
            if (value := values.get(field.name, field.default)) is MISSING:
                raise UsageError(f"{field.name} is missing.")
            accepted[field.name] = (
                coerce(field.name, value, field.type) if record is ManifestEntry else value
            )
        return record(**accepted)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None
