"""The blogs worker: WordPress blogs and their posts, as lists for `flux build`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

from detect.response import examine
from detect.urls import blog_key, classify, url_key
from flux.files import atomic_write
from flux.mine.counts import TOP, Tally
from flux.mine.mined_page import MinedPage
from flux.mine.part import MinedFile, packed, page_line
from flux.mine.plugins import Worker
from flux.mine.publish import MiningJob, Pages
from flux.store.database import connect_temporary

# A static page's URL looks like a post's; the classes of `body` tell them apart.
_NO_POST = re.compile(
    rb"""<body[^>]{0,2000}["'\s](?:page-id-\d+|attachmentid-\d+|error404)["'\s]"""
)
_KEPT = "blogs.kept"


def _blog(page: MinedPage) -> Iterator[tuple[str, str | None]]:
    """The blog that a page is on, and the post that it shows."""
    if page.api_blog:
        yield page.api_blog, page.url
    elif blog := examine(page.url, page.status, page.headers, page.body).blog:
        yield blog, None if _NO_POST.search(page.body) else classify(page.url, blog).post_url


WORKER = Worker(_blog, name="blogs")


def write_found(worker: str, job: MiningJob, pages: Pages, tally: Tally) -> list[Path]:
    with packed(path := job.part.rows_path(_KEPT)) as stream:
        for url, [(blog, post)] in pages:
            stream.write(page_line(url, [blog_key(blog), blog, post and url_key(post), post]))
    return [path]


def merge_blogs(parts: Sequence[MinedFile], folder: Path) -> dict[str, Any]:
    """Write the two lists, each without repeats, and return their statistics."""
    with closing(connect_temporary()) as database:
        database.execute("CREATE TABLE found (blog_key, blog, post_key, post)")
        rows = (row for part in parts for _, row in part.pages(_KEPT))
        database.executemany("INSERT INTO found VALUES (?, ?, ?, ?)", rows)
        # Of two spellings, max() takes the one with https.
        counts = {
            f"{kind}s": _write_list(
                folder / "blogs" / f"{kind}s.txt",
                database.execute(
                    f"SELECT max({kind}) FROM found WHERE {kind} NOT NULL"
                    f" GROUP BY {kind}_key ORDER BY {kind}_key"
                ),
            )
            for kind in ("blog", "post")
        }
        top = database.execute(
            "SELECT max(blog), count(DISTINCT post_key) FROM found"
            f" GROUP BY blog_key ORDER BY 2 DESC, blog_key LIMIT {TOP}"
        )
        return {**counts, "top": [{"name": name, "posts": posts} for name, posts in top]}


def _write_list(path: Path, urls: Iterator[tuple[str]]) -> int:
    count = 0
    with atomic_write(path) as stream:
        for (url,) in urls:
            stream.write(re.sub(r"\s", lambda space: quote(space[0]), url).encode() + b"\n")
            count += 1
    return count
