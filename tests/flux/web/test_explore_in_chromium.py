"""Exploring, labelling and publishing in Chromium, on three real blogs."""

import io
import zipfile
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from flux import Selection, build_corpus, cite_corpus, define_subcorpus, label_hits, search_corpus
from flux.corpus.labels import read_labels
from tests.flux.web.served import visiting
from tests.flux.web.test_browser import assert_usable, press
from tests.support import shared

BLOGS = (
    "aurelienmaury-www-rtnp-org",
    "andreyfedoseev-cornelius-net-ru",
    "dannytranlx-binbinloin-com",
)
# For each link of the answer: what it says, the cells of its row, and the lines that it opens.
FOLLOWED = """async selector => {
    const pages = {}, found = [];
    const texts = (root, path) => [...root.querySelectorAll(path)].map(e => e.textContent.trim());
    for (const link of document.querySelectorAll(selector)) {
        const address = link.getAttribute('href'), cell = link.closest('td');
        pages[address] ??= new DOMParser()
            .parseFromString(await (await fetch(address)).text(), 'text/html');
        const lines = pages[address];
        found.push({
            address,
            says: link.textContent.trim(),
            beside: link.nextElementSibling?.textContent,
            row: cell ? texts(cell.parentNode, 'td') : [],
            measure: cell?.closest('table').querySelectorAll('th')[cell.cellIndex].dataset.measure,
            total: parseInt(lines.querySelector('.answer h2').textContent.replaceAll(',', '')),
            matches: texts(lines, '.line a'),
            sources: texts(lines, '.lines small'),
            flags: texts(lines, '.lines .flags'),
        });
    }
    return found;
}"""


@pytest.fixture(scope="module")
def real_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "blogs"
    build_corpus([shared(f"blogs/{name}.warc.gz") for name in BLOGS], folder)
    define_subcorpus(folder, "posts", Selection(kind="post"))
    return folder


@pytest.fixture(scope="module")
def real(real_folder):
    with visiting(real_folder) as visitor:
        yield visitor


def number(text):
    return int(text.replace(",", ""))


def has_the_word(link):
    return {match.casefold() for match in link["matches"]} == {link["row"][0].casefold()}


def has_the_year(link):
    year = link["row"][0].replace("(none)", "unda")
    return {source[:4] for source in link["sources"]} == {year}


def has_the_blog(link):
    return {source.split()[1] for source in link["sources"]} == {link["row"][0]}


def has_the_kind(link):
    return {"comment" in flags for flags in link["flags"]} == {link["row"][0] == "comment"}


def has_the_role(link):
    roles = {flags.partition("’")[0] for flags in link["flags"] if "’s comment" in flags}
    is_of_newcomers = link["row"][0] in ("true", "false")
    return roles <= {"visitor" if is_of_newcomers else link["row"][0]}


def begins_with_the_first_use(link):
    day = link["row"][2]
    return link["sources"][0].startswith(day) or f"edited {day[:4]}" in link["flags"][0]


TABLES = {
    "/count?q=blog*&by=word&ignore_case=on": has_the_word,
    "/count?q=10&by=blog": has_the_blog,
    "/count?by=kind&lang=ru": has_the_kind,
    "/count?by=writer&kind=comment&blog=rtnp.org": lambda link: all(link["flags"]),
    "/count?q=merci&by=year&by=kind": has_the_year,
    "/trend?q=linux&also=python": has_the_year,
    "/threads?q=merci": has_the_role,
    "/collocations?q=merci&window=2": has_the_word,
    "/keywords?kind=comment&lang=fr&min_writers=26": has_the_word,
    "/keywords?kind=comment&lang=ru&against=posts&min_texts=6": has_the_word,
    "/new-words?since=2010&min_writers=6": begins_with_the_first_use,
}


@pytest.mark.parametrize("path", TABLES)
def test_every_link_of_a_table_opens_the_lines_of_its_row(tab, real, path):
    tab.goto(real.address)
    tab.goto(real.origin + path)
    links = tab.evaluate(FOLLOWED, ".rows td a:not(.entry)")
    counts = [link for link in links if link["measure"]]
    for link in counts:
        assert link["total"] == number(link["says"]), link["address"]
        assert len(link["matches"]) == min(link["total"], 50)
        assert TABLES[path](link), link
    assert len(counts) > 1
    assert {link["address"] for link in links} == {link["address"] for link in counts}
    points = tab.locator("figure a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    dated = {link["address"] for link in counts if link["row"][0] != "(none)"}
    assert not points or set(points) == dated


def test_every_figure_of_a_words_page_opens_its_lines(tab, real):
    tab.goto(real.address)
    tab.goto(f"{real.origin}/word?q=merci")
    links = tab.evaluate(FOLLOWED, ".word a[href^='/search']")
    for link in links:
        figures = [link["says"].partition(": ")[2].partition(" ")[0], link["beside"], link["says"]]
        stated = next(each for each in (*link["row"], *figures) if (each or "").isdecimal())
        assert link["total"] == int(stated), link
    assert len(links) > 8


def test_one_box_takes_words_and_patterns(tab, real):
    tab.goto(real.address)
    tab.goto(f"{real.origin}/collocations?q=merci&window=2")
    press(tab, "j", "o")
    expect(tab.locator(".answer h2")).to_contain_text("near “merci”")
    for typed, address in (('[word="Linux"]', "&cql=on"), ("python", "")):
        tab.get_by_label("Query").fill(typed)
        press(tab, "Enter")
        assert tab.url == f"{real.origin}/search?q={quote(typed)}{address}"


def test_from_labels_by_keyboard_to_a_deposit(tab, real, real_folder):
    hits = [hit.hit for hit in search_corpus(real_folder, "linux")]
    label_hits(real_folder, "sense", {hits[0]: "kernel", hits[1]: "kernel"}, coder="ben")
    tab.goto(real.address)
    tab.goto(f"{real.origin}/search?q=linux")
    tab.get_by_role("link", name="Label these lines").click()
    for name, value in {"Scheme": "sense", "Labels": "kernel, system", "Coder": "Anna"}.items():
        tab.get_by_label(name, exact=True).fill(value)
    press(tab, "Enter")
    tab.keyboard.type("1221J0")  # the fourth label is taken back
    expect(tab.locator(".agreement td")).to_have_text(["anna, ben", "2", "50%", "0.00"])
    expect(tab.locator("#tally h2").first).to_contain_text("so far: 3")
    given = {str(k.hit): v.value for k, v in read_labels(real_folder).items() if k.coder == "anna"}
    assert given == dict(zip(hits, ("kernel", "system", "system"), strict=False))
    counts = tab.evaluate(FOLLOWED, "#tally td a")
    assert {link["row"][0]: link["total"] for link in counts} == {
        "kernel": 1, "system": 1, "disputed": 1, "no label yet": len(hits) - 3,
    }  # fmt: skip
    assert all(link["total"] == number(link["says"]) for link in counts)

    tab.get_by_role("link", name="Settle the disputed lines").click()
    expect(tab.locator(".choices .badge")).to_have_text(["anna: system", "ben: kernel"])
    tab.wait_for_load_state()
    tab.keyboard.press("2")
    expect(tab.locator("#tally")).not_to_contain_text("disputed")
    tab.get_by_role("link", name="Count the labels by year").click()
    tab.get_by_role("button", name="Keep in the study").click()
    tab.get_by_role("link", name="Open the study").click()
    assert_usable(tab)
    tab.get_by_role("link", name="Deposit them").click()
    tab.get_by_label("Texts").select_option("posts")
    citation = cite_corpus(real_folder, Selection(subcorpus="posts"))
    expect(tab.locator("#citation")).to_have_text(citation)
    expect(tab.locator("#command")).to_contain_text("--subcorpus posts")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Make the deposit").click()
    archive = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    assert b"system" in archive.read("corpus-deposit/data/results/count-linux-label-sense-year.tsv")
