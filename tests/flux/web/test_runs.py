"""Builds that begin in the browser. test_browser.py has the one of a real WordPress."""

import time

from flux import Corpus
from flux.demo import ARCHIVE
from flux.web.runs import is_at_work
from tests.flux.web.served import alert, texts, visiting
from tests.servers import serve


def ended(folder):
    deadline = time.monotonic() + 240
    while is_at_work(folder):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_new_folder_offers_a_build_and_stays_unmade_by_wrong_values(tmp_path):
    with visiting(folder := tmp_path / "new") as visitor:
        page = visitor.page("/search")
        assert texts(page, "//h1") == ["Make a corpus"]
        assert not page.xpath("//input[@name='allow_private']/@checked")
        assert "at least one blog" in alert(visitor.submit("/build", 400, action="add"))
        page = visitor.submit("/build", 400, action="add", blogs="a.example", lang="german!")
    assert "german!" in alert(page)
    assert texts(page, "//textarea[@name='blogs']") == ["a.example"]
    assert not folder.exists()


def test_an_uploaded_archive_is_built_without_the_server_and_nothing_private_is_asked(tmp_path):
    folder = tmp_path / "new"
    (other := tmp_path / "list.txt").write_text("http://127.0.0.1:1/listed/")
    with serve() as site:
        with visiting(folder) as visitor:
            files = {"files": ("../../my blogs.warc.gz", ARCHIVE.read_bytes())}
            visitor.submit(
                "/build",
                action="add",
                blogs=f"{site.url}\n{other}",
                lang="de",
                creators="Berg, Anna\r\n\r\nRoth, Ben",
                files=files,
            )
        ended(folder)
        assert site.requests == []
    with visiting(folder) as visitor:
        shown = visitor.page("/build").text_content()
    assert "The corpus is ready" in shown and "in a private network" in shown
    assert "pasted.txt, line 2" in shown and "listed" not in shown and ".serve" not in shown
    assert {post.language for post in Corpus(folder).posts()} == {"de"}
    assert Corpus(folder).settings.creators == ("Berg, Anna", "Roth, Ben")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list.txt", "new"]
    assert not list(folder.glob(".serve/uploads/*"))


def test_a_file_that_cannot_be_read_is_named_and_forgotten(tmp_path):
    with visiting(folder := tmp_path / "new") as visitor:
        visitor.submit("/build", action="add", files={"files": ("blogs.xlsx", b"PK\x03\x04 cut")})
        ended(folder)
        page = visitor.page("/build")
    assert alert(page).startswith("blogs.xlsx")
    assert "Go on" not in texts(page, "//button")
