"""Where the TEI file of a post goes. Names are lower-case ASCII, short, and legal on any system."""

import re
import unicodedata
import zlib
from functools import lru_cache
from urllib.parse import unquote

from extract.model import Post
from flux.files import is_device_name

_PLAIN_FOLDER = re.compile(r"[a-z0-9][a-z0-9._-]{0,58}[a-z0-9]")
_DAY = re.compile(r"\d{4}(-\d\d){0,2}", re.ASCII)


def tei_path(post: Post) -> str:
    """The post's file, relative to the corpus folder: `tei/BLOG/DATE-SLUG-ID.xml`.

    The slug is from the URL, which outlasts a corrected title. The id alone makes it unique.
    """
    day = _DAY.match(post.date or "")
    slug = _slug((post.canonical_url or post.url or "").removeprefix(post.blog or ""))
    parts = (day[0] if day else "undated", slug, _ascii(post.id or "", 40))
    return f"tei/{_folder(post.blog or '')}/{'-'.join(filter(None, parts))}.xml"


def _slug(url: str) -> str:
    last = re.split("[?#]", url)[0].rstrip("/").rpartition("/")[2]
    return _ascii(re.sub(r"\.(html?|php)$", "", last), 40)


@lru_cache(maxsize=64)
def _folder(blog: str) -> str:
    """Host and base path; with a checksum if they had to be changed to make a name."""
    name = re.sub("[/:]", "_", blog.split("://", 1)[-1].strip("/"))
    if _PLAIN_FOLDER.fullmatch(name) and not is_device_name(name):
        return name
    checksum = zlib.crc32(name.encode(errors="replace"))
    return f"{_ascii(name, 50) or 'blog'}-{checksum:08x}"


def _ascii(text: str, length: int) -> str:
    letters = unicodedata.normalize("NFKD", unquote(text).casefold()).encode("ascii", "ignore")
    return re.sub("[^a-z0-9]+", "-", letters.decode().lower())[:length].strip("-")
