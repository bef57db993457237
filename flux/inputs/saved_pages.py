"""A folder of pages, as wget, HTTrack or a static exporter saved them, read as responses.

A file does not say for sure where it came from. Its address is its path below the folder of its
site, and the site's address is taken from the pages, or else from the folder's name.
"""

import logging
import mimetypes
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from detect.address import split
from detect.response import examine
from detect.saved_names import address_of_file
from extract.fields.head import Head
from extract.markup.document import Document
from flux.inputs.wxr import is_export
from flux.responses.capture import Capture
from flux.responses.payload import MAX_BLOCK

log = logging.getLogger(__name__)

_HTML = "text/html"
_OPENING = 4096  # bytes in which a file shows its kind
_ASKED = 50  # pages of a site that are asked for its address
_HOST_FOLDER = re.compile(
    r"(?P<name>(?:[\w-]+\.)+[^\W\d_][\w-]+|localhost|\d+(?:\.\d+){3})(?:[:+_](?P<port>\d{2,5}))?"
)
# HTTrack notes the address in each page, and browsers do so in a page that is saved by hand.
_NOTED_ADDRESS = re.compile(rb"<!-- (?:Mirrored from|saved from url=\(\d+\)) ?(\S+) (?:by HT|-->)")
_FEED_OR_SITEMAP = re.compile(rb"<(?:rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]")
_PAGE = re.compile(rb"<(?:!doctype html|html)[\s>]", re.I)
_WITHOUT_PAGES = ("wp-content", "wp-includes", "wp-admin", "hts-cache", "__MACOSX")


class SavedFile(NamedTuple):
    path: Path
    media_type: str


def has_saved_pages(folder: Path) -> bool:
    return any(file.media_type == _HTML for file in _saved_files(folder))


def read_saved_pages(
    folder: Path, on_skip: Callable[[str, str], None], on_progress: Callable[[int, int], None]
) -> Iterator[Capture]:
    """A response for each page, feed, sitemap, API answer and robots.txt below `folder`.

    `on_skip(reason, detail)` hears of files that cannot be read.
    """
    for site in _site_folders(folder):
        files = list(_saved_files(site))
        if not files:
            continue
        base = _site_address(site, files)
        for done, file in enumerate(files, 1):
            try:
                yield _capture(file, site, base)
            except OSError as error:
                on_skip("damaged", f"{file.path} cannot be read: {error.strerror}.")
            on_progress(done, len(files))


def _site_folders(folder: Path) -> list[Path]:
    """The folders below `folder` that are named after hosts; `folder` itself if it is a site."""
    found = []
    for parent, folders, _ in _walk(folder):
        if _is_blog_page(parent / "index.html"):  # so /tag/node.js/ is no host
            found.append(parent)
            folders.clear()
        hosts = [name for name in folders if _HOST_FOLDER.fullmatch(name)]
        found += (parent / name for name in hosts)
        folders[:] = [name for name in folders if name not in hosts]
    has_hosts = any(_HOST_FOLDER.fullmatch(site.name) for site in found if site != folder)
    return found if has_hosts else [folder]


def _is_blog_page(path: Path) -> bool:
    with suppress(OSError):
        return examine("http://saved.invalid/", 200, (), _read(path)).wordpress == "yes"
    return False


def _walk(folder: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    for parent, folders, files in os.walk(folder):
        shown = (name for name in folders if name == ".well-known" or not name.startswith("."))
        folders[:] = sorted(name for name in shown if name not in _WITHOUT_PAGES)
        yield Path(parent), folders, sorted(name for name in files if not name.startswith("."))


def _saved_files(folder: Path) -> Iterator[SavedFile]:
    for parent, _, names in _walk(folder):
        for name in names:
            media_type = _media_type(parent / name)
            if media_type:
                yield SavedFile(parent / name, media_type)


def _media_type(path: Path) -> str | None:
    """None for pictures and the like, and for what no visitor was served: PHP code and exports."""
    by_name = mimetypes.guess_type(path.name)[0] or ""
    if by_name.startswith(("image/", "audio/", "video/")) or not path.is_file():
        return None
    if path.name in ("robots.txt", "tdmrep.json"):
        return by_name
    try:
        opening = _read(path, _OPENING).lstrip()
    except OSError:
        return _HTML if by_name == _HTML else None  # reading it again will report the cause
    if opening.startswith(b"<?php"):
        return None
    if "wp-json" in path.parts and opening.startswith((b"{", b"[")):
        return "application/json"
    if _PAGE.search(opening):
        return _HTML
    if _FEED_OR_SITEMAP.search(opening):
        return None if is_export(path) else "application/xml"
    return _HTML if by_name == _HTML else None


def _site_address(site: Path, files: list[SavedFile]) -> str:
    """The URL of the folder `site`, ending in a slash."""
    pages: dict[Path, bytes] = {}
    for file in islice((file for file in files if file.media_type == _HTML), _ASKED):
        with suppress(OSError):
            pages[file.path] = _read(file.path)
    stated = (_stated_base(page, path.relative_to(site)) for path, page in pages.items())
    for base, _ in Counter(filter(None, stated)).most_common(1):
        return base
    site = site.resolve()
    for folder in (site, *site.parents):
        named = _HOST_FOLDER.fullmatch(folder.name)
        if not named:
            continue
        host = ":".join(filter(None, named.groups()))
        linked = os.fsencode(f"//{host}/")
        # A folder further up may be /home/anna.berg, so the pages must bear it out.
        if folder == site or any(linked in page for page in pages.values()):
            is_secure = any(b"https:" + linked in page for page in pages.values())
            origin = f"{'https' if is_secure else 'http'}://{host}"
            return "/".join((origin, *map(_quoted, site.relative_to(folder).parts), ""))
    name = "-".join(re.findall("[a-z0-9]+", site.name.lower()))[:60] or "saved"
    base = f"http://{name}.invalid/"
    if pages:
        remedy = "To give the true one, name the folder after the blog's host."
        log.warning("The pages in %s name no address, so %s stands for it. %s", site, base, remedy)
    return base


def _stated_base(page: bytes, path: Path) -> str | None:
    """The page's own address without `path`, if the page states one that ends so."""
    document = Document(page, _HTML)
    if document.error:
        return None
    head = Head(document.root)
    stated = (head.link("canonical"), head.first("og:url"))
    address = split(next((href for href in stated if href and split(href).host), ""))
    saved = address_of_file(path.as_posix()).partition("?")[0]
    own = [unquote(name) for name in saved.split("/") if name]
    depth = len(address.segments) - len(own)
    if not address.host or depth < 0 or list(map(unquote, address.segments[depth:])) != own:
        return None
    return address.folder(depth)


def _capture(file: SavedFile, site: Path, base: str) -> Capture:
    body, status = _read(file.path), file.path.stat()
    url = base + _quoted(address_of_file(file.path.relative_to(site).as_posix()))
    noted = _NOTED_ADDRESS.search(body, 0, _OPENING)
    if noted:  # HTTrack leaves out the scheme
        address = noted[1].decode(errors="replace")
        address = address if "://" in address else f"{base.partition(':')[0]}://{address}"
        url = address if split(address).host else url
    return Capture(
        url=url,
        status=200,
        headers=(("Content-Type", file.media_type),),
        body=body,
        time=datetime.fromtimestamp(max(0, int(status.st_mtime)), UTC),
        truncated="length" if status.st_size > MAX_BLOCK else None,
    )


def _quoted(path: str) -> str:
    return quote(os.fsencode(path), safe="/?&=%+,:@~")


def _read(path: Path, most: int = MAX_BLOCK) -> bytes:
    with path.open("rb") as stream:
        return stream.read(most)
