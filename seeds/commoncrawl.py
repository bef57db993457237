"""Common Crawl's list of crawls and its query API. Nothing here does I/O."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from seeds.cdx import CdxEntry, CdxFilter, Pattern, media_type
from seeds.failures import BadQuery
from seeds.service import Reply

INDEX, INDEX_INTERVAL = "https://index.commoncrawl.org", 1.0
DATA, DATA_INTERVAL = "https://data.commoncrawl.org", 0.55

FIRST_WITH_LANGUAGES = "CC-MAIN-2018-34"
_LAST_WITHOUT_STATUS = "CC-MAIN-2015-11"
# These speak of one page. Later ones may have entries again.
_EMPTY = {404: re.compile(rb"(?i)No Captures found"), 400: re.compile(rb"Page \d+ invalid")}


class Crawl(NamedTuple):
    id: str
    api: str


def crawl_list_url(endpoint: str | None) -> str:
    return f"{endpoint or INDEX}/collinfo.json"


def read_crawl_list(reply: Reply, endpoint: str | None) -> list[Crawl]:
    """Newest first. Whatever host the list names, queries go to the one that served it."""
    if reply.status != 200:
        raise reply.error()
    base = endpoint or INDEX
    try:
        crawls = [Crawl(item["id"], _moved(item["cdx-api"], base)) for item in reply.json()]
    except (TypeError, KeyError, AttributeError, ValueError):
        crawls = []
    if not crawls:
        raise reply.garbled()
    return crawls


def _moved(url: str, base: str) -> str:
    return url if url.startswith(f"{base}/") else base + urlsplit(url).path


def choose_crawls(
    crawls: list[Crawl], names: Sequence[str], newest: int, selection: CdxFilter
) -> list[Crawl]:
    """The crawls whose id or year is named, or else the newest ones."""
    chosen: list[Crawl] = []
    for name in names:
        wanted = re.compile(rf"(CC-MAIN-)?{re.escape(name)}(-.*)?", re.IGNORECASE)
        if not (found := [crawl for crawl in crawls if wanted.fullmatch(crawl.id)]):
            raise BadQuery(f"there is no crawl {name}; the newest is {crawls[0].id}")
        chosen += [crawl for crawl in found if crawl not in chosen]
    chosen = chosen or crawls[:newest]
    for crawl in chosen if selection.languages else ():
        if "CC-MAIN-2" < crawl.id < FIRST_WITH_LANGUAGES:
            raise BadQuery(f"{crawl.id} states no languages; they begin in {FIRST_WITH_LANGUAGES}")
    return chosen


class CrawlQuery:
    """All pages of a pattern in one crawl. The number of pages is asked for first."""

    def __init__(self, crawl: Crawl, pattern: Pattern, selection: CdxFilter, page: int = 0) -> None:
        # Only an exact filter means the same to all versions of the server. The others are left
        # to `Selection`, which costs no request: filters do not change the number of pages.
        can_filter = selection.status and not "CC-MAIN-2" < crawl.id <= _LAST_WITHOUT_STATUS
        exact = [("filter", f"=status:{selection.status}")] if can_filter else []
        parameters = [("url", str(pattern)), ("output", "json"), *exact, *selection.dates]
        self._query = f"{crawl.api}?{urlencode(parameters)}"
        self.pages: int | None = None
        self.page = page

    @property
    def url(self) -> str | None:
        if self.pages is None:
            return f"{self._query}&showNumPages=true"
        return f"{self._query}&page={self.page}" if self.page < self.pages else None

    def read(self, reply: Reply) -> list[CdxEntry]:
        # pywb also calls a page within its own count invalid, if the filter has emptied it.
        sign = _EMPTY.get(reply.status)
        empty = sign and sign.search(reply.body)
        if reply.status != 200 and not empty:
            raise reply.error()
        try:
            if self.pages is None:
                self.pages = 0 if empty else int(reply.json()["pages"])
                return []
            lines = [] if empty else reply.body.splitlines()
            entries = [read_entry(json.loads(line)) for line in lines if line.strip()]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise reply.garbled() from None
        self.page += 1
        return entries


def read_entry(fields: dict[str, Any], timestamp: str = "", sort_key: str = "") -> CdxEntry:
    return CdxEntry(
        url=fields["url"],
        timestamp=timestamp or fields["timestamp"],
        status=str(fields.get("status", "")),
        media_type=media_type(fields.get("mime-detected") or fields.get("mime", "")),
        digest=fields.get("digest", ""),
        languages=fields.get("languages", ""),
        filename=fields.get("filename", ""),
        offset=int(fields.get("offset", 0)),
        length=int(fields.get("length", 0)),
        sort_key=sort_key,
    )


def range_header(offset: int, length: int) -> dict[str, str]:
    return {"Range": f"bytes={offset}-{offset + length - 1}", "Accept-Encoding": "identity"}
