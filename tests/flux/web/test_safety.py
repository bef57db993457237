"""Who gets an answer, and what a request can reach."""

import errno
import http.client
import re
import signal
import socket
import subprocess

import httpx
import psutil
import pytest

from flux import Corpus
from flux.errors import FluxError
from flux.pipeline.curating import curation_log
from flux.store.folder import LOCK
from flux.store.lock import exclusive
from flux.web.gatekeeper import UPLOAD_LIMIT
from flux.web.server import serving
from tests.flux.web.served import HOSTILE, Visitor, alert, parsed, texts, visiting
from tests.support import FLUX, flux


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def a_post(folder):
    return next(Corpus(folder).posts()).id


def shows_all_posts(overview, folder):
    return texts(overview, "//dd/a")[1] == str(len(list(Corpus(folder).posts())))


def test_the_command_prints_its_address_and_listens_on_loopback_only(demo_folder):
    command = [FLUX, "serve", demo_folder, "--port", "0", "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            visitor = Visitor(server.stdout.readline().strip())
            assert shows_all_posts(visitor.page("/"), demo_folder)
            sockets = [each for each in server.net_connections() if each.status == "LISTEN"]
            assert [each.laddr.ip for each in sockets] == ["127.0.0.1"]
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 130
        finally:
            if server.is_running():
                server.kill()


def test_a_port_in_use_is_named(demo_folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = flux("serve", demo_folder, "--port", port, "--no-browser", expect=1)
    assert f"Port {port} is in use" in done.stderr
    assert not done.stdout


@pytest.mark.parametrize("path", ["/", "/?token=wrong", "/?token=ü", "/static/pages.js", "/nope"])
def test_nothing_is_given_without_the_token(demo, path):
    answer = httpx.get(demo.origin + path, trust_env=False)
    assert answer.status_code == 403
    assert "demo" not in answer.text and "set-cookie" not in answer.headers


def test_another_host_is_refused_even_with_the_token(demo):
    host = f"other.example:{demo.base_url.port}"
    assert demo.get(demo.address, headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(demo, demo_folder, headers):
    decision = {"action": "exclude", "target": a_post(demo_folder)}
    assert demo.post("/decisions", data=decision, headers=headers).status_code == 403
    assert demo.get("/", headers=headers).status_code == 403
    assert curation_log(demo_folder) == []


def test_every_link_answers_and_no_get_changes_the_corpus(own, own_folder):
    own.page("/count?by=lemma")  # lemmas are indexed when they are first asked for
    before = contents(own_folder)
    waiting = ["/", "/trend?q=der", "/new-words?since=2020"]
    waiting += ["/build?action=update", "/export?pseudonymise=on", "/audit?sample=3"]
    own.page("/decisions", action="exclude", target=a_post(own_folder))
    own.page("/subcorpora", name="x", lang="de")
    seen = set()
    while waiting:
        url = httpx.URL(waiting.pop(0))
        place = re.sub(r"(?<=^/post/)\w+|(?<=^/report/)\w+", "", url.path)
        kind = (place, frozenset(url.params), url.params.get("format"))
        if kind in seen or len(url.params) > 1 + ("format" in url.params):
            continue
        seen.add(kind)
        answer = own.get(url)
        assert answer.status_code == 200, url
        if answer.headers["content-type"].startswith("text/html") and "/report/" not in url.path:
            waiting += parsed(answer, 200).xpath("//@href[starts-with(., '/')] | //@src")
    assert len(seen) > 40
    assert contents(own_folder) == before


@pytest.mark.parametrize(
    "path",
    ["/", "/blogs", "/posts?show=doubtful", "/posts?show=dropped", "/post/hostile?beside=tei",
     "/post/nested", "/post/cast", "/search?q=script", "/count?by=author", "/count?by=tag"],
)  # fmt: skip
def test_text_from_blogs_stays_text(odd, path):
    page = odd.page(path)
    assert "<script>" in "".join(texts(page, "//main")).replace("&lt;", "<").replace("&gt;", ">")
    assert page.xpath("//script/@src") == ["/static/pages.js", "/static/questions.js"]
    assert len(page.xpath("//script")) == 2
    assert not page.xpath("//img | //@onerror")


def test_a_spreadsheet_runs_no_text_from_blogs(odd):
    assert f"'{HOSTILE}" in [row["author"] for row in odd.table("/count?by=author")]
    assert odd.table("/posts?show=dropped")[0]["title"] == f"'{HOSTILE}"


def test_no_request_reaches_a_file_outside_the_corpus(own, own_folder):
    (secret := own_folder.parent / "secret.csv").write_text("hidden")
    (secret.with_suffix(".toml")).write_text('lang = "de"')
    (own_folder / "report/link.csv").symlink_to(secret)
    for path in ("/report/..%2F..%2Fsecret.csv", "/report/link.csv", "/static/..%2Fserver.py"):
        assert own.get(path).status_code == 404
    assert "no subcorpus" in alert(own.page("/search?q=a&subcorpus=../../secret", 400))
    assert "cannot name" in alert(own.submit("/subcorpora", 400, name="../../x", lang="de"))
    assert "no subcorpus" in alert(own.submit("/subcorpora/delete", 400, name="../../secret"))
    assert "“Format” cannot be" in alert(own.submit("/export", 400, format="../x"))


def test_no_page_reads_a_list_of_words_that_its_address_names(demo, tmp_path):
    (tmp_path / "known.txt").write_text("Kehrwasser\n")
    answer = demo.get("/new-words", params={"since": 2018, "known": str(tmp_path / "known.txt")})
    assert "a page does not read" in answer.text and "Gießdienst" not in answer.text


def test_a_record_cannot_name_a_source_outside_the_corpus(odd, tmp_path_factory):
    for corpus in tmp_path_factory.getbasetemp().glob("web*/odd"):
        (corpus.parent / "outside.warc.gz").write_bytes(b"hidden")
    assert "is not in the corpus" in odd.page("/post/nested/source", 404).text_content()


@pytest.mark.parametrize("back", ["//other.example/", "https://other.example/", "/\\other.example"])
def test_a_form_leads_back_only_to_flux(demo, back):
    answer = demo.post("/build/stop", data={"back": back}, follow_redirects=False)
    assert answer.headers["location"] == "/build"


def test_an_upload_over_the_stated_limit_is_refused_unread(demo):
    connection = http.client.HTTPConnection("127.0.0.1", demo.base_url.port)
    address = demo.address.replace(f"{demo.origin}/", "/build")
    connection.request("POST", address, headers={"Content-Length": UPLOAD_LIMIT + 1})
    answer = connection.getresponse()
    assert answer.status == 413 and b"2 GB" in answer.read()
    assert "Up to 2 GB" in demo.get("/build").text
    assert demo.post("/build", content=iter([b"a=b"])).status_code == 411


def test_during_a_run_pages_answer_and_decisions_wait(own, own_folder):
    with exclusive(own_folder / LOCK, "the corpus"):
        assert "is at work" in own.page("/search?q=Wasser").text_content()
        refused = own.submit("/decisions", 409, action="exclude", target=a_post(own_folder))
        assert "nothing was changed" in alert(refused)
        assert "nothing was changed" in alert(own.submit("/build", 409, action="update"))
        assert "A sample of 3 posts" in own.submit("/audit", sample=3).text_content()
    assert "is at work" not in own.page("/").text_content()
    assert curation_log(own_folder) == []


def test_damage_is_named_with_its_remedy(own, own_folder):
    for catalogue in own_folder.glob("published/*.catalogue"):
        catalogue.write_bytes(b"garbled")
    assert "A repair can" in alert(own.page("/search?q=Wasser", 500))
    (own_folder / "corpus.toml").write_text("[")
    assert own.page("/", 500).xpath("//*[@role='alert']/a/@href") == ["/check"]
    with pytest.raises(FluxError, match="--repair"), serving(own_folder, 0):
        pass


def test_a_lost_report_can_be_written_again(own, own_folder):
    (own_folder / "report/report.json").write_text("{")
    assert "The report is missing" in own.page("/blogs").text_content()
    assert shows_all_posts(own.submit("/report"), own_folder)


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(FluxError, match="is not a corpus"), serving(tmp_path, 0):
        pass


def test_a_read_only_corpus_can_be_read_but_not_changed(own_folder, monkeypatch):
    """Root may write anywhere, so the system's answer is put in."""
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with visiting(own_folder) as visitor:
        assert "read-only" in visitor.page("/search?q=Wasser").text_content()
        assert visitor.post("/export", data={"format": "csv"}).status_code == 200
        refused = visitor.submit("/decisions", 409, action="exclude", target=a_post(own_folder))
    assert "read-only" in alert(refused)


def test_a_full_disk_is_named(own, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    assert "disk is full" in alert(own.submit("/subcorpora", 500, name="german", lang="de"))
