"""Extraction during the crawl changes when the work is done, and nothing else."""

from contextlib import suppress
from functools import partial
from itertools import count
from threading import Event

import pytest

from flux import Corpus
from flux.crawl.crawl_shards import CrawlJob
from flux.pipeline.check.run import check_corpus
from flux.posts.work_ahead import Pace, work_ahead
from flux.store.posts import PostStore
from tests.flux.pipeline.builds import build, only_blog, records
from tests.made_up.fake_wordpress import Blog
from tests.servers import page, serve

POSTS = 12


class Stop(BaseException):
    pass


def extracted_afresh(folder):
    for path in folder.glob("posts/*.sqlite"):
        path.unlink()
    build([], folder)
    return records(folder)


def serve_blog(before_answer=lambda path: None):
    def respond(handler):
        before_answer(handler.path)
        blog = Blog(f"http://{handler.headers['Host']}/", 0, POSTS, 2, api=False)
        answer = blog.answer(handler.path)
        page(answer.body, answer.status, {"Content-Type": answer.content_type})(handler)

    return serve(default=respond)


def test_posts_are_made_while_their_blog_is_still_being_downloaded(tmp_path, monkeypatch):
    sketched, early = Event(), []

    def note(store):
        early.append(len(list(store.posts())))
        if early[-1]:
            sketched.set()

    hurried = partial(CrawlJob, checkpoint_seconds=0.05)
    monkeypatch.setattr("flux.crawl.crawl_shards.CrawlJob", hurried)
    eager = partial(work_ahead, pace=Pace(rest_seconds=0.05, first_captures=8, further_captures=1))
    monkeypatch.setattr("flux.pipeline.crawling.work_ahead", eager)
    monkeypatch.setattr("flux.posts.work_ahead.sketch_posts", note)
    with serve_blog(lambda path: path.endswith("story-9/") and sketched.wait(50)) as site:
        build(site.url, tmp_path)

    assert 0 < next(filter(None, early)) < 9
    assert len(built := records(tmp_path)) == POSTS
    assert only_blog(tmp_path).completeness == "complete"
    assert built == extracted_afresh(tmp_path)


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    with serve_blog() as site:
        build(site.url, folder)
    return Corpus(folder)


@pytest.mark.parametrize("steps", [8, 24, 36, 50, 70])
def test_it_may_stop_at_any_step_and_shows_readers_nothing(downloaded, steps):
    before, [shard], taken = records(downloaded.path), downloaded.state_shards(), count()
    downloaded.posts_path(shard).unlink()

    def give_way(rest):
        if next(taken) == steps:
            raise Stop

    with suppress(Stop):
        work_ahead(downloaded, {shard: 0}, give_way)
    with PostStore(downloaded.posts_path(shard)) as store:
        assert list(store.stamps().values()) == [""]
    assert records(downloaded.path) == before

    build([], downloaded.path)
    assert records(downloaded.path) == before
    assert not check_corpus(downloaded.path)
