"""WordPress's export files (WXR), plain, compressed or zipped, read element by element."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from lxml import etree

from detect.html_limits import NodeCount
from detect.limits import MAX_ITEM, Expansion, OverLimit
from extract.markup.tree import Element
from flux.batches import batches
from flux.errors import UsageError
from seeds.failures import BadFile
from seeds.text_reader import TextReader
from seeds.unpacking import open_source
from seeds.zip_files import BoundedZip

_HEAD_BYTES = 1 << 16
_EXPORT_NAMESPACE = re.compile(rb"""xmlns:wp=["']https?://wordpress\.org/export/""")
# WordPress writes these as it finds them in its database, although XML forbids them.
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_export(path: Path) -> bool:
    """Whether this file is an export, or a ZIP file that holds one."""
    with suppress(BadFile, OverLimit, OSError, NotImplementedError, zipfile.BadZipFile):
        return any(True for _ in _files(path, str(path), Expansion()))
    return False


def read_exports(path: Path, name: str) -> Iterator[tuple[str, Iterator[Element]]]:
    """The name of each export in a file, and the children of its `channel`.

    Each element is emptied when the next is asked for. Damage raises `UsageError`: to read past
    it could let private text run into a published post.
    """
    expansion = Expansion()
    try:
        for member, stream in _files(path, name, expansion):
            yield member, _children(member, stream, expansion)
    except BadFile as error:
        raise UsageError(f"Cannot read {name}: {error}") from None


def field(element: Element, name: str) -> str:
    """The text of a child, in any version of the format."""
    return (element.findtext(f"{{*}}{name}") or "").strip()


def _files(path: Path, name: str, expansion: Expansion) -> Iterator[tuple[str, IO[bytes]]]:
    if not zipfile.is_zipfile(path):
        with path.open("rb") as stream:
            if _starts_export(stream, Expansion()):
                yield name, stream
        return
    with path.open("rb") as file, BoundedZip(file, expansion) as package:
        for member in sorted(package.namelist()):
            if member.lower().removesuffix(".gz").endswith((".xml", ".wxr")):
                try:
                    packed = package.open(member)
                except (RuntimeError, zipfile.BadZipFile) as error:  # such as a password
                    raise UsageError(f"Cannot read {name}: {error}. Unpack it first.") from None
                with packed:
                    if _starts_export(packed, expansion):
                        yield f"{name}/{member}", packed


def _starts_export(stream: IO[bytes], expansion: Expansion) -> bool:
    with open_source(stream, expansion) as (_, content):
        start = content.read(_HEAD_BYTES)
    stream.seek(0)
    return bool(_EXPORT_NAMESPACE.search(start.replace(b"\0", b"")))  # also in UTF-16


def _children(name: str, stream: IO[bytes], expansion: Expansion) -> Iterator[Element]:
    try:
        with open_source(stream, expansion) as (_, content):
            try:
                yield from _elements(_text(name, content))
            except OverLimit as error:
                raise UsageError(f"{name} {error}.") from None
    except etree.XMLSyntaxError as error:
        raise UsageError(
            f"{name} is damaged or cut off: {error.msg}. "
            "Mend that, or export the blog again, if need be a year at a time."
        ) from None
    except BadFile as error:
        raise UsageError(f"Cannot read {name}: {error}") from None


def _elements(chunks: Iterator[str]) -> Iterator[Element]:
    """Each child of `channel`. Text after the root, such as a cache plugin's note, is ignored."""
    parser = etree.XMLPullParser(["end"], huge_tree=True, remove_comments=True, remove_pis=True)
    held, nodes = 0, NodeCount()  # since the last child
    for chunk in chunks:
        held += len(chunk)
        if held > MAX_ITEM:
            raise OverLimit(f"has a post of more than {MAX_ITEM >> 20} MiB, with its comments")
        for part in re.split("(?<=</rss>)", chunk):
            parser.feed(part)
            for _, element in parser.read_events():
                assert isinstance(element, etree._Element)
                if (parent := element.getparent()) is None:
                    return
                _count(nodes, element)
                if parent.tag == "channel":
                    yield element
                    element.clear()
                    del parent[: parent.index(element)]
                    held, nodes = 0, NodeCount()
    parser.close()


def _count(nodes: NodeCount, element: Element) -> None:
    try:
        nodes.start(element.tag, element.attrib)
    except OverLimit as error:
        raise OverLimit(f"has a post with {error}, at line {element.sourceline}") from None


def _text(name: str, content: IO[bytes]) -> Iterator[str]:
    """The XML in chunks, from the root element on: plugins put PHP's warnings before it."""
    lines = TextReader(name).parts_of_lines(content)
    chunks = (_ILLEGAL.sub(" ", "".join(batch)) for batch in batches(lines, 16))
    skipped_lines = 0
    for chunk in chunks:
        root = re.search(r"<rss\s", chunk)
        if root:
            # Empty lines replace the skipped ones, so that errors name the right line.
            skipped_lines += chunk.count("\n", 0, root.start())
            yield "\n" * skipped_lines + chunk[root.start() :]
            break
        skipped_lines += chunk.count("\n")
    yield from chunks
