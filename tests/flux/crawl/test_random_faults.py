"""Whatever fails at whichever request, no blog is called complete unless it is."""

import json
import os
import re
from collections import defaultdict
from contextlib import ExitStack
from random import Random

from flux.corpus.census import blog_summaries
from flux.crawl.api import query as api_query
from flux.pipeline.build import build_corpus
from flux.pipeline.update import update_corpus
from flux.settings import Settings
from tests.flux.crawl.model_blog import NOT_FOUND, ModelBlog
from tests.flux.pipeline.builds import LOCAL, records

SEED = int(os.environ.get("FLUX_FAULT_SEED", "1"))
BLOGS = 12
OFFERS = [
    ("api", "sitemap", "feed", "neighbours"),
    ("api", "sitemap"),
    ("sitemap", "feed"),
    ("sitemap", "neighbours"),
    ("feed",),
    ("neighbours",),
]


def shortened(status, headers, body):
    """Without its last record or entry."""
    if body.startswith("["):
        return status, headers, json.dumps(json.loads(body)[:-1])
    return status, headers, re.sub(r"(.*)<(url|item|article)\b.*?</\2>", r"\1", body)


def emptied(status, headers, body):
    if body.startswith("["):
        return status, headers | {"X-WP-Total": 0, "X-WP-TotalPages": 0}, "[]"
    return status, headers, re.sub(r"<(url|item)>.*</\1>", "", body)


WRONG_ANSWERS = [
    *(lambda *_, status=status: (status, {}, "<h1>No</h1>") for status in (400, 401, 403, 500)),
    lambda *_: NOT_FOUND,
    lambda *_: (200, {}, "<html><body><h1>Back soon</h1></body></html>"),
    lambda *_: (302, {"Location": "/"}, ""),
    lambda status, headers, body: (status, headers, body[: len(body) * 3 // 4]),
    emptied,
]


class Mishaps:
    """Strikes at a few of a blog's requests, and notes the posts and comments that stay true."""

    def __init__(self, blog, random):
        self.blog, self.random, self.count, self.ban = blog, random, 0, None
        reach = 14 if "api" in blog.offers else 35
        self.strikes = {random.randrange(4, reach) for _ in range(random.randrange(1, 4))}
        self.before = blog.truth()

    def __call__(self, path, query, answer):
        self.count += 1
        if self.ban and self.count < self.ban[0]:
            return self.ban[1](*answer)
        if self.count not in self.strikes:
            return None
        choice = self.random.random()
        if choice < 0.25:
            change(self.blog, self.random)
            return None
        if choice < 0.4 and "story-" not in path:
            return shortened(*answer)
        wrong = self.random.choice(WRONG_ANSWERS)
        self.ban = self.count + self.random.choice([1, 1, 3, 1000]), wrong
        return wrong(*answer)


def change(blog, random):
    """As many come as go, so that no total tells."""
    for number in random.sample(sorted(blog.posts), 2):
        blog.delete(number)
        blog.publish(1000 + blog.clock)
    for comment in random.sample(sorted(blog.comments), min(2, len(blog.comments))):
        if "api" in blog.offers:  # pages show a deletion only when they are next fetched
            del blog.comments[comment]
        blog.comment_on(random.choice(sorted(blog.posts)))


def made_up(random):
    blog = ModelBlog(random.randrange(8, 24), random.choice(OFFERS))
    blog.states_counts = random.random() < 0.5
    blog.in_two_parts = {random.choice(list(blog.posts))}
    if random.random() < 0.3:
        blog.hidden = set(random.sample(sorted(blog.posts), 2))
    for _ in range(24):
        blog.comment_on(random.choice([1, 2, random.choice(list(blog.posts))]))
    return blog


def held(folder):
    posts = defaultdict(dict)
    for post in records(folder):
        if not post["gone"]:
            comments = {comment["id"] for comment in post["comments"]}
            posts[post["blog"]][post["post_id"]] = post["text"], comments
    return posts


def check_completeness(folder, blogs):
    """What came or went during a visit may be there or not. Returns each completeness."""
    posts, by_blog = held(folder), {b.url: b.completeness for b in blog_summaries(folder)}
    for blog in (blog for blog in blogs if by_blog.get(blog.url) == "complete"):
        before, after, got = blog.fault.before, blog.truth(), posts[blog.url]
        context = blog.offers, [request.path for request in blog.requests]
        assert before.keys() & after.keys() <= got.keys() <= before.keys() | after.keys(), context
        for number in before.keys() & after.keys():
            assert got[number][0] == after[number][0], context
            assert before[number][1] & after[number][1] <= got[number][1], context
    return by_blog


def test_no_blog_is_called_complete_that_differs_from_its_server(tmp_path, monkeypatch):
    monkeypatch.setattr(api_query, "PER_PAGE", 10)
    randoms = [Random(f"{SEED} {number}") for number in range(BLOGS)]
    with ExitStack() as stack:
        blogs = [
            stack.enter_context(made_up(random).serve(f"127.0.1.{number}"))
            for number, random in enumerate(randoms, 1)
        ]
        for blog, random in zip(blogs, randoms, strict=True):
            blog.fault = Mishaps(blog, random)
        build_corpus([blog.url for blog in blogs], tmp_path, Settings(**LOCAL), shards=1)
        assert {"complete", "incomplete"} <= set(check_completeness(tmp_path, blogs).values())

        for blog, random in zip(blogs, randoms, strict=True):
            change(blog, random)
            blog.requests.clear()
            blog.fault = Mishaps(blog, random)
        update_corpus(tmp_path)
        assert "complete" in check_completeness(tmp_path, blogs).values()

        for blog in blogs:
            blog.fault = lambda *_: None
            blog.requests.clear()
        update_corpus(tmp_path, full=True)
    posts = held(tmp_path)
    for blog in blogs:
        assert posts[blog.url] == blog.truth(), blog.offers
    assert [b for b in blog_summaries(tmp_path) if b.completeness != "complete"] == []
