"""Extraction that follows changes gives what a fresh one does, and survives bad values."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from extract.model import Post
from flux import Corpus
from flux.clean import whole_blog
from flux.engine import Engine
from flux.pipeline.outputs import extract_and_select, publish
from flux.posts import read_capture
from flux.posts.extract_shard import extract_shard
from flux.posts.packing import GarbledPiece, pack, unpack
from flux.progress import silent
from flux.responses.capture import Capture
from flux.settings import Settings
from flux.store.posts import PostStore
from flux.store.shard import Shard
from flux.store.state import Blog, BlogState
from tests.flux.clean.made_up import prose
from tests.flux.pipeline import toy

BASE = "https://blog.example/"
SIGNATURE = "<p>Subscribe to my newsletter, and never miss a word of mine.</p>"


class Archive:
    """One blog's captures, made without a crawl."""

    def __init__(self, folder):
        self.corpus, self.seconds = Corpus.create(folder, Settings(keep_all=True), shards=1), 0
        with Shard(self.corpus, 0) as shard:
            shard.state.save_blog(Blog(url=BASE, state=BlogState.DONE))

    def add(self, path, body="", status=200, kind="text/html", ago=0):
        self.seconds += 1
        capture = Capture(
            url=BASE + path,
            status=status,
            headers=(("Content-Type", kind), ("X-WP-TotalPages", "1")),
            body=body.encode(),
            time=datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=self.seconds - ago),
            blog=None if path == "robots.txt" else BASE,
        )
        with Shard(self.corpus, 0) as shard:
            shard.captures.add(capture)

    def api(self, query, items, ago=0):
        self.add(f"wp-json/wp/v2/{query}", json.dumps(items), kind="application/json", ago=ago)

    def erase(self, choose):
        with Shard(self.corpus, 0) as shard:
            shard.captures.erase(choose(list(shard.captures.of_blog(Blog(url=BASE).key))))

    def extracted(self):
        extract_shard(self.corpus.path, 0)
        with Shard(self.corpus, 0) as shard, PostStore(self.corpus.posts_path(0)) as store:
            skips = shard._database.execute("SELECT url, reason, detail, count FROM skips")
            return list(store.posts(dropped=True)), list(map(tuple, skips))

    def afresh(self):
        kept = (path := self.corpus.posts_path(0)).rename(path.with_suffix(".kept"))
        found = self.extracted()
        kept.replace(path)
        return found

    def sql(self, statement):
        with PostStore(self.corpus.posts_path(0), write=True) as store, store.database:
            return store.database.execute(statement).fetchall()


def record(number, more="", **fields):
    return {
        "id": number,
        "link": f"{BASE}post-{number}/",
        "date": "2014-05-03T10:00:00",
        "title": {"rendered": f"Post {number}"},
        "content": {"rendered": f"<p>{prose(number)}</p>{more}"},
        "author": 1 + number % 2,
        "tags": [1 + number % 3],
    } | fields


def comment(number, post):
    return {"id": number, "post": post, "content": {"rendered": f"Comment {number}"}}


def change(archive, chance):
    n, other, ago = chance.randint(1, 7), chance.randint(1, 7), chance.choice([0, 0, 0, 9.5])
    some, word = chance.sample(range(1, 8), 3), chance.choice(["Ash", "Elm", "Oak"])
    ending = chance.choice(["", SIGNATURE, SIGNATURE])
    byline = f'<span class="author vcard"><a class="fn">{word}</a></span></article>'
    page = toy.post(n, more=f"<p>{prose(n)}</p>{ending}").replace("</article>", byline)
    entry = f"<item><link>{BASE}post-{n}/</link><author>{word}</author></item>"
    head = chance.choice(["", "", '<meta name="robots" content="noindex">'])
    chance.choice([
        lambda: archive.api("posts", [record(each, ending) for each in some], ago),
        lambda: archive.api("posts", [record(each, ending) for each in some], ago),
        lambda: archive.api("posts", [record(n, link=f"{BASE}post-{other}/")]),
        lambda: archive.api(f"posts?include={n}", []),
        lambda: archive.api("comments", [comment(each, each // 2 + 1) for each in some], ago),
        lambda: archive.api(f"comments?include={n}", []),
        lambda: archive.api(chance.choice(["tags", "users"]), [{"id": n % 3 + 1, "name": word}]),
        lambda: archive.add("wp-json/", json.dumps({"name": word})),
        lambda: archive.add(f"post-{n}/", page, ago=ago),
        lambda: archive.add(f"post-{other}/", page),
        lambda: archive.add(f"post-{n}/2/", toy.post(n, part=2)),
        lambda: archive.add(f"post-{n}/", status=404),
        lambda: archive.add("", toy.home(head=head)),
        lambda: archive.add("feed/", f"<rss><channel>{entry}</channel></rss>", kind="text/xml"),
        lambda: archive.add("robots.txt", f"User-agent: *\nDisallow: /post-{n}/"),
        lambda: archive.erase(lambda entries: chance.sample(entries, min(2, len(entries)))),
        lambda: archive.erase(lambda entries: entries[-1:]),
    ])()  # fmt: skip


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


@pytest.mark.parametrize("seed", range(4))
def test_any_history_gives_what_a_fresh_extraction_does(archive, monkeypatch, seed):
    def commit_and_maybe_die(store):
        store.database.commit()
        if chance.random() < 0.2:
            raise KeyboardInterrupt

    chance, most = Random(seed), 0
    for _ in range(45):
        change(archive, chance)
        if chance.random() < 0.2:
            with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
                patch.setattr(PostStore, "commit_if_due", commit_and_maybe_die)
                archive.extracted()
            continue
        posts, skips = archive.extracted()
        assert (posts, skips) == archive.afresh()
        assert "error" not in [skip[1] for skip in skips]
        most = max(most, len(posts))
    assert most >= 5

    archive.erase(list)
    assert archive.extracted() == ([], [])
    for table in ("readings", "pieces", "links", "pending", "outlines", "leftovers", "records"):
        assert archive.sql(f"SELECT * FROM {table}") == []


def test_a_new_comment_needs_no_older_capture(archive):
    archive.api("posts", [record(1), record(2)])
    archive.extracted()
    with next(archive.corpus.path.glob("warc/*/*.gz")).open("r+b") as stream:
        stream.write(bytes(100))
    archive.api("comments", [comment(1, 2)])
    posts, skips = archive.extracted()
    assert ({post.post_id: len(post.comments) for post in posts}, skips) == ({1: 0, 2: 1}, [])


def test_a_post_keeps_the_comments_of_a_damaged_answer(archive):
    archive.api("comments", [comment(1, 1)])
    archive.api("posts", [record(1)])
    before, _ = archive.extracted()
    with next(archive.corpus.path.glob("warc/*/*.gz")).open("r+b") as stream:
        stream.write(bytes(100))
    archive.sql("DELETE FROM blogs")  # so that all is read again, as after an upgrade
    posts, [skip] = archive.extracted()
    assert (posts, len(posts[0].comments), skip[1]) == (before, 1, "damaged")


@pytest.mark.parametrize(
    ("module", "name"),
    [(read_capture, "extract_response"), (whole_blog, "own_marks"), (whole_blog, "clean_post")],
)
def test_an_error_costs_one_post_and_is_counted(archive, monkeypatch, module, name):
    def fail_once(item, *more, **named):
        if item.url.endswith("post-2/"):
            raise ZeroDivisionError
        return real(item, *more, **named)

    real = getattr(module, name)
    monkeypatch.setattr(module, name, fail_once)
    for number in (1, 2, 3):
        archive.add(f"post-{number}/", toy.post(number))
    posts, [skip] = archive.extracted()
    assert ({post.post_id for post in posts}, skip[:2]) == ({1, 3}, (f"{BASE}post-2/", "error"))


@pytest.mark.parametrize(
    "garbling",
    [
        "UPDATE records SET record = x'00'",
        "DELETE FROM records",
        "UPDATE pieces SET value = x'00'",
        "UPDATE profiles SET value = 'text'",
    ],
)
def test_what_is_garbled_in_the_database_is_extracted_again(archive, caplog, garbling):
    archive.api("posts", [record(1), record(2)])
    extract_and_select(archive.corpus, Engine(), silent)
    archive.sql(garbling)
    archive.api("comments", [comment(1, 2)])
    extract_and_select(archive.corpus, Engine(), silent)
    publish(archive.corpus, Engine(), silent)
    assert {post.post_id: len(post.comments) for post in archive.corpus.posts()} == {1: 0, 2: 1}
    assert "extracted again" in caplog.text


def test_a_stored_value_can_name_no_function():
    with pytest.raises(GarbledPiece):
        unpack(pack(print))


@pytest.mark.parametrize("title", ["Boats", "half a pair: \ud83d"])
def test_a_post_in_a_piece_comes_back_as_it_was(title):
    assert unpack(pack([Post(title=title, tags=("a",))])) == [Post(title=title, tags=("a",))]


@pytest.mark.parametrize(
    ("body_tag", "is_post"),
    [
        ('<body class="archive tag">', False),
        ("<body>", False),
        ('<body class="single single-post postid-1">', True),
        ('<!-- <body class="archive"> --><body class="single single-post postid-1">', True),
        ('<body data-class="archive" class="single single-post postid-1">', True),
    ],
)
def test_only_a_post_is_kept_from_the_address_of_a_listing(archive, body_tag, is_post):
    entries = (f'<div class="hentry post-{n}"><p>{prose(n)}</p></div>' for n in (1, 2, 3))
    archive.add("tag/boats/", f"<html>{body_tag}{''.join(entries)}</body></html>")
    posts, skips = archive.extracted()
    assert [post.post_id for post in posts] == ([1] if is_post else [])
    assert [skip[1] for skip in skips] == ([] if is_post else ["listing"])
