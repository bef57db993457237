"""What a made-up WordPress blog answers. Everything follows from numbers, so nothing is stored."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from random import Random
from urllib.parse import parse_qsl

WHO = "I, we, my sister, our neighbour, the baker, an old friend, the children, my father, \
a stranger, the teacher, her brother, the driver, everyone, the new doctor, his aunt, the gardener"
DID = "found, painted, carried, remembered, described, repaired, noticed, borrowed, cleaned, \
photographed, forgot, measured, admired, opened, moved, chose, missed, sketched, hid, shared"
KIND = "old, narrow, heavy, bright, broken, quiet, small, wooden, yellow, strange, dusty, lovely, \
crooked, plain, enormous, faded, familiar, damp, curious, second, empty, green, simple, warm"
THING = "table, bicycle, letter, window, boat, kettle, map, ladder, blanket, piano, gate, lamp, \
basket, clock, notebook, coat, bench, mirror, suitcase, radio, chair, fence, picture, wagon, \
cupboard, lantern, bridge, carpet, drawer, bottle, tent, violin"
NEAR = "behind, near, beside, outside, in front of, opposite, not far from, on the way to"
PLACE = "station, harbour, school, market, library, church, river, orchard, museum, bakery, barn, \
forest, hospital, theatre, mill, beach, garden, castle, farm, lake"
WHEN = "yesterday, last week, on Sunday, before breakfast, in the spring, after the storm, \
at dusk, years ago, this morning, during the holidays, around noon, that winter"
JOINT = "and, but, because, although, while, so, until, just as"
WORDS = [words.split(", ") for words in (WHO, DID, KIND, THING, NEAR, PLACE, WHEN, JOINT)]
NAMES = {
    "users": ["Anna", "Ben", "Cem"],
    "categories": ["Home", "Travel", "Work", "Reading"],
    "tags": WORDS[3],
}
SITEMAP_SIZE = 2000
HTML, XML, JSON = "text/html; charset=UTF-8", "application/xml", "application/json"

# A theme's style sheet, scripts, menu and widgets, which make up most of a real page.
STYLE = "".join(
    f".wp-block-{n} .has-size-{n}{{margin:{n % 9}em auto;color:#{n:06x};line-height:1.{n % 7}}}\n"
    for n in range(640)
)
SCRIPT = "var settings=" + json.dumps({f"option_{n}": f"value {n}" for n in range(800)})
WIDGETS = "".join(
    f'<section class="widget widget_categories"><h2 class="widget-title">{place}</h2><ul>'
    + "".join(
        f'<li class="cat-item"><a href="/tag/{place}-{thing}/"><span>{thing}</span></a></li>\n'
        for thing in WORDS[3][:18]
    )
    + "</ul></section>"
    for place in WORDS[5]
)


@cache
def sentence_pool() -> list[str]:
    chance = Random(0)

    def sentence() -> str:
        one, two = ([chance.choice(words) for words in WORDS] for _ in range(2))
        text = "{} {} the {} {} {} the {} {}, {} ".format(*one)
        text += "{} {} the {} {} {} the {}.".format(*two)
        return text[0].upper() + text[1:]

    return [sentence() for _ in range(30_000)]


@dataclass(frozen=True)
class Answer:
    body: str
    content_type: str = HTML
    status: int = 200
    headers: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Blog:
    url: str
    number: int
    posts: int
    comments: int  # on each post
    api: bool

    def answer(self, target: str) -> Answer:
        path, _, query = target.partition("?")
        params = dict(parse_qsl(query))
        if path.startswith("/wp-json/") or "rest_route" in params:
            return self._rest(params.get("rest_route") or path.removeprefix("/wp-json"), params)
        if "s" in params:
            return self._page("Search", "search search-no-results", "<h1>Nothing found</h1>")
        if path == "/robots.txt":
            rules = f"User-agent: *\nDisallow: /wp-admin/\n\nSitemap: {self.url}wp-sitemap.xml\n"
            return Answer(rules, "text/plain")
        if match := re.fullmatch(r"/wp-sitemap(?:-posts-post-(\d+))?\.xml", path):
            return self._sitemap(int(match[1] or 0))
        if match := re.fullmatch(r"/\d{4}/\d\d/\d\d/story-(\d+)/", path):
            return self._single(int(match[1]))
        if match := re.fullmatch(r"/(?:page/(\d+)/)?", path):
            return self._listing(int(match[1] or params.get("paged", 1)))
        return self._missing()

    def post(self, id: int) -> dict:
        chance, time = Random(f"{self.number} {id}"), self._time(id).isoformat()
        kind, thing, place = (chance.choice(WORDS[n]) for n in (2, 3, 5))
        return {
            "id": id,
            **dict.fromkeys(("date", "date_gmt", "modified", "modified_gmt"), time),
            "link": self._link(id),
            "title": {"rendered": f"The {kind} {thing} at the {place}"},
            "content": {"rendered": paragraphs(chance, chance.randint(3, 9)), "protected": False},
            "author": chance.randint(1, len(NAMES["users"])),
            "categories": [chance.randint(1, len(NAMES["categories"]))],
            "tags": chance.sample(range(1, len(NAMES["tags"]) + 1), 2),
        }

    def comment(self, id: int) -> dict:
        chance, (post, place) = Random(f"{self.number} c{id}"), divmod(id - 1, self.comments)
        time = (self._time(post + 1) + timedelta(minutes=place + 1)).isoformat()
        return {
            "id": id,
            "post": post + 1,
            "parent": 0,
            "author_name": f"Reader {chance.randrange(50)}",
            **dict.fromkeys(("date", "date_gmt"), time),
            "content": {"rendered": paragraphs(chance, 1)},
            "type": "comment",
        }

    def comments_on(self, post: int) -> list[dict]:
        return [self.comment((post - 1) * self.comments + n + 1) for n in range(self.comments)]

    def last_comment(self) -> int:
        return self.posts * self.comments

    def _time(self, id: int) -> datetime:
        return datetime(2010, 1, 1, 9) + timedelta(minutes=id * 5_000_000 // (self.posts + 1))

    def _link(self, id: int) -> str:
        return f"{self.url}{self._time(id):%Y/%m/%d}/story-{id}/"

    def _rest(self, route: str, params: dict[str, str]) -> Answer:
        name = route.strip("/").removeprefix("wp/v2/")
        sizes = {"posts": self.posts, "comments": self.last_comment()}
        sizes |= {collection: len(names) for collection, names in NAMES.items()}
        if not self.api:
            return Answer('{"code":"rest_login_required"}', JSON, 401)
        if not name:
            index = {"name": f"Blog {self.number}", "home": self.url, "namespaces": ["wp/v2"]}
            return Answer(json.dumps(index), JSON)
        if name not in sizes:
            return Answer('{"code":"rest_no_route"}', JSON, 404)
        ids = range(1, sizes[name] + 1)
        if "include" in params:
            ids = [id for id in sorted(map(int, params["include"].split(","))) if id in ids]
        ids = ids if params.get("order") == "asc" else ids[::-1]
        size, page = int(params.get("per_page", 10)), int(params.get("page", 1))
        pages = -(-len(ids) // size)
        if name == "posts" and page > max(pages, 1):
            return Answer('{"code":"rest_post_invalid_page_number"}', JSON, 400)
        make = {"posts": self.post, "comments": self.comment}.get(name)
        items = [
            make(id) if make else {"id": id, "name": NAMES[name][id - 1]}
            for id in ids[(page - 1) * size : page * size]
        ]
        if fields := params.get("_fields"):
            items = [{key: item[key] for key in fields.split(",") if key in item} for item in items]
        headers = {"X-WP-Total": len(ids), "X-WP-TotalPages": pages, "X-Robots-Tag": "noindex"}
        return Answer(json.dumps(items), JSON, headers=headers)

    def _sitemap(self, number: int) -> Answer:
        ids = range(1, self.posts + 1)
        if number:
            root, tag = "urlset", "url"
            urls = map(self._link, ids[(number - 1) * SITEMAP_SIZE : number * SITEMAP_SIZE])
        else:
            root, tag = "sitemapindex", "sitemap"
            parts = range(1, len(ids[::SITEMAP_SIZE]) + 1)
            urls = (f"{self.url}wp-sitemap-posts-post-{part}.xml" for part in parts)
        entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
        space = "http://www.sitemaps.org/schemas/sitemap/0.9"
        return Answer(f'<?xml version="1.0"?><{root} xmlns="{space}">{entries}</{root}>', XML)

    def _single(self, id: int) -> Answer:
        if not 1 <= id <= self.posts:
            return self._missing()
        post, comments = self.post(id), "".join(map(comment_html, self.comments_on(id)))
        main = f'{post_html(post, "h1")}<div id="comments" class="comments-area">'
        main += f'<ol class="comment-list">{comments}</ol></div>'
        head = f'<link rel="canonical" href="{post["link"]}">'
        return self._page(post["title"]["rendered"], f"single single-post postid-{id}", main, head)

    def _listing(self, number: int) -> Answer:
        ids = range(self.posts, 0, -1)[(number - 1) * 10 :]
        if number > 1 and not ids:
            return self._missing()
        main = "".join(post_html(self.post(id), "h2") for id in ids[:10])
        if len(ids) > 10:
            main += f'<a class="next page-numbers" href="{self.url}page/{number + 1}/">Older</a>'
        return self._page("Home", "home blog", main)

    def _missing(self) -> Answer:
        return self._page("Page not found", "error404", "<h1>Nothing here</h1>", status=404)

    def _page(self, title: str, classes: str, main: str, head: str = "", status: int = 200):
        name = f"Blog {self.number}"
        body = (
            f'<!doctype html><html lang="en-GB"><head><meta charset="UTF-8">{head}'
            f'<title>{title} &#8211; {name}</title><meta name="generator" content="WordPress 6.1">'
            f'<link rel="stylesheet" href="{self.url}wp-content/themes/plain/style.css">'
            f'<style>{STYLE}</style></head><body class="{classes}"><header class="site-header">'
            f'<p class="site-title"><a href="{self.url}" rel="home">{name}</a></p></header>'
            f'<main>{main}</main><aside class="widget-area">{WIDGETS}</aside>'
            f"<script>{SCRIPT}</script></body></html>"
        )
        link = f'<{self.url}wp-json/>; rel="https://api.w.org/"'
        return Answer(body, HTML, status, {"Link": link})


def paragraphs(chance: Random, count: int) -> str:
    drawn = (chance.choices(sentence_pool(), k=chance.randint(2, 5)) for _ in range(count))
    return "".join(f"<p>{' '.join(sentences)}</p>\n" for sentences in drawn)


def post_html(post: dict, heading: str) -> str:
    def terms(name: str, base: str, rel: str) -> str:
        labels = (NAMES[name][id - 1] for id in post[name])
        return ", ".join(f'<a href="/{base}/{x.lower()}/" rel="{rel}">{x}</a>' for x in labels)

    author = NAMES["users"][post["author"] - 1]
    return (
        f'<article id="post-{post["id"]}" class="post-{post["id"]} post type-post hentry">'
        f'<header class="entry-header"><{heading} class="entry-title"><a href="{post["link"]}" '
        f'rel="bookmark">{post["title"]["rendered"]}</a></{heading}>'
        f'<time class="entry-date published" datetime="{post["date"]}+00:00">'
        f'{post["date"][:10]}</time><span class="author vcard"><a class="url fn n" '
        f'href="/author/{author.lower()}/">{author}</a></span></header>'
        f'<div class="entry-content">{post["content"]["rendered"]}</div>'
        f'<footer class="entry-footer">{terms("categories", "category", "category tag")} '
        f"{terms('tags', 'tag', 'tag')}</footer></article>"
    )


def comment_html(comment: dict) -> str:
    return (
        f'<li id="comment-{comment["id"]}" class="comment depth-1"><article class="comment-body">'
        f'<footer class="comment-meta"><div class="comment-author vcard"><b class="fn">'
        f'{comment["author_name"]}</b></div><div class="comment-metadata">'
        f'<time datetime="{comment["date"]}+00:00">{comment["date"][:10]}</time></div></footer>'
        f'<div class="comment-content">{comment["content"]["rendered"]}</div></article></li>'
    )
