"""A web of many hosts on loopback, with Common Crawl's files about it in their real formats.

One server is the data host, and also the proxy through which every host is reached. The hosts'
names end in `.localhost`, so no name server is asked for them.
"""

import gzip
import json
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from urllib.parse import urlsplit

from seeds.hostgraph import graph_ids, reverse_name
from tests.seeds.services import index_files, json_page, ranged
from tests.servers import page, redirect, serve

DOMAIN = "blogs.localhost"
GRAPH = next(islice(graph_ids(datetime.now(UTC).date()), 4, None))
NEW_CRAWL, OLD_CRAWL = "CC-MAIN-2025-33", "CC-MAIN-2022-49"
TEXTS = {
    "de": "Der Nebel lag am Morgen flach über dem Wasser, und niemand war am Fluss unterwegs.",
    "en": "The fog lay flat on the water this morning, and nobody was out along the river yet.",
}
NOT_FOUND = page("<p>Not found</p>", 404)


def feed(host, *texts, tag="content:encoded", folder=""):
    items = "".join(
        f"<item><link>http://{host}/2020/03/{n}/post/</link><{tag}><![CDATA[<p>{text}</p>]]></{tag}>"
        f"<pubDate>{n} Mar 2020 10:00:00 +0000</pubDate></item>"
        for n, text in enumerate(texts, 10)
    )
    return page(
        '<rss xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        f'xmlns:wfw="http://wellformedweb.org/CommentAPI/"><channel><link>http://{host}/{folder}</link>'
        f"<generator>https://wordpress.org/?v=6.1</generator>{items}</channel></rss>",
        headers={"Content-Type": "application/rss+xml"},
    )


def home(text):
    head = '<meta name="generator" content="WordPress 6.1">'
    return page(f"<html><head>{head}</head><body><p>{text}</p></body></html>")


def site_of(kind, host):
    """The routes of a host of this kind. The path None has the answer to all others."""
    if kind in TEXTS:
        return {"/feed/": feed(host, TEXTS[kind]), "/": home(TEXTS[kind])}
    return {
        "deleted": {None: page("Deleted", 410)},
        "unknown": {None: redirect(f"http://{DOMAIN}/typo/?subdomain=x", 302)},
        "static": {"/": page("<html><p>Servus</p></html>")},
        "down": {None: page("Try later", 503)},
    }[kind]


def graph_files(hosts, parts=12, graph=GRAPH):
    """The routes of a host graph that has these hosts."""
    lines = [f"{n}\t{name}\n" for n, name in enumerate(sorted(map(reverse_name, hosts)))]
    folder, size = f"projects/hyperlinkgraph/{graph}/host", -(-len(lines) // parts)
    files = {
        f"{folder}/vertices/part-{number:05}.txt.gz": "".join(lines[start : start + size])
        for number, start in enumerate(range(0, len(lines), size))
    }
    files[f"{folder}/{graph}-host-vertices.paths.gz"] = "".join(f"{name}\n" for name in files)
    return {f"/{name}": ranged(gzip.compress(text.encode(), 1)) for name, text in files.items()}


def crawl_files(crawl, pages, block=3000):
    """The routes of a crawl's index. `pages` are pairs of a URL and its stated languages."""
    lines = []
    for url, languages in pages:
        parts = urlsplit(url)
        mime = "text/plain" if parts.path == "/robots.txt" else "text/html"
        fields = {"url": url, "mime": mime, "status": "200", "languages": languages}
        key = reverse_name(parts.netloc.removeprefix("www.")).replace(".", ",")
        lines.append(f"{key}){parts.path} {crawl[8:12]}0801000000 {json.dumps(fields)}")
    files = index_files(sorted(lines), block)
    return {f"/cc-index/collections/{crawl}/indexes/{n}": ranged(c) for n, c in files.items()}


def crawl_list(*crawls):
    listed = [{"id": crawl, "cdx-api": f"https://index.example/{crawl}-index"} for crawl in crawls]
    return {"/collinfo.json": json_page(listed)}


@contextmanager
def web(files, sites, monkeypatch):
    """Serve `files`, and the routes that `sites` gives for a host. `asked` counts by host."""

    def proxied(handler):
        url = urlsplit(handler.path)
        if not url.netloc:  # a missing file, or a request for a tunnel: the hosts lack https
            return NOT_FOUND(handler)
        server.asked[url.netloc] += 1
        routes = sites(url.netloc)
        answer = routes.get(f"{url.path}?{url.query}") or routes.get(url.path)
        return (answer or routes.get(None, NOT_FOUND))(handler)

    with serve(files, default=proxied) as server:
        server.asked = Counter()
        monkeypatch.setenv("http_proxy", server.url)
        monkeypatch.setenv("https_proxy", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
