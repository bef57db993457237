"""Sorts a command's arguments into URLs, lists, web archives, saved pages and exports."""

import logging
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from flux.errors import UsageError
from flux.inputs.archive_lists import archives_below
from flux.inputs.sampling_method import method_of, paragraph_in
from flux.inputs.saved_pages import has_saved_pages
from flux.inputs.wxr import is_export
from flux.warc.reader import is_archive
from seeds.failures import SeedError
from seeds.lists import Rejected, read_list
from seeds.typed_urls import BadUrl, parse_url

log = logging.getLogger(__name__)

Source = str | os.PathLike[str]

_EXPORT_ENDINGS = (".xml", ".wxr", ".zip", ".gz")
# Some are top-level domains too, but whoever means such a host can write https:// before it.
_FILE_ENDINGS = (
    ".txt", ".csv", ".tsv", ".gz", ".warc", ".arc", ".xlsx", ".opml", ".xml", ".toml", ".jsonl",
    ".json", ".md", ".zip", ".lst", ".list", ".html", ".wacz", ".wxr",
)  # fmt: skip


@dataclass(slots=True)
class Sources:
    typed: list[str | Path] = field(default_factory=list)  # URLs, and lists as paths, in order
    archives: list[Path] = field(default_factory=list)  # files, and folders of saved pages
    exports: list[Path] = field(default_factory=list)  # WordPress's own
    names: dict[Path, str] = field(default_factory=dict)  # for messages
    rejected: Counter[str] = field(default_factory=Counter)  # lines, by the name of their list
    methods: list[str] = field(default_factory=list)  # of the lists from `flux find`, once read

    def name_of(self, path: Path) -> str:
        return self.names.get(path, str(path))

    def urls(
        self, on_rejected: Callable[[str], None] = log.warning, *, encoding: str | None = None
    ) -> Iterator[str]:
        """Every URL, streamed. Each line that is none is counted and reported."""
        for item in self.typed:
            if isinstance(item, str):
                try:
                    yield parse_url(item)
                except BadUrl as error:
                    complaint = f"{item!r} is no web address: {error}."
                    if len(self.typed) == 1 and not (self.archives or self.exports):
                        raise UsageError(complaint) from None
                    self.rejected[item] += 1
                    on_rejected(complaint)
            else:
                yield from self._listed(item, on_rejected, encoding)

    def _listed(
        self, path: Path, on_rejected: Callable[[str], None], encoding: str | None
    ) -> Iterator[str]:
        name = self.name_of(path)
        paragraphs, urls = [], 0

        def read_comment(cells: list[str]) -> None:
            if paragraph := paragraph_in(cells):
                paragraphs.append(paragraph)

        try:
            for line in read_list(path, encoding, read_comment):
                if isinstance(line, Rejected):
                    self.rejected[name] += 1
                    on_rejected(f"{name}, {line}")
                else:
                    urls += 1
                    yield line
        except SeedError as error:
            raise UsageError(str(error).replace(str(path), name)) from None
        if paragraphs:
            self.methods.append(method_of(paragraphs, urls))


@contextmanager
def open_sources(arguments: Iterable[Source], *, exports: bool = False) -> Iterator[Sources]:
    """Sort the arguments. A file that is missing is an error before any work has begun.

    WordPress exports are recognised only if `exports` is set, and else are read as lists of URLs.
    A folder stands for the archives below it. With `exports` it also stands for the exports in it,
    and for its saved pages if it has no archive. Standard input (`-`) and other pipes are first
    read to their end, so that nothing is crawled while the command that writes to the pipe is still
    at work.
    """
    sources = Sources()
    with ExitStack() as stack:
        for argument in arguments:
            name = os.fspath(argument)
            if name != "-" and not _exists(name):
                if not isinstance(argument, str) or looks_like_a_file(name):
                    raise UsageError(f"{name} does not exist.")
                sources.typed.append(name)
            elif name != "-" and Path(name).is_dir():
                _add_folder(sources, Path(name), exports)
            else:
                path = Path(name)
                if name == "-" or not path.is_file():
                    path = _spooled(name, Path(stack.enter_context(tempfile.TemporaryDirectory())))
                    sources.names[path] = "standard input" if name == "-" else name
                if is_archive(path):
                    sources.archives.append(path)
                elif exports and is_export(path):
                    sources.exports.append(path)
                else:
                    sources.typed.append(path)
        yield sources


def _add_folder(sources: Sources, folder: Path, exports: bool) -> None:
    archives = archives_below(folder)
    named = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in _EXPORT_ENDINGS)
    found = list(filter(is_export, named)) if exports else []
    if exports and not archives and has_saved_pages(folder):
        archives = [folder]
    if not (archives or found):
        others = ", exports or saved pages" if exports else ""
        raise UsageError(f"{folder} is a folder without WARC or ARC files{others}.")
    sources.archives += archives
    sources.exports += found


def _exists(name: str) -> bool:
    try:
        return bool(name) and "://" not in name and Path(name).exists()
    except (OSError, ValueError):  # too long for a path
        return False


def looks_like_a_file(name: str) -> bool:
    """Whether a name that is no existing file was meant as one, and not as a web address."""
    if "://" in name or (" " in name.strip() and not name.lower().endswith(_FILE_ENDINGS)):
        return False
    first = name.partition("/")[0].lower()
    is_host = "." in first.strip(".") or ":" in first or first == "localhost"
    return not is_host or first.endswith(_FILE_ENDINGS) or "\\" in name


def _spooled(name: str, folder: Path) -> Path:
    with (folder / "input").open("wb") as copy, ExitStack() as stack:
        stream = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
        shutil.copyfileobj(stream, copy)
    return folder / "input"
