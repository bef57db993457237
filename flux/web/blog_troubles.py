"""Why a blog gave nothing or not all, and what can be done about it."""
# ruff: noqa: E501 (a table)

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from detect.urls import blog_key
from flux.corpus.snapshot import Snapshot
from flux.store.folder import CorpusFolder
from flux.web.notices import Remedy, setting_remedy


class Trouble(NamedTuple):
    cause: str
    advice: str = ""
    remedy: Remedy | None = None


_RETRY = Remedy("Try again", "/build#retry")
_ARCHIVES = Remedy("Take posts from archives", setting_remedy("origins").address)
_LATER, _OWNER = "It may pass.", "flux respects that. Its owner can send you an export."
_NOT_ARCHIVED = Trouble(
    "The files that you gave lack a usable copy.",
    "The blog may still have one.",
    Remedy("Add its address", "/build#addresses"),
)
_TROUBLES = {
    "not_wordpress": Trouble("This is no WordPress blog."),
    "private_address": Trouble("This address is in a private network.", "Allow that, if you mean it.", setting_remedy("allow_private")),
    "dns": Trouble("No such host was found.", "Check the spelling."),
    "connection": Trouble("The server does not answer.", _LATER, _RETRY),
    "host_down": Trouble("The server has stopped answering.", _LATER, _RETRY),
    "timeout": Trouble("The server takes too long to answer.", "Allow it more time.", setting_remedy("timeout")),
    "certificate": Trouble("The server's certificate is not valid.", "Try its address with http."),
    "not_found": Trouble("The server has no such page.", "An archive may have it.", _ARCHIVES),
    "gone": Trouble("The blog no longer exists.", "An archive may have it.", _ARCHIVES),
    "forbidden": Trouble("The server refuses flux.", "Ask its owner to let flux in, or for an export.", _RETRY),
    "http_error": Trouble("The server answers with an error.", _LATER, _RETRY),
    "api_error": Trouble("The blog's API answers with an error.", _LATER, _RETRY),
    "list_error": Trouble("A list of its posts broke off.", _LATER, _RETRY),
    "unreadable": Trouble("The server sends something other than the page, such as an error page.", _LATER, _RETRY),
    "truncated": Trouble("The download was cut off.", _LATER, _RETRY),
    "robots": Trouble("Its robots.txt keeps flux out.", _OWNER),
    "noindex": Trouble("It asks not to be indexed.", _OWNER),
    "nofollow": Trouble("It asks that its links be not followed.", _OWNER),
    "opted_out": Trouble("It asks not to be indexed or mined.", _OWNER),
    "tdm_reserved": Trouble("It reserves text and data mining.", "", setting_remedy("keep_tdm_reserved")),
    "robots_unreachable": Trouble("Its robots.txt cannot be read, so flux stays out.", _LATER, _RETRY),
    "challenge": Trouble("It shows a CAPTCHA.", _OWNER),
    "blocked": Trouble("Its firewall has blocked flux.", "Ask its owner to let flux in.", _RETRY),
    "rate_limited": Trouble("It asks flux to come back later.", "", _RETRY),
    "crawl_delay": Trouble("It asks for too long a pause between requests."),
    "page_limit": Trouble("It has more pages than one visit may take.", "", setting_remedy("max_pages")),
    "other_language": Trouble("It is in another language.", "", setting_remedy("lang")),
    "no_posts": Trouble("It has no posts."),
    "incomplete": Trouble("Some of its pages failed.", _LATER, _RETRY),
}  # fmt: skip


def trouble(reason: str, detail: str | None = None) -> Trouble:
    if reason == "http_error" and detail in ("status 401", "status 403"):
        reason = "forbidden"
    return _TROUBLES.get(reason) or Trouble(f"{reason.replace('_', ' ').capitalize()}.")


def page_troubles(snapshot: Snapshot, blogs: Collection[str]) -> dict[str, Counter[Trouble]]:
    """For each of these blogs, how many of its pages met each trouble."""
    shard_of = CorpusFolder(snapshot.path).shard_of
    published = (blog for blog in blogs if shard_of(blog) in snapshot.shards)
    found = {blog: _troubles_of(snapshot, shard_of(blog), blog) for blog in published}
    return {blog: troubles for blog, troubles in found.items() if troubles}


def _troubles_of(snapshot: Snapshot, shard: int, blog: str) -> Counter[Trouble]:
    found: Counter[Trouble] = Counter()
    with snapshot.account(shard) as account, snapshot.catalogue(shard) as catalogue:
        query = "SELECT reason, detail, sum(count) FROM skips WHERE owner = ? GROUP BY 1, 2"
        for reason, detail, count in account.execute(query, (blog_key(blog),)):
            if reason in _TROUBLES:
                found[_with_status(trouble(reason, detail), detail)] += count
        query = """SELECT total(posts_missing), max(first_visit) FROM blogs
            WHERE url = ? AND state = 'done'"""
        missing, visited = account.execute(query, (blog,)).fetchone()
        query = "SELECT total(posts) FROM tallies WHERE blog = ? AND verdict NOT NULL"
        [dropped] = catalogue.execute(query, (blog,)).fetchone()
    unexplained = int(max(0, missing - found.total()))
    if visited:  # their requests did not fail, so they have come as pages that were then dropped
        found[trouble("unreadable")] += min(unexplained, int(dropped))
    else:
        found[_NOT_ARCHIVED] += unexplained
    return +found


def _with_status(found: Trouble, detail: str) -> Trouble:
    if not detail.startswith("status "):
        return found
    return found._replace(cause=f"{found.cause.removesuffix('.')} ({detail}).")
