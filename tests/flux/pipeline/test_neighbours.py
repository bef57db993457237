"""Blogs that share a host, and archives of a blog beside the blog itself."""

import pytest

from flux.pipeline.remove import remove_from_corpus
from tests.archives import write_warc
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, by_title, records
from tests.servers import page, serve


@pytest.fixture
def host():
    """A blog at the root, whose listing also has a post of the blog in /sub/."""
    with serve(toy.blog(1) | {"/": page(toy.home("a", "sub/x"))}) as site:
        link = {"Link": f'<{site.url}sub/wp-json/>; rel="https://api.w.org/"'}
        site.routes |= {
            "/sub/": page(toy.home("sub/x", "sub/y"), headers=link),
            "/sub/x/": page(toy.post(7), headers=link),
            "/sub/y/": page(toy.post(8), headers=link),
        }
        yield site


def test_a_blog_in_a_folder_keeps_its_posts_although_the_root_links_to_one(host, tmp_path):
    build([host.url, f"{host.url}sub/"], tmp_path)
    assert sorted((r["title"], r["blog"].removeprefix(host.url)) for r in records(tmp_path)) == [
        ("Post 1", ""),
        ("Post 7", "sub/"),
        ("Post 8", "sub/"),
    ]


def test_the_opt_outs_of_a_host_outlast_the_removal_of_one_blog(host, tmp_path):
    host.routes["/robots.txt"] = page("User-agent: *\nDisallow: /sub/post-2")
    host.routes["/sub/wp-json/wp/v2/posts"] = toy.api_posts(f"{host.url}sub/", 2, 3)
    build([host.url, f"{host.url}sub/"], tmp_path)
    remove_from_corpus(tmp_path, host.url)
    build([], tmp_path, keep_template=True)
    assert by_title(tmp_path).keys() == {"Post 3"}


def test_an_old_archive_does_not_answer_for_the_living_blog(tmp_path):
    with serve(toy.blog()) as site:
        old = {site.url: toy.home("a"), f"{site.url}a/": toy.post(1)}
        write_warc(tmp_path / "old.warc.gz", old)
        assert build([tmp_path / "old.warc.gz", site.url], tmp_path / "corpus").kept == 2
        assert {"/", "/a/"} <= set(site.paths)


def test_every_page_of_an_archive_is_accounted_for(tmp_path):
    pages = {
        "": toy.home("a"),
        "page/2/": toy.home("b"),
        "a/?replytocom=3": toy.post(1),
        "b/slide/1": toy.post(2).replace('"single ', '"'),
    }
    write_warc(tmp_path / "x.warc.gz", {f"http://a.example/{k}": v for k, v in pages.items()})
    census = build(tmp_path / "x.warc.gz", tmp_path / "corpus")
    assert (census.kept, census.dropped, census.skipped) == (2, {}, {"listing": 2})


@pytest.mark.parametrize("ending", ["", "2014/05/a-walk/"])
def test_dead_blogs_in_a_folder_do_not_cost_a_living_one(tmp_path, ending):
    with serve({}, default=page("Not found", 404)) as site:
        link = {"Link": f'<{site.url}blogs/zoe/wp-json/>; rel="https://api.w.org/"'}
        site.routes |= {
            "/blogs/zoe/": page(toy.home("blogs/zoe/2014/05/a-walk"), headers=link),
            "/blogs/zoe/2014/05/a-walk/": page(toy.post(1), headers=link),
        }
        names = ("ann", "ben", "cem", "dan", "eli", "zoe")  # in the order in which they are asked
        articles = [f"{site.url}news/story-{number}/" for number in range(8)]
        blogs = [f"{site.url}blogs/{name}/{ending}" for name in names]

        assert build([*blogs, *articles], tmp_path).kept == 1
        assert len(set(articles) & {site.url + path[1:] for path in site.paths}) == 5
