"""A blog that tests can change between two requests, and that starts quicker than WordPress."""

import gzip
import json
import re
from contextlib import contextmanager
from urllib.parse import parse_qsl

from flux.warc.recovery import whole_members
from tests.flux.pipeline import toy
from tests.servers import page, serve

FEED = {"Content-Type": "application/rss+xml"}


class LivingBlog:
    """Each text holds a word of its own: `postword7x`, `commentword3x`."""

    def __init__(self, site, api):
        self.site, self.url, self.api = site, site.url, api
        self.posts, self.comments = {}, {}

    def link(self, number):
        return f"{self.url}2014/05/story-{number}/"

    def add_post(self, number, text=None):
        time = f"2014-05-03T10:{number // 60:02}:{number % 60:02}"
        self.posts[number] = {
            "id": number,
            "link": self.link(number),
            "author": 0,
            **dict.fromkeys(("date", "date_gmt", "modified", "modified_gmt"), time),
            "title": {"rendered": f"Post {number}"},
            "content": {"rendered": f"<p>{text or f'We wrote postword{number}x today.'}</p>"},
        }

    def add_comment(self, number, post, parent=0):
        self.comments[number] = {
            "id": number,
            "post": post,
            "parent": parent,
            "author_name": f"Reader{number}x",
            **dict.fromkeys(("date", "date_gmt"), "2015-01-01T10:00:00"),
            "content": {"rendered": f"<p>I say commentword{number}x.</p>"},
        }

    def answer(self, path, query):
        if found := re.fullmatch(r"/wp-json/wp/v2/(posts|comments)", path):
            return self._records(getattr(self, found[1]), query) if self.api else page("", 401)
        if (found := re.fullmatch(r"/2014/05/story-(\d+)/", path)) and int(found[1]) in self.posts:
            return page(self.post_page(int(found[1])))
        if path == "/" and query.keys() == {"feed"} and "comments" in query["feed"]:
            return page(f"<rss><channel>{self._comment_items()}</channel></rss>", headers=FEED)
        if path == "/" and query.keys() == {"s"}:
            return page(f'<html><head>{toy.GENERATOR}</head><body class="search"></body></html>')
        if path == "/" and not query:
            entries = "".join(self._entry(number, "h2") for number in sorted(self.posts)[::-1])
            return page(toy.home(more=entries + self._widget()).encode(errors="replace"))
        return page("Not found", 404)

    def _records(self, table, query):
        ids = sorted(table, reverse=query.get("order") != "asc")
        for name, field in (("include", "id"), ("post", "post")):
            if name in query:
                ids = [n for n in ids if str(table[n][field]) in query[name].split(",")]
        size, number = int(query.get("per_page", 10)), int(query.get("page", 1))
        fields = [name.partition(".")[0] for name in query["_fields"].split(",")]
        items = [
            {name: value for name, value in table[n].items() if name in fields}
            for n in ids[(number - 1) * size : number * size]
        ]
        totals = {"X-WP-Total": len(ids), "X-WP-TotalPages": -(-len(ids) // size)}
        return page(json.dumps(items), headers=toy.JSON | totals)

    def _entry(self, number, heading):
        post = self.posts[number]
        return (
            f'<article id="post-{number}" class="post type-post hentry">'
            f'<{heading} class="entry-title"><a href="{post["link"]}">Post {number}</a></{heading}>'
            f'<time class="entry-date published" datetime="{post["date"]}+00:00">May 3</time>'
            f'<div class="entry-content">{post["content"]["rendered"]}</div></article>'
        )

    def post_page(self, number):
        return (
            f'<html><head>{toy.GENERATOR}</head><body class="single single-post postid-{number}">'
            f'{self._entry(number, "h1")}<div id="comments"><ol class="comment-list">'
            f"{self._thread(number, 0)}</ol></div>{self._widget()}</body></html>"
        )

    def _thread(self, post, parent):
        return "".join(
            f'<li id="comment-{n}" class="comment"><div class="comment-author vcard"><b class="fn">'
            f'{c["author_name"]}</b></div><div class="comment-content">{c["content"]["rendered"]}'
            f'</div><ol class="children">{self._thread(post, n)}</ol></li>'
            for n, c in self.comments.items()
            if (c["post"], c["parent"]) == (post, parent)
        )

    def _quotes(self):
        for number, comment in sorted(self.comments.items(), reverse=True):
            yield f"{self.link(comment['post'])}#comment-{number}", comment["content"]["rendered"]

    def _widget(self):
        items = (f'<li><a href="{url}">on</a>{text}</li>' for url, text in self._quotes())
        return f'<aside><ol class="wp-block-latest-comments">{"".join(items)}</ol></aside>'

    def _comment_items(self):
        item = "<item><link>{}</link><description><![CDATA[{}]]></description></item>"
        return "".join(item.format(*quote) for quote in self._quotes())


@contextmanager
def living_blog(posts, *, api=True, host="127.0.0.1"):
    def answer(handler):
        path, _, query = handler.path.partition("?")
        blog.answer(path, dict(parse_qsl(query)))(handler)

    with serve(default=answer, host=host) as site:
        blog = LivingBlog(site, api)
        for number in range(1, posts + 1):
            blog.add_post(number)
        yield blog


def traces(folder, word):
    """The files that hold `word`, packed or not."""

    def content(path):
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in content(path)]


def garble(path, offset=None):
    with path.open("r+b") as stream:
        stream.seek(path.stat().st_size // 2 if offset is None else offset)
        stream.write(b"\xff" * 8)


def garble_records(folder, word):
    """Damage each WARC record that holds `word`."""
    for path in folder.glob("warc/*/*.warc.gz"):
        content = path.read_bytes()
        for offset, length in list(whole_members(path)):
            if word.encode() in gzip.decompress(content[offset : offset + length]):
                garble(path, offset + length // 2)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
