"""Builds that begin in the browser. test_browser.py has the one of a real WordPress."""

import io
import zipfile

import openpyxl

from flux import Corpus, Settings, build_corpus, export_corpus
from flux.demo import ARCHIVE
from flux.store.folder import CorpusFolder
from tests.flux.web.served import alert, sent, texts, visiting
from tests.made_up import hosts
from tests.made_up.fake_wordpress import Blog
from tests.made_up.living_blog import serve_living
from tests.servers import page, serve

LOCAL = {"allow_private": True, "delay": 0}
HEADING = "//*[@id='outcome']/h2"


def outcome(shown):
    return shown.xpath(f"{HEADING}/text()")[0].strip()


def own_sources(shown, **values):
    return sent(shown, "//form[.//@name='blogs']") | values


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def test_a_new_folder_offers_a_build_and_stays_unmade_by_wrong_values(tmp_path):
    with visiting(folder := tmp_path / "new") as visitor:
        shown = visitor.page("/search")
        assert texts(shown, "//h1") == ["Make a corpus"]
        assert not shown.xpath("//input[@name='allow_private']/@checked")
        assert "at least one blog" in alert(visitor.submit("/build", 400, action="add"))
        assert "line 1" in alert(visitor.submit("/build", 400, action="add", blogs="annas-blog"))
        assert "Choose the language" in alert(visitor.submit("/build", 400, action="find"))
        shown = visitor.submit("/build", 400, action="add", blogs="a.example", lang="german!")
        outside = [("folder", ("a/../../b.html", b"<html>"))]
        assert "not lie within" in alert(visitor.submit("/build", 400, outside, action="add"))
    assert "german!" in alert(shown)
    assert texts(shown, "//textarea[@name='blogs']") == ["a.example"]
    assert not [path for path in folder.rglob("*") if path.is_file()]


def test_nothing_that_was_sent_is_lost_and_nothing_private_is_asked(tmp_path):
    (other := tmp_path / "list.txt").write_text("http://127.0.0.1:1/listed/")
    with zipfile.ZipFile(wacz := io.BytesIO(), "w") as package:
        package.writestr("archive/data.warc.gz", ARCHIVE.read_bytes())
    saved = Blog("http://saved.example/", 0, 2, 0, False)
    paths = ["/", saved.post(1)["link"].removeprefix(saved.url[:-1])]
    with serve() as site, visiting(folder := tmp_path / "new") as visitor:
        files = [
            ("files", ("../../my blogs.wacz", wacz.getvalue())),
            ("files", ("cut.xlsx", b"PK\x03\x04 cut")),
            ("files", ("blogs.xlsx", workbook(["Name", "URL"], ["Ben", f"{site.url}ben/"]))),
            *(("folder", (f"saved.example{p}index.html", saved.answer(p).body)) for p in paths),
        ]
        typed = {
            "blogs": f"http//annas-blog\n{site.url}\n{other}",
            "creators": "Berg, Anna\r\n\r\nRoth, Ben",
        }
        values = own_sources(visitor.page("/build"), **typed, min_words="many")
        shown = visitor.submit("/build", 400, files, **values)
        assert "Least words" in alert(shown)
        shown = visitor.run("/build", **own_sources(shown, min_words="5"))
        assert alert(shown).startswith("cut.xlsx")
        shown = visitor.run("/build/take-out", **sent(shown, "//form[button='Go on without it']"))
        assert outcome(shown) == "Done, but not everything came in"
        assert site.requests == []
    assert sum("in a private network" in row for row in texts(shown, "//tr")) == 2
    rejected = texts(shown, "//*[@id='rejected']/li")
    assert "line 1" in rejected[0] and "annas-blog" in rejected[0] and "line 3" in rejected[1]
    assert "listed" not in shown.text_content() and ".serve" not in shown.text_content()
    corpus = Corpus(folder)
    assert {saved.url, "http://uferwege.example.org/"} <= {post.blog for post in corpus.posts()}
    settings = corpus.settings
    assert (settings.name, settings.min_words) == ("new", 5)
    assert settings.creators == ("Berg, Anna", "Roth, Ben")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list.txt", "new"]
    assert not list(folder.glob(".serve/uploads/*"))


def test_a_manifest_brings_its_settings_and_an_older_tab_undoes_none(tmp_path):
    with serve_living(4, api=True) as blog, visiting(folder := tmp_path / "new") as visitor:
        build_corpus(blog.url, tmp_path / "old", Settings(**LOCAL, name="Old", sample=3))
        export_corpus(tmp_path / "old", "manifest", manifest := tmp_path / "manifest.jsonl")
        older_tab = visitor.page("/build")
        values = own_sources(older_tab, allow_private="on", delay="0", blogs="http//annas-blog")
        values["blogs"] += f"\n{blog.url}"
        shown = visitor.run("/build", {"files": (manifest.name, manifest.read_bytes())}, **values)
        assert "keeps 3 posts" in shown.text_content()
        shown = visitor.run("/build", **own_sources(older_tab, min_words="100000", drop_gone="off"))
    assert outcome(shown) == "The corpus has no posts" and "3 fewer" in shown.text_content()
    assert "annas-blog" in texts(shown, "//*[@id='rejected']")[0]
    settings = Corpus(folder).settings
    assert (settings.name, settings.sample, settings.delay) == ("Old", 3, 0)
    assert settings.allow_private and not settings.drop_gone


def test_blogs_of_a_language_are_found_and_built(tmp_path, monkeypatch):
    """The server stands in for Common Crawl, and is the proxy of every other request."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    names = [f"b{number}.{hosts.DOMAIN}" for number in range(6)]

    def site(host):
        return hosts.site_of("de" if host in names[:3] else "en", host)

    with hosts.web(hosts.graph_files(names), site, monkeypatch) as server:
        folder = Corpus.create(tmp_path / "new", Settings(**LOCAL, endpoint=server.url)).path
        CorpusFolder(folder).mark_unfinished()
        with visiting(folder) as visitor:
            asked = {"language": "de", "size": "2", "domain": hosts.DOMAIN}
            shown = visitor.run("/build", action="find", **asked)
            blogs = [row["url"] for row in visitor.table("/blogs")]
    assert "Blogs found: 2 of the 2" in shown.text_content()
    assert len(blogs) == 2 and set(blogs) < {f"http://{host}/" for host in names[:3]}
    assert "had the same chance" in (folder / "datasheet.md").read_text("utf-8")


def test_a_missing_post_has_its_cause_and_a_failed_update_is_not_ready(tmp_path):
    def respond(handler):
        answer = blog.answer(handler.path)
        page(answer.body, answer.status, {"Content-Type": answer.content_type})(handler)

    with serve(default=respond) as site, visiting(folder := tmp_path / "new") as visitor:
        blog = Blog(site.url, 0, 12, 0, False)
        paths = [blog.post(n)["link"].removeprefix(site.url[:-1]) for n in (2, 4, 6, 8)]
        rules = f"User-agent: *\nDisallow: {paths[3]}\nSitemap: {site.url}wp-sitemap.xml\n"
        site.routes |= {
            paths[0]: page("No", 403),
            paths[1]: page("Sorry", 500),
            paths[2]: page("<html><body><h1>Error establishing a database connection</h1></html>"),
            "/robots.txt": page(rules, headers={"Content-Type": "text/plain"}),
        }
        build_corpus(site.url, folder, Settings(**LOCAL))
        assert outcome(visitor.page("/build")) == "Done, but not everything came in"
        for path in ("/build", "/blogs", f"/posts?of={site.url}"):
            told = " ".join(texts(visitor.page(path), "//*[@class='trouble']"))
            for cause in ("refuses flux (status 403)", "500", "an error page", "robots.txt", "Try"):
                assert cause in told, path
        site.routes["/"] = page("No", 403)
        shown = visitor.run("/build", action="update")
    assert outcome(shown) == "No blog could be read" and "no more than" in shown.text_content()
