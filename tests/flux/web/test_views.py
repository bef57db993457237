"""What the pages show, held against the commands and the stored posts."""

import csv
import io
import json
import shlex
import tarfile
import time
import zipfile
from collections import Counter
from threading import Event

import httpx
import pytest
from lxml import etree
from typer.testing import CliRunner

from flux import Corpus
from flux.cli import application
from flux.export.formats import FORMATS
from flux.pipeline.curating import curation_log
from flux.search.questions import QUESTIONS
from flux.search.scope import QueryScope
from flux.web.page_request import PageLeft
from tests.flux.web.served import alert, sent, texts, visiting
from tests.support import ROOT

MATCHES = "//ol/li//a"
TITLES = "//ul[@class='posts']/li//a"


def run_its_command(page):
    done = CliRunner().invoke(
        application(), shlex.split(page.findtext(".//pre[@id='command']"))[1:]
    )
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize(
    "path",
    [
        "/count?by=word&ignore_case=on&lang=de,fr&no_quoted=on",
        "/count?q=%22d.*%22&cql=on&by=blog&since=2015&kind=comment&by_author=no&no_pingbacks=on",
        "/count?q=Die&match_case=on&by=tag&where=year!=2015&blog=uferwege.example.org",
        "/trend?q=der&also=the&by=month&until=2020",
        "/collocations?q=der&window=2&side=right&within=s&sort=together&min_frequency=2",
        "/keywords?lang=de&sort=log_ratio&min_frequency=3",
        "/new-words?since=2020&min_blogs=2&doubtful=on",
    ],
)
def test_a_table_is_that_of_the_command_that_the_page_shows(demo, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = csv.DictReader(io.StringIO(run_its_command(demo.page(path))), delimiter="\t")
    assert demo.table(path) == list(printed) != []


@pytest.mark.parametrize("kind", QUESTIONS.values(), ids=QUESTIONS)
def test_a_form_has_one_control_for_each_option_of_its_question(demo, kind):
    names = demo.page(f"/{kind.command}").xpath("//form[@role='search']//@name")
    keys = {each.form_key for each in kind.options().values() if not each.is_local}
    chips = {"row", "collocate", "rest"}  # which only the link of a table's row sets
    assert set(names) == keys - chips - {"limit"}  # the pages can be turned


def test_a_menu_lists_a_default_that_is_spelled_out_once(demo):
    page = demo.page("/collocations?q=der&side=both")
    assert texts(page, "//select[@name='side']/option") == ["both", "left", "right"]


def test_a_sample_has_the_lines_of_its_command(demo):
    page = demo.page(path := "/search?q=d*&sample=7&seed=3&sort=left&context=20")
    lines = run_its_command(page).splitlines()
    assert texts(page, "//article//h2")[0].startswith("A sample of 7 from ")
    assert texts(page, MATCHES) == [row["match"] for row in demo.table(path)]
    assert [line[20:].split()[0].strip(".,:!?") for line in lines] == texts(page, MATCHES)


@pytest.mark.parametrize(
    ("path", "links", "count"),
    [("/search?q=hay&sort=date", MATCHES, 120), ("/posts", TITLES, 123),
     ("/posts?until=2013", TITLES, 120),
     ("/count?q=%22%5Cd%2B%22&cql=on&by=word", "//td[1]/a", 120)],
)  # fmt: skip
def test_the_pages_of_a_list_hold_each_row_once(odd, path, links, count):
    found, following = [], [path]
    while following:
        page = odd.page(following[0])
        found += [href.partition("place=")[0] for href in page.xpath(f"//article{links}/@href")]
        following = page.xpath("//a[@rel='next']/@href")
    assert len(found) == len(set(found)) == count


def test_each_line_leads_to_its_own_hit(odd):
    links = odd.page("/search?q=needle").xpath(f"{MATCHES}/@href")
    places = set()
    for link in links:
        marks = (page := odd.page(link)).xpath("//mark")
        assert "".join(mark.text for mark in marks) == "needle"
        assert marks[0].get("id") == "hit"
        places.add(page.getroottree().getpath(marks[0]))
    assert len(places) == len(links) == 8


def test_a_reply_stands_below_its_comment(odd):
    thread = odd.page("/post/nested").xpath("//section")
    shown = [(each.get("id"), each.get("class")[-1]) for each in thread]
    assert shown == [("nested_c1", "1"), ("nested_c3", "2"), ("nested_c2", "1")]


@pytest.mark.parametrize("path", ["/count?by=word&blog=odd.example", "/count?q=needle&by=kind"])
def test_a_row_leads_to_as_many_lines_as_it_counts(odd, path):
    rows = odd.page(path).xpath("//article//tr[td/a]")
    for row in rows[:25]:
        assert len(odd.page(row[0][0].get("href")).xpath(MATCHES)) == int(row[1][0].text)
    assert len(rows) > 1


def test_each_figure_of_the_overview_leads_to_as_many_posts(demo):
    page = demo.page("/")
    figures = {a.get("href"): a.get("aria-label").split()[1] for a in page.xpath("(//svg)[1]/a")}
    for row in page.xpath("//tr[td/a[starts-with(@href, '/posts')]]"):
        figures[row[0].find("a").get("href")] = row[2].text
    for link, count in figures.items():
        assert len(demo.table(link)) == int(count), link
    assert len(figures) > 40


def test_blogs_are_sorted_and_say_why_they_are_not_complete(demo, demo_folder):
    sizes = sorted(Counter(post.blog for post in Corpus(demo_folder).posts()).values())
    page = demo.page("/blogs")
    assert list(map(int, texts(page, "//tr/td[2]"))) == sizes[::-1]
    assert all("read from an archive" in cell for cell in texts(page, "//tr/td[6]"))
    turned = demo.page(page.xpath("//th[@aria-sort]/a/@href")[0])
    assert list(map(int, texts(turned, "//tr/td[2]"))) == sizes
    assert [row["title"] for row in demo.table("/blogs?name=CRUMB")] == ["Slow Crumb"]


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/search?q=[word&cql=on", "query"),
        ("/search?q=a&since=spring", "no date"),
        ("/search?q=a&page=0", "whole number"),
        ("/search?q=a&sample=" + "9" * 5000, "whole number"),
        ("/search?q=a&sort=up", "“Order” cannot be 'up'"),
        ("/count?by=colour", "no column"),
        ("/count?by=pos", "Add parts of speech"),
        ("/collocations?q=a&window=0", "“Window” must be 1 or more"),
        ("/keywords?lang=tr", "no selected texts"),
        ("/posts?show=all", "no list"),
        ("/posts?show=dropped&tag=x", "Filters apply"),
        ("/blogs?page=x", "whole number"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_value_is_explained(demo, path, words):
    assert words in alert(demo.page(path, 400))


def test_what_the_command_would_warn_of_is_on_the_page(demo):
    shown = demo.page("/search", q=".*ung").text_content()
    assert "looks like a pattern" in shown and "Nothing matches" in shown
    assert "looks like a pattern" not in demo.page("/search", q="Wasser").text_content()


@pytest.mark.parametrize("path", ["/charts/posts.svg", "/trend?q=der&also=<b>&format=svg"])
def test_a_chart_is_a_file_of_its_own(demo, path):
    chart = etree.fromstring(demo.get(path).content)
    assert chart.tag == "{http://www.w3.org/2000/svg}svg"
    assert "2014" in "".join(chart.itertext()) and not chart.xpath("//@href")


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_offered_and_downloads(own, name):
    if name == "deposit":
        answer = own.post("/deposit", data={"lang": "de"})
    else:
        assert name in own.page("/export").xpath("//input[@name='format']/@value")
        answer = own.post("/export", data={"format": name, "lang": "de"})
    assert answer.headers["content-disposition"].startswith("attachment")
    content = answer.content
    if answer.headers["content-type"] == "application/zip":
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    assert (b"PAR1" if name == "parquet" else b"uferwege") in content


def test_a_subcorpus_filters_an_export_until_it_is_forgotten(own):
    own.submit("/subcorpora", name="french", lang="fr", kind="post")
    lines = own.post("/export", data={"subcorpus": "french"}).text.splitlines()
    assert [json.loads(line)["language"] for line in lines] == ["fr", "fr"]
    assert "no column" in alert(own.submit("/subcorpora", 400, name="typo", where="yaer=2014"))
    assert "nothing to export" in alert(own.submit("/export", 400, lang="tr"))
    assert (
        "Replace the subcorpus"
        in own.submit("/subcorpora", name="french", lang="de").text_content()
    )
    assert "lang: fr" in own.submit("/subcorpora/delete", name="french").text_content()
    assert texts(own.page("/subcorpora"), "//tr/td[2]") == ["2"]
    forgotten = own.submit("/subcorpora/delete", name="french", confirmed="yes")
    assert "No subcorpora yet" in forgotten.text_content()


def test_a_correction_sets_only_what_was_changed(own, own_folder):
    post = next(post for post in Corpus(own_folder).posts() if post.tags and post.comments)
    [form] = own.page(f"/post/{post.id}").xpath("//form[.//@name='new.date']")
    values = dict(form.form_values())
    assert "Nothing was changed" in own.submit("/decisions", **values).text_content()
    assert "no date" in alert(own.submit("/decisions", 400, **values | {"new.date": "May"}))
    own.submit("/decisions", **values | {"new.tags": ""})
    assert [(each.field, each.value) for each in curation_log(own_folder)] == [("tags", "")]

    page = own.page(own.page(f"/post/{post.id}").xpath("//section//a[.='curate']/@href")[0])
    values = sent(page, "//section//form[.//button='Exclude this comment']")
    assert len(page.xpath("//section//input[@name='why']")) == 1
    page = own.submit("/decisions", **values | {"why": "an advert", "action": "exclude"})
    assert curation_log(own_folder)[-1].why == "an advert" and "no erasure" in page.text_content()
    assert len(page.xpath("//section")) == len(post.comments) - 1
    page = own.submit(
        "/decisions", **sent(page, "//li//form[@action='/decisions'][.//@value='decision']")
    )
    assert len(page.xpath("//section")) == len(post.comments)


def test_a_corpus_of_format_1_is_shown(tmp_path):
    with tarfile.open(ROOT / "tests/corpora/format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    [described] = tmp_path.rglob("corpus.toml")
    with visiting(described.parent) as visitor:
        kept = len(list(Corpus(described.parent).posts()))
        assert texts(visitor.page("/"), "//dd/a")[1] == str(kept)
        visitor.page(visitor.page("/blogs").xpath("//td/a/@href")[0])
        visitor.page(visitor.page("/search?q=Wasser").xpath(f"{MATCHES}/@href")[0])
        assert "The corpus is ready" in visitor.page("/build").text_content()


@pytest.mark.parametrize(
    "path", ["/search?q=der", "/search?q=der&format=csv", "/trend?q=der", "/collocations?q=der"]
)
def test_leaving_a_page_stops_its_query(demo, monkeypatch, path):
    stopped = Event()

    def endless(scope, *_):
        with pytest.raises(PageLeft) as left:
            any(scope.progress("Searching", 0, 1) or time.sleep(0.01) for _ in range(6000))
        stopped.set()
        raise left.value

    monkeypatch.setattr(QueryScope, "hits", endless)
    with pytest.raises(httpx.ReadTimeout):
        demo.get(path, timeout=httpx.Timeout(60, read=0.1))
    assert stopped.wait(60)
