import csv
import json
import os
import subprocess
from collections import Counter

import pytest
from lxml import html

from extract.model import Drop
from flux.corpus import catalogue
from flux.corpus.census import Census
from flux.corpus.tei_files import write_shard
from flux.engine import Engine
from flux.report import report_files as write
from flux.report.report_files import write_report
from flux.store.posts import PostStore
from flux.store.shard import Shards
from flux.store.state import Blog
from flux.text.tokens import tokenise
from tests.flux.corpus.stored import published, put
from tests.flux.report.corpora import comment, corpus_of, post
from tests.servers import serve
from tests.support import flux, program

A, B, NESTED = "https://a.example/", "https://b.example/", "https://b.example/cem/"
BY_SA = "https://creativecommons.org/licenses/by-sa/4.0/"


def report_of(corpus, *arguments, **options):
    page = write_report(published(corpus), *arguments, **options)
    return json.loads(page.with_name("report.json").read_text(encoding="utf-8"))


def rows(table, *columns):
    return [tuple(row[name] for name in columns or row) for row in table]


def files_of(corpus):
    paths = [*(corpus.path / "report").iterdir(), corpus.path / "datasheet.md"]
    return {path.name: path.read_bytes() for path in paths}


def posts():
    replies = (comment(author="Ben"), comment(language="de"), comment(type="pingback"))
    to_b = (
        f"{B}2020/05/x/",
        "http://www.b.example",
        f"{NESTED}x/",
        A,
        "https://elsewhere.example/",
    )
    return [
        post(A, id="first", title="Hi", tags=("Food", "food"), comments=replies, comments_stated=5),
        post(A, tags=("Food",), categories=("News",), links=to_b, licence=BY_SA, date="2018"),
        post(A, tags=("Food",), date=None, rules={"date": "implausible: before blogging"}),
        post(A, drop=Drop.SHORT, tags=("Dropped",), links=(B,), marks={"shop": "prices"}),
        post(A, drop=Drop.NOT_A_POST),
        post(B, tags=("Travel",), language="de", declared_language="en", links=(NESTED,)),
        post(NESTED, tags=("travel",)),
        post("https://c.example/", drop=Drop.OPTED_OUT, title="Private", text="Private words"),
    ]


@pytest.fixture
def corpus(tmp_path):
    return corpus_of(tmp_path, posts(), contact="me@example.org", min_words=2)


def test_the_figures_are_those_of_the_posts(corpus):
    for shard in corpus.post_shards():
        write_shard(published(corpus), shard)
    report = report_of(corpus)
    expected = {
        "blogs_seen": 4, "blogs_kept": 3, "pages": 8, "posts": 5, "comments": 2, "pingbacks": 1,
        "post_tokens": 16, "comment_tokens": 6, "tokens": 22, "share_with_comments": 0.2,
        "bytes_extracted_from": 8000, "bytes_of_kept_markup": 5000, "bytes_of_text": 109,
        "gini": 0.2667, "tei_files": 5, "tei_invalid": 0, "links_between_blogs": 4,
    }  # fmt: skip
    assert {name: report["totals"][name] for name in expected} == expected
    assert rows(report["years"]) == [
        ("2018", 1, 0, 0, 3), ("2020", 3, 0, 2, 10), ("2021", 0, 2, 0, 6),
        ("implausible", 1, 0, 0, 3),
    ]  # fmt: skip
    assert rows(report["tags"]) == [("Food", 3, 1), ("travel", 2, 2)]
    assert rows(report["categories"]) == [("News", 1, 1)]
    assert rows(report["languages"]) == [("en", 4, 1, 17), ("de", 1, 1, 5)]
    assert rows(report["language_disagreements"]) == [("en", "de", 1)]
    assert rows(report["licences"]) == [("none stated", 4), ("by-sa 4.0", 1)]
    assert rows(report["marks"]) == [("shop", 0, 1)]
    assert rows(report["concentration"], "share_of_posts") == [(0.6,), (0.8,), (1,)]
    assert ("posts", "date", 4, 5, 0.8, 1) in rows(report["fields"])
    assert ("comments", "author", 1, 2, 0.5, 0) in rows(report["fields"])
    assert ("comments", 5, 2, 1, 0) in rows(report["completeness"])


def test_tokens_are_those_that_an_export_makes(tmp_path):
    text = "Dr. Who's cat, e.g. at www.a.org :-) costs 3,50 € usw. Grüße 你好 👨‍👩‍👧 XD etc\u00a0a"
    totals = report_of(corpus_of(tmp_path, [post(text=text)]))["totals"]
    assert totals["tokens"] == len(tokenise(text))


def test_links_go_to_the_nearest_blog_and_rank_it(corpus):
    report = report_of(corpus)
    assert rows(report["links"]) == [(A, B, 2), (A, NESTED, 1), (B, NESTED, 1)]
    ranked = sorted(report["blogs"][:3], key=lambda blog: -blog["pagerank"])
    assert rows(ranked, "url", "linked_from") == [(NESTED, 2), (B, 1), (A, 0)]


def test_the_funnel_accounts_for_every_url_blog_and_page(corpus, monkeypatch):
    census = Census(seeds=Counter(blog=5, not_wordpress=2), skipped=Counter(robots=3))
    blogs = [
        Blog(
            url="http://www.a.example/",
            state="done",
            posts_stated=6,
            comments_stated=3,
            posts_missing=2,
            comments_missing=1,
        ),
        Blog(url=B, state="done", posts_stated=1),
        Blog(url="https://d.example/", state="parked", reason="challenge"),
    ]
    monkeypatch.setattr(write, "census_of", lambda _: census)
    with Shards(corpus) as shards:
        for blog in blogs:
            shards.of(blog.url).state.save_blog(blog)
    report = report_of(corpus)
    assert rows(report["funnel"]) == [
        ("urls", "blog", 5), ("urls", "not_wordpress", 2),
        ("blogs", "kept", 3), ("blogs", "no_post_kept", 1), ("blogs", "parked: challenge", 1),
        ("skipped", "robots", 3),
        ("pages", "kept", 5), ("pages", "not_a_post", 1), ("pages", "opted_out", 1),
        ("pages", "short", 1),
    ]  # fmt: skip
    assert rows(report["completeness"]) == [("posts", 7, 2, 2, 1), ("comments", 3, 1, 1, 0)]


def test_the_csv_files_hold_the_same_tables(corpus):
    report = report_of(corpus)
    tables = {name: table for name, table in report.items() if isinstance(table, list)}
    assert len(tables) == 22
    for name, table in tables.items():
        with (corpus.path / f"report/{name}.csv").open(encoding="utf-8-sig", newline="") as stream:
            as_text = [{k: "" if v is None else str(v) for k, v in row.items()} for row in table]
            assert list(csv.DictReader(stream)) == as_text


def test_the_data_sheet_gives_settings_and_versions_but_no_contact(corpus):
    write_report(published(corpus))
    sheet = (corpus.path / "datasheet.md").read_text(encoding="utf-8")
    for fact in ("| Posts | 5 |", "| Published | 2018 to 2020 |", "min_words = 2", "| lxml | "):
        assert fact in sheet
    assert "me@example.org" not in sheet


def test_the_text_of_a_site_that_opted_out_is_not_shown(corpus):
    assert ("opted_out", None) in rows(report_of(corpus)["samples"], "outcome", "excerpt")
    assert not any(b"Private" in content for content in files_of(corpus).values())


def test_samples_depend_on_the_seed_and_not_on_shards_or_jobs(tmp_path):
    many = [
        post(f"https://{n % 7}.example/", drop=Drop.SHORT if n % 2 else None, tags=(f"t{n % 5}",))
        for n in range(100)
    ]
    one, several = corpus_of(tmp_path / "1", many, shards=1), corpus_of(tmp_path / "4", many)
    drawn = report_of(one)["samples"]
    with Engine(jobs=2) as engine:
        write_report(published(several), engine)
    assert files_of(one) == files_of(several)
    assert Counter(rows(drawn, "outcome")) == {("kept",): 10, ("short",): 10}
    assert report_of(one, seed=1)["samples"] != drawn


def test_the_figures_follow_changes(corpus):
    write_report(published(corpus))
    put(corpus, [post(B, id="new", tags=("New",))])
    with PostStore(corpus.posts_path(corpus.shard_of(A)), write=True) as store:
        store.set_verdicts([("first", "duplicate", None, "new")])
    with PostStore(corpus.posts_path(corpus.shard_of(NESTED)), write=True) as store:
        store.remove_blog(NESTED)

    report = report_of(corpus)
    assert rows(report["tags"]) == [("Food", 2, 1), ("New", 1, 1)]
    assert any(row["duplicate_of"] for row in report["samples"] if row["outcome"] == "duplicate")
    assert not any(b"travel" in path.read_bytes() for path in corpus.path.glob("cache/*"))


def test_a_blog_that_spans_several_parts_counts_as_one(tmp_path, monkeypatch):
    whole = corpus_of(tmp_path / "whole", same := posts())
    expected = report_of(whole)
    monkeypatch.setattr(catalogue, "_LARGEST", 1)
    cut = corpus_of(tmp_path / "cut", same)
    assert len(published(cut).parts()) == len(same)
    assert report_of(cut) == expected


def test_a_damaged_cache_is_made_anew(corpus):
    before = report_of(corpus)
    next(corpus.path.glob("cache/*")).write_bytes(b"damaged" * 1000)
    assert report_of(corpus) == before


def test_a_blog_with_more_tags_than_memory_holds_is_counted_right(tmp_path):
    tags = [f"t{n}" for n in range(6000)]
    corpus = corpus_of(tmp_path, [post(tags=(*tags[n::3], "all")) for n in range(3)] + [post()])
    put(corpus, [*corpus.posts(), post(tags=("all",), date="2030")])
    assert rows(report_of(corpus)["tags"])[0] == ("all", 4, 1)


def test_the_command_reports_on_an_empty_corpus_and_refuses_another_folder(tmp_path):
    assert "not a corpus" in flux("report", tmp_path, expect=2).stderr
    corpus = corpus_of(tmp_path, [])
    assert flux("report", tmp_path).stdout == f"{corpus.path / 'report/index.html'}\n"
    assert "no posts yet" in (tmp_path / "report/index.html").read_text(encoding="utf-8")


def test_text_from_blogs_stays_text_in_the_browser_and_in_spreadsheets(tmp_path):
    with serve() as site:
        text = f'"></style></svg><script>document.title="run"</script><img src="{site.url}x">'
        formula = "=1+1"
        hostile = post(
            text=text, title=text, tags=(text, formula), categories=(text,), blog_title=formula,
            url="javascript:document.title='run'", language=text, declared_language="en",
        )  # fmt: skip
        dropped = post(drop=Drop.SPAM, drop_detail=text, title=formula, url=f"{A}{text}")
        path = write_report(
            published(corpus_of(tmp_path / "corpus", [hostile, dropped], name=text))
        )
        shown = html.fromstring(in_chromium(path, tmp_path / "profile"))
        assert site.requests == []

    assert shown.findtext(".//title") == f"{text}: report"
    assert shown.findtext(".//blockquote") == text
    assert shown.xpath("//svg/rect")
    assert not shown.xpath("//script | //img | //@src | //@href[starts-with(., 'javascript')]")
    for name in ("tags", "blogs", "samples"):
        with path.with_name(f"{name}.csv").open(encoding="utf-8-sig", newline="") as stream:
            cells = {cell for row in csv.reader(stream) for cell in row}
        assert formula not in cells
        assert f"'{formula}" in cells


def in_chromium(page, profile):
    """The document as the browser has it after loading."""
    command = [
        program("chromium", "chromium"), "--headless", "--disable-gpu", "--disable-quic",
        "--no-first-run", "--disable-background-networking", "--disable-component-update",
        "--disable-sync", f"--user-data-dir={profile}", "--dump-dom", page.as_uri(),
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]  # fmt: skip
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    return done.stdout
