"""Which pages their authors have closed to mining, by `noindex` or a TDM reservation.

A page that says so itself never reaches a worker. What one response says of others, as a blog's
home page and tdmrep.json do, may stand in any file. The scan therefore notes it, and the pages
that it covers are left out when the output is written.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from detect.address import split
from detect.response import examine
from detect.urls import belongs_to, classify, host_key, url_key
from extract.lists import navigation
from extract.markup.document import Document
from flux.files import draft_of
from flux.mine.part import MinedFile, digest
from flux.responses.capture import Capture
from flux.responses.opt_out import TdmRule, is_reserved, read_opt_out, read_tdmrep
from flux.store.database import connect, connect_immutable

STEP = "read.wishes"
TDMREP_PATH = "/.well-known/tdmrep.json"

Wish = tuple[str, Any]  # its kind, and what it covers

_MAY_OPT_OUT = re.compile(rb"<meta[^>]*?(?:noindex|\bnone\b|tdm-reservation)", re.IGNORECASE)
_SCHEMA = "CREATE TABLE wishes (key TEXT, kind TEXT, value TEXT, PRIMARY KEY (key, kind, value))"


def read_wishes(capture: Capture, *, keep_tdm_reserved: bool) -> tuple[bool, list[Wish]]:
    """Whether a response is closed to mining, and what it says of other responses."""
    if capture.url.endswith(TDMREP_PATH):
        rules = [(rule.location, rule.reserved) for rule in read_tdmrep(capture)]
        return False, [("tdmrep", rules)] if rules and not keep_tdm_reserved else []
    has_header = capture.header("x-robots-tag") or capture.header("tdm-reservation")
    if capture.status != 200 or not (has_header or _MAY_OPT_OUT.search(capture.body)):
        return False, []
    page = Document(capture.body, capture.content_type)
    opt_out = read_opt_out(capture, page)
    is_closed = opt_out.tdm_reserved and not keep_tdm_reserved
    blog = examine(capture.url, capture.status, capture.headers, capture.body).blog
    if opt_out.noindex and not is_closed:
        # As in a build, a post's first page speaks for its parts and comment pages.
        _, post_id = navigation.page_kind(page)
        is_closed = not (blog and navigation.locate(capture.url, page, post_id)[1])
    if not is_closed:
        overrides_tdmrep = not read_opt_out(capture, page, [TdmRule("/", True)]).tdm_reserved
        return False, [("unreserved", None)] if overrides_tdmrep else []
    if blog and url_key(blog) == url_key(capture.url):
        return True, [("blog", blog)]
    return True, [("post", None)] if blog else []  # the API may give the same post


@dataclass(frozen=True, slots=True)
class Wishes:
    """The wishes in all files of a run. It names a file, so that it is cheap to send to a task."""

    path: Path | None = None  # None if there are none
    basis: str = ""

    @classmethod
    def gather(cls, parts: Sequence[MinedFile], folder: Path) -> "Wishes":
        path, basis = folder / "work" / "wishes.sqlite", ""
        with draft_of(path) as draft, closing(connect(draft, _SCHEMA)) as database, database:
            for part in parts:
                for url, wishes in part.pages(STEP):
                    for kind, value in wishes:
                        key = host_key(url) if kind in ("blog", "tdmrep") else url_key(url)
                        row = (key, kind, json.dumps(value))
                        database.execute("INSERT OR IGNORE INTO wishes VALUES (?, ?, ?)", row)
            for row in database.execute("SELECT * FROM wishes ORDER BY key, kind, value"):
                basis = digest((basis, tuple(row)))
        return cls(path if basis else None, basis)

    @contextmanager
    def test(self) -> Iterator[Callable[[str], bool]]:
        """A function that says whether a URL may be mined."""
        if self.path is None:
            yield lambda _: True
            return
        with closing(connect_immutable(self.path)) as database:

            @lru_cache(maxsize=1 << 12)
            def stated(key: str, kind: str) -> list[Any]:
                query = "SELECT value FROM wishes WHERE key = ? AND kind = ?"
                return [json.loads(value) for (value,) in database.execute(query, (key, kind))]

            yield lambda url: not _is_closed(url, stated)


def _is_closed(url: str, stated: Callable[[str, str], list[Any]]) -> bool:
    host, key = host_key(url), url_key(url)
    if not host:
        return False
    permalink = classify(url, split(url).folder(0)).post_url or url
    if stated(key, "post") or stated(url_key(permalink), "post"):
        return True
    if any(belongs_to(url, blog) for blog in stated(host, "blog")):
        return True
    files = ([TdmRule(*rule) for rule in rules] for rules in stated(host, "tdmrep"))
    return any(is_reserved(url, rules) for rules in files) and not stated(key, "unreserved")
