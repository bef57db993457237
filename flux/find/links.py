"""The hosts that a blog links to, for a search whose indexes have run out."""

from collections.abc import Iterator

from detect.address import split
from extract.markup.document import Document
from flux.find.candidates import DrawnHost
from flux.net.client import Client
from flux.probe.languages import entry_markups
from flux.responses.capture import Capture
from flux.responses.opt_out import read_opt_out
from seeds.cdx import Pattern

LINK = "link"  # the source of such a host


async def linked_hosts(client: Client, blog: str, pattern: Pattern) -> list[DrawnHost]:
    """The pattern's hosts in the blog's home page, where the blogroll is, and its newest posts."""
    async with client.session() as session:
        home = await session.fetch(blog)
        if not isinstance(home, Capture):
            return []
        pages = [Document(home.body, home.content_type)]
        if read_opt_out(home, pages[0]).nofollow:
            return []
        feed = await session.fetch(f"{blog}feed/")
    if isinstance(feed, Capture):
        pages += [Document(markup.encode()) for markup in entry_markups(feed.body)]
    return [host for page in pages for host in _hosts_in(page, pattern)]


def _hosts_in(page: Document, pattern: Pattern) -> Iterator[DrawnHost]:
    for link in page.root.iter("a"):
        href = link.get("href", "").strip()
        address = split(f"https:{href}" if href.startswith("//") else href)
        key, _ = Pattern(address.host or "none", None).key_prefixes
        if address.host and key.startswith(pattern.key_prefixes):
            yield DrawnHost(key, address.folder(0), LINK)
