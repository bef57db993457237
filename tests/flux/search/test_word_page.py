"""The page of one word."""

import pytest
from lxml import html

import flux
from extract.model import Provenance
from flux.errors import UsageError
from flux.report.render import report_environment
from flux.search.concordance import all_hits
from flux.search.questions import Question, WordQuestion, question_from_address
from flux.study.word_page import page_values
from flux.study.word_profile import word_profile
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.export.corpora import comment, corpus_of, post

MARKUP = "<script>x</script>"
WAYBACK = Provenance(
    file="warc/2.warc.gz", offset=7, time="2019-02-03T04:05:06Z", route="html", source="wayback"
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    remark = comment(1, "Eine lange Email kam.", date="2016-02-02", author=MARKUP)
    posts = [
        post(1, "Die E-Mail war da.", date="2011-01-01", modified="2020-01-01"),
        post(2, "Nichts Neues.", date="2012", comments=(remark,), provenance=WAYBACK),
        post(3, f"Zwei lange E-Mails {MARKUP}", date="2017-03-03", url="javascript:x()"),
        post(4, "Mail, Email und Irgendwann.", date=None, blog="https://other.example/"),
        post(5, "I don't know, social distancing.", language="en", title=MARKUP),
    ]
    return corpus_of(tmp_path_factory.mktemp("word"), posts)


def text_in(page, name):
    (element,) = page.xpath(f"//*[@class='{name}']")
    return " ".join(element.text_content().split())


@pytest.mark.parametrize(
    ("word", "options", "forms"),
    [
        ("email", {}, {"Email": 2, "E-Mail": 1, "E-Mails": 1}),
        ("E-Mail", {"inflected": False}, {"Email": 2, "E-Mail": 1}),
        ("Mail", {"also": "irgendwann"}, {"Mail": 1, "Irgendwann": 1}),
        ("don’t", {}, {"do n't": 1}),
        ("Social  distancing", {}, {"social distancing": 1}),
    ],
)
def test_a_word_has_its_spellings_and_forms(corpus, word, options, forms):
    profile = word_profile(corpus, WordQuestion(word, **options))
    assert {row["word"]: row["hits"] for row in profile.forms} == forms
    assert profile.totals["hits"] == sum(forms.values())


def test_the_first_use_is_that_of_the_list_with_its_source(corpus, run, tmp_path):
    run("word", corpus.path, "email", "-o", tmp_path / "email.html")
    page = html.parse(tmp_path / "email.html")
    (row,) = (row for row in flux.find_new_words(corpus, 2015) if "email" in row["word"].lower())
    first = text_in(page, "attested")
    assert f"First certain use {row['first_date']} " in first and row["url"] in first
    assert "Eine lange Email kam." in first and "2019-02-03" in first and "2.warc.gz" in first
    assert f"https://web.archive.org/web/20190203040506/{row['url']}" in page.xpath("//@href")
    possible = text_in(page, "attested possible")
    assert f"earlier {row['first_possible']} " in possible and "changed on 2020-01-01" in possible
    assert page.xpath("//ol[@class='timeline']/li/time/text()") == ["2017-03-03"]


def test_a_page_names_its_filters_and_the_change_of_its_first_use(corpus):
    page = html.fromstring(flux.word_page(corpus, "email", selection=flux.Selection(until=2011)))
    assert text_in(page, "note filtered") == "Only the texts with until: 2011"
    assert "certain use 2020-01-01" in text_in(page, "attested")
    assert "last changed 2020-01-01" in text_in(page, "cite")


def test_text_from_blogs_stays_text_and_nothing_is_loaded(corpus):
    page = html.fromstring(flux.word_page(corpus, "email"))
    assert MARKUP in page.text_content() and not page.xpath("//script | //@src")
    assert all(each.startswith(("https://", "data:,")) for each in page.xpath("//@href"))


def test_each_linked_figure_opens_its_lines(corpus):
    values = page_values(word_profile(corpus, WordQuestion("email")), link=Question.address)
    parts = report_environment().get_template("word_parts.html").module
    page = html.fromstring(str(parts.entry(values)))
    links = page.xpath("//li/a | //td/a")
    assert {"Email", "other.example", "lange"} <= {link.text_content() for link in links}
    for link in links:
        (stated,) = link.xpath("../small/text() | (../../td[not(*)])[1]/text()")
        assert len(list(all_hits(corpus, question_from_address(link.get("href"))))) == int(stated)


def test_a_word_without_a_date_or_a_use_is_said_to_be_so(corpus):
    page = html.fromstring(flux.word_page(corpus, "irgendwann"))
    assert "No use has a certain date" in text_in(page, "attested possible")
    for word, message in (("Zebra", "No selected text has"), (" ", "empty"), ('"[', "No selected")):
        with pytest.raises(UsageError, match=message):
            flux.word_page(corpus, word)
