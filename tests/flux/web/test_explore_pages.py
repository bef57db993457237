"""The pages of Explore, Label and Publish, held against the functions and the files."""

import io
import json
import zipfile
from urllib.parse import parse_qsl, urlsplit

import pytest

from flux import Selection, count_corpus, define_subcorpus, export_corpus, search_corpus
from flux.corpus.labels import read_labels
from flux.study.study_file import STUDY, read_study
from flux.web.pseudonym_review import save_word_lists
from tests.flux.web.served import alert, texts, visiting


def tab_to(page, name):
    [address] = page.xpath(f"//nav[contains(@class, 'pages')]/a[.='{name}']/@href")
    return address


def unpacked(answer):
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("/search?q=Wasser&cql=auto", [("q", "Wasser")]),
        ('/search?q="am Fluss"&cql=auto', [("q", "am Fluss")]),
        ('/search?q="&cql=auto', [("q", '"')]),
        ('/search?q=("a"|"b")&cql=auto', [("q", '("a"|"b")'), ("cql", "on")]),
        ('/trend?q="der"&also=am Fluss&cql=auto',
         [("q", '"der"'), ("also", '"am"%c "Fluss"%c'), ("cql", "on")]),
        ("/search?q=der&row=year=2014&row_of=der&cql=auto", [("q", "der"), ("row", "year=2014")]),
        ("/search?q=die&row=word=der&row_of=der&cql=auto", [("q", "die")]),
        ("/word?q=Wass*", [("q", "Wass*")]),
    ],
)  # fmt: skip
def test_the_search_box_leads_to_an_address_that_says_how_it_was_read(demo, typed, asked):
    answer = demo.get(typed)
    assert (answer.status_code, answer.url.params.multi_items()) == (200, asked)


def test_a_query_that_was_read_against_its_look_stays_so(demo):
    page = demo.page('/search?q="Wasser"')
    assert page.xpath("//select[@name='cql']/option[@selected]/@value") == ["off"]


def test_the_caret_stands_under_the_mistake_after_wide_signs_and_accents(demo):
    [shown] = demo.page('/search?q="水e\u0301" ]&cql=on', 400).xpath("//*[@role='alert']/pre")
    assert shown.text.splitlines()[1] == "   \u3000   ^"


def test_compared_words_outlast_every_tab_and_are_no_forms_of_a_word(demo):
    page = demo.page("/trend?q=Wasser&also=Fluss&lang=de")
    for name in ("Concordance", "Word", "Threads", "Keywords", "Subcorpora", "Trend"):
        page = demo.page(tab_to(page, name))
        assert "Fluss" not in texts(page, "//ul[@class='forms']//a")
    assert texts(page, "//th") == ["year", "Wasser", "Fluss"]


def test_the_date_of_new_words_is_no_filter_nor_the_reverse(demo):
    assert tab_to(demo.page("/new-words?since=2024&lang=de"), "Concordance") == "/search?lang=de"
    assert tab_to(demo.page("/search?since=2024"), "New words") == "/new-words"


def test_both_sides_of_keywords_are_described_and_sized(own, own_folder):
    define_subcorpus(own_folder, "posts", Selection(kind="post"))
    page = own.page("/keywords?kind=comment&lang=de&against=posts")
    sizes = {row["kind"]: row["tokens"] for row in count_corpus(
        own_folder, by="kind", selection=Selection(lang=["de"])
    )}  # fmt: skip
    here, there = texts(page, "//dl[@class='sides-compared']//dd")
    assert here.startswith(f"lang: de; kind: comment {sizes['comment']:,} tokens")
    assert there.startswith(f"lang: de; kind: post {sizes['post']:,} tokens")


def test_a_kept_view_is_renamed_answered_and_removed(own, own_folder):
    [form] = own.page("/trend?q=Wasser&also=Fluss").xpath("//form[@action='/study']")
    assert "Kept in the study" in own.submit("/study", **form.fields).text_content()
    assert "already" in own.submit("/study", **form.fields).text_content()
    own.submit("/study", question="/count?q=Wasser&also=Fluss&lang=de")
    first, second = (each.name for each in read_study(own_folder / STUDY))
    assert (first, second) == ("count-Wasser-Fluss", "count-Wasser-Fluss-2")
    assert "Another" in alert(own.submit("/study/rename", 400, name=second, new_name=first.upper()))
    own.submit("/study/rename", name=first, new_name="water")
    assert "Remove “" in own.submit("/study/remove", name=second).text_content()
    assert len(read_study(own_folder / STUDY)) == 2
    page = own.submit("/study/remove", name=second, confirmed="yes")
    assert sorted(unpacked(own.get("/study?format=zip"))) == ["water.svg", "water.tsv"]
    [address] = page.xpath("//li//a/@href")
    assert parse_qsl(urlsplit(address).query) == [("q", "Wasser"), ("also", "Fluss")]


def test_a_kept_row_of_a_writer_stays_out_of_a_pseudonymised_deposit(own):
    own.submit(
        "/study", question=own.page("/count?by=writer").xpath("//a[contains(., 'Anna')]/@href")[0]
    )
    assert "a writer's name" in alert(own.submit("/deposit", 400, pseudonymise="on"))
    assert own.post("/deposit", data={"pseudonymise": "on", "no_study": "on"}).status_code == 200


@pytest.mark.parametrize(
    "values",
    [{}, {"since": "2020", "split_comments": "on"}, {"where": "role=visitor"}, {"dropped": "on"},
     {"lang": "de", "no_pingbacks": "on"}],
)  # fmt: skip
def test_the_preview_has_the_size_of_the_download(demo, values):
    shown = texts(demo.page("/export", preview="on", **values), "//dl[@class='totals']//dd")
    records = list(map(json.loads, _records(demo.post("/export", data=values)).splitlines()))
    every = [each for record in records for each in (record, *record.get("comments", ()))]
    types = [each.get("type", "post") for each in every]
    sizes = len({each["blog"] for each in records}), types.count("post"), types.count("comment")
    assert shown[:3] == list(map(str, sizes))


def _records(answer):
    is_packed = answer.headers["content-type"] == "application/zip"
    return unpacked(answer)["corpus.jsonl"] if is_packed else answer.content


def test_a_deposit_has_what_its_preview_said_and_the_reviewed_words(own, own_folder):
    save_word_lists(own_folder, {"keep": [], "hide": ["Kehrwasser"]})
    values = {"lang": "de", "where": "author!=Ben", "pseudonymise": "on"}
    page = own.page("/deposit", preview="on", **values)
    files = unpacked(own.post("/deposit", data=values))
    [citation] = texts(page, "//*[@id='citation']")
    assert citation in files["corpus-deposit/bag-info.txt"].decode().replace("\n ", " ")
    assert texts(page, "//dl[@class='terms']/dd")[0][:60] in files["messages.txt"].decode()
    tokens = texts(page, "//dl[@class='totals']//dd")[3].replace(",", "")
    assert f"{tokens} tokens" in json.loads(files["corpus-deposit/data/datacite.json"])["sizes"]
    for secret in (own_folder.name + "/pseudonym", "Kehrwasser"):
        assert not [name for name, content in files.items() if secret.encode() in content]


def test_a_form_of_labels_saves_only_what_was_changed_in_it(own, own_folder):
    def form():
        page = own.page("/label?q=Wasser&scheme=sense&labels=a,b")
        sent = page.xpath("//form[@id='labelling']//input[@type='hidden' or @checked]")
        return {each.name: each.get("value") for each in sent}

    older, newer = form(), form()
    first, second, *_ = (key for key in older if key.startswith("label."))
    own.submit("/label", **newer | {first: "a"})
    assert "added: 1." in own.submit("/label", **older | {second: "b"}).text_content()
    assert sorted(label.value for label in read_labels(own_folder).values()) == ["a", "b"]
    assert "for good: 2" in own.submit("/labels/delete", scheme="sense").text_content()
    assert (
        "No labels yet"
        in own.submit("/labels/delete", scheme="sense", confirmed="yes").text_content()
    )


def test_a_downloaded_sheet_comes_back_with_its_labels(own, own_folder):
    header, first, *_ = own.get(
        "/label?q=Wasser&scheme=sense&coder=ben&format=csv"
    ).text.splitlines()
    faulty = {"sheet": ("mine.csv", f"{header}\n{first}\n")}
    message = alert(own.submit("/labels/import", 400, faulty, scheme="sense", coder="ben"))
    assert message.startswith("mine.csv has no label")
    filled = {"sheet": ("mine.csv", f"{header}\nriver{first}\n")}
    own.submit("/labels/import", files=filled, scheme="sense", coder="ben")
    hit = next(search_corpus(own_folder, "Wasser", label=["sense:ben"]))
    assert hit.labels == {"sense:ben": "river"}


def test_a_served_deposit_shows_its_study_and_offers_no_change(own, own_folder, tmp_path):
    own.submit("/study", question="/collocations?q=Wasser")
    export_corpus(own_folder, "deposit", tmp_path / "bag", study=own_folder / STUDY)
    with visiting(tmp_path / "bag") as visitor:
        page = visitor.page(visitor.page("/study").xpath("//li//a/@href")[0])
        assert page.xpath("//td/a") and not page.xpath("//form[@method='post']")
        assert list(unpacked(visitor.get("/study?format=zip"))) == ["collocations-Wasser.tsv"]
        assert visitor.page("/export?preview=on").xpath("//*[@id='citation']")
        assert "read-only" in alert(visitor.submit("/study", 409, question="/count"))
