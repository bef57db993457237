import io

import pytest

from seeds.searx import make_queries, read_words
from tests.seeds.services import json_page, parameters, searx
from tests.servers import in_turn, page, redirect, serve

WORDS = ["Brot", "Garten", "Küche", "Regen", "Stadt"]


@pytest.fixture
def words(tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(WORDS), "utf-8")
    return ["--words", tmp_path / "words.txt"]


def two_pages(handler):
    asked = parameters(handler.path)
    name = "-".join(str(WORDS.index(word)) for word in asked["q"].split())
    json_page([{"url": f"http://q{name}.example/{min(int(asked['page']), 2)}"}])(handler)


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    with serve({"/good": two_pages}, default=page("Down", 500)) as site:
        engines = {name: site.url + name for name in ("good", "bad")}
        with searx(tmp_path_factory.mktemp("searx"), engines) as url:
            yield url


def test_queries_are_paged_until_nothing_is_new_and_repeat_with_their_seed(
    harvest, instance, words
):
    def run(seed):
        return harvest("searx", *words, "--queries", 2, "--seed", seed, "--lang", "de", at=instance)

    first = run(1)
    assert [url[-1] for url in first.urls] == ["1", "2", "1", "2"]
    assert first.urls == run(1).urls != run(2).urls
    assert first.said.count("missing from the engine bad") == 1


def test_failed_engines_are_not_no_results(harvest, instance, words):
    done = harvest("searx", *words, "--engines", "bad", at=f"{instance}/search", expect=1)
    assert "engines failed (bad: " in done.said


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        (page("Forbidden", 403), "add json to search.formats"),
        (page("Too Many Requests", 429), "limiter"),
        (redirect("/", 302), "limiter"),
        (json_page({"error": "Invalid value for language"}, 400), "Invalid value"),
    ],
)
def test_refusal_says_what_to_do(harvest, words, answer, remedy):
    with serve(default=answer) as site:
        assert remedy in harvest("searx", *words, at=site.url, expect=1).said
    assert len(site.requests) == 1


def results(*urls, failed=()):
    failures = [[engine, "Suspended: CAPTCHA"] for engine in failed]
    return json_page({"results": [{"url": url} for url in urls], "unresponsive_engines": failures})


def test_engine_that_fails_on_a_later_page_stops_the_harvest_there(harvest, words):
    call = ["searx", *words, "--queries", 1]
    with serve(default=in_turn(results("http://a.org/", None), results(failed=["one"]))) as site:
        assert harvest(*call, at=site.url, expect=1).urls == ["http://a.org/"]
        site.default, site.requests = in_turn(results("http://b.org/"), results()), []
        assert harvest(*call, at=site.url).urls == ["http://a.org/", "http://b.org/"]
    assert [parameters(path)["pageno"] for path in site.paths] == ["2", "3"]


def test_engine_that_was_down_all_along_does_not_hide_the_last_page(harvest, words):
    answers = in_turn(results("http://a.org/", failed=["one"]), results(failed=["one"]))
    with serve(default=answers) as site:
        done = harvest("searx", *words, "--queries", 1, at=site.url)
    assert done.urls == ["http://a.org/"]
    assert "one: Suspended" in done.said


def test_queries_are_distinct_and_no_more_than_there_can_be():
    queries = make_queries(WORDS, 3, 99, seed=0)
    assert len({frozenset(query.split()) for query in queries}) == len(queries) == 10
    assert make_queries(WORDS, 3, 4, seed=0) == queries[:4]
    assert make_queries(["guten Tag"], 3, 5, seed=0) == ['"guten Tag"']


@pytest.mark.parametrize(
    "content",
    [
        "Küche\r\n\r\n# food\r\nBrot\r\nBrot\r\n".encode("utf-16"),
        "!!Brot\n:Ku\u0308che\n<\n".encode(),
        "Brot, Küche".encode("cp1252"),
        "```\nDetails,\nword,count\nBrot,900\nKüche,80\n```".encode(),
        "1 Brot 900\n2 Küche 80\n".encode(),
        "Seed words\npos;word;count\nN;Brot;900\nN;Küche;80\n".encode(),
    ],
)
def test_words_as_people_save_them(content):
    assert read_words(io.BytesIO(content)) == ["Brot", "Küche"]


def test_file_without_words_is_a_wrong_call(harvest, tmp_path):
    (tmp_path / "none.txt").write_text("# none\n")
    with serve() as site:
        done = harvest("searx", "--words", tmp_path / "none.txt", at=site.url, expect=2)
    assert "holds no words" in done.said


def test_an_unknown_engine_is_named(harvest, instance, words):
    done = harvest("searx", *words, "--engines", "good,godo", at=instance, expect=2)
    assert "no engine 'godo'; it has good" in done.said


def test_the_fixed_part_is_in_every_query(harvest, words):
    with serve(default=json_page({"results": []})) as site:
        harvest("searx", *words, "--fixed", "site:wordpress.com", at=site.url)
    queries = [parameters(path)["q"].split() for path in site.paths]
    assert [query[3:] for query in queries] == [["site:wordpress.com"]] * 10
