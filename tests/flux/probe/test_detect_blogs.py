import asyncio
import csv
import io
import threading
from contextlib import ExitStack

import pytest

from flux.probe.detect_blogs import detect_blogs
from flux.settings import Settings
from seeds.lists import read_list
from tests.archives import write_warc
from tests.lab.content import Post
from tests.servers import page, redirect, refusing, serve, silence
from tests.support import flux

LOCAL = Settings(delay=0, allow_private=True)
GENERATOR = '<html><meta name="generator" content="WordPress 6.1">'


def blog_at(base):
    return page(headers={"Link": f'<{base}wp-json/>; rel="https://api.w.org/"'})


def detect(*sources, **options):
    return list(detect_blogs(sources, settings=LOCAL, **options))


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_the_table_of_a_real_blog_and_another_site_is_a_list_of_blogs(lab):
    with (
        lab.site([Post("One", "Text"), Post("Two", "Text")]).serve(path="/anna/") as blog,
        serve({"/": page("<html>A shop")}, host="127.0.0.2") as shop,
        refusing("127.0.0.3") as dead,
    ):
        urls = [*(post["url"] for post in blog.truth()), shop.url, dead, blog.url]
        listed = "\n".join(["# my blogs", *urls, "not a url"])
        done = flux("detect", "-", "--allow-private", "--delay", 0, input=listed)
        assert [request.method for request in blog.requests()] == ["GET", "HEAD"]

    assert done.stdout.startswith("url\twordpress\tconfidence\tblog\tevidence\n")
    rows = table(done.stdout)
    assert [row["url"] for row in rows] == urls
    assert [row["wordpress"] for row in rows] == ["yes", "yes", "no", "unknown", "yes"]
    assert rows[3]["evidence"] == "failed:connection"
    assert "line 7" in done.stderr
    seeds = [url for url in read_list(io.BytesIO(done.stdout.encode())) if isinstance(url, str)]
    assert seeds == [blog.url, blog.url, dead, blog.url]


def test_blogs_on_one_host_stay_apart_and_their_posts_cost_no_probes():
    with serve(default=blog_at("/")) as site:
        nested = {"ben/": "ben/", "cem/2020/05/x/": "cem/", "cem/2020/05/y/": "cem/"}
        nested["anna-m/"] = "anna-m/"
        site.routes |= {f"/{path}": blog_at(f"/{base}") for path, base in nested.items()}
        expected = {"": ""} | {f"post-{n}/": "" for n in range(250)} | nested
        rows = detect(*(site.url + path for path in expected))
    assert [row.blog for row in rows] == [site.url + base for base in expected.values()]
    assert len(site.paths) == 8  # robots.txt, the four blogs, and three witnesses


def test_redirects_merge_and_each_short_link_is_followed():
    with serve(default=blog_at("/")) as blog, serve(default=page("<p>Shop")) as shop:
        for target, answer in ((blog, "yes"), (shop, "no")):
            other = shop if target is blog else blog
            links = {f"/link-{n}": redirect(target.url) for n in range(5)}
            with serve(links | {"/link-5": redirect(other.url)}, host="127.0.0.2") as short:
                rows = detect(*(f"{short.url}link-{n}" for n in range(6)))
            assert [row.wordpress == answer for row in rows] == [True] * 5 + [False]
            assert {row.blog for row in rows} == {blog.url, None}


def test_hosts_are_probed_at_once():
    everyone = threading.Barrier(10, timeout=20)

    def together(handler):
        everyone.wait()
        blog_at("/")(handler)

    with ExitStack() as stack:
        sites = [
            stack.enter_context(serve({"/": together}, host=f"127.0.0.{n + 1}")) for n in range(10)
        ]
        urls = [site.url for site in sites]
        assert [row.blog for row in detect(*urls)] == urls


def test_rows_come_while_a_later_host_hangs_and_leaving_ends_the_probes():
    with serve(default=blog_at("/")) as quick, serve(default=silence(), host="127.0.0.2") as slow:
        rows = detect_blogs([quick.url, slow.url], settings=LOCAL)
        assert next(rows).blog == quick.url
        rows.close()
        assert not [thread for thread in threading.enumerate() if thread.name == "flux detect"]


def test_it_works_inside_a_running_event_loop():
    async def notebook(url):
        return detect(url)

    with serve(default=blog_at("/")) as site:
        assert asyncio.run(notebook(site.url))[0].wordpress == "yes"


def test_a_private_address_is_refused_with_the_remedy(caplog):
    with serve() as site:
        [row] = detect_blogs(site.url)
    assert (row.wordpress, row.evidence) == ("unknown", ("failed:private_address",))
    assert site.requests == []
    assert "--allow-private" in caplog.text


def test_offline_the_urls_of_a_host_add_up_and_nothing_is_sent():
    with serve() as site:
        dated = [f"{site.url}2014/05/12/post-{n}/" for n in range(8)]
        [alone] = detect(dated[0], offline=True)
        repeated = detect(*[dated[0]] * 3, offline=True)
        about, first, *_ = detect(f"{site.url}about", *dated, offline=True)
    assert site.requests == []
    assert repeated == [alone] * 3
    assert alone.confidence < first.confidence == about.confidence
    assert (about.wordpress, about.evidence) == ("unknown", ("day-permalink",))


def test_stored_responses_give_one_row_a_url_and_one_spelling_a_blog(tmp_path):
    pages = {
        "https://a.example/x/": GENERATOR,
        "http://www.a.example/y/": GENERATOR,
        "https://a.example/empty": "",
        "https://a.example/shop/": "<html>A shop",
    }
    write_warc(tmp_path / "1.warc.gz", pages)
    write_warc(tmp_path / "2.warc.gz", {"https://a.example/x/": "<html>Back soon"})
    rows = detect(tmp_path / "1.warc.gz", tmp_path / "2.warc.gz")
    assert [row.url for row in rows] == list(pages)
    assert [row.blog for row in rows] == ["https://a.example/"] * 3 + [None]


@pytest.mark.parametrize("name", ["missing.txt", "missing.warc.gz", "."])
def test_a_source_that_cannot_be_read_is_a_wrong_call(tmp_path, name):
    done = flux("detect", name, "--offline", cwd=tmp_path, expect=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
