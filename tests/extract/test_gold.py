"""Floors for the scores on real pages. docs/benchmarks/extraction.md has the scores themselves."""

import pytest
from lxml import etree

from extract.fields.saved_links import restore_links
from extract.markup.document import Document
from extract.page import extract_document
from extract.record import to_record
from extract.rules import load_rules
from flux.warc.reader import read_captures
from tests.extract.gold import scores
from tests.extract.pages import extract_page
from tests.extract.test_properties import assert_sound
from tests.support import shared

FLOORS = {
    "text": 0.96, "snippets": 0.96, "title": 0.92, "author": 0.82, "date": 0.92,
    "categories": 0.76, "tags": 0.85, "comment_text": 0.95, "comment_records": 0.94,
}  # fmt: skip


@pytest.fixture(scope="module")
def gold():
    pages = read_captures(shared("gold/wordpress.warc.gz"))
    return [(p, extract_page(p.body, p.url, content_type=p.content_type)) for p in pages]


def test_real_pages(gold):
    found = scores({post.url: to_record(post) for _, post in gold})
    assert {field: found[field] for field in FLOORS if found[field] < FLOORS[field]} == {}
    assert sum(post.rules.get("body") == "trafilatura" for _, post in gold) < 0.03 * len(gold)
    for _, post in gold[::4]:
        assert_sound(post)


def test_extraction_changes_nothing_in_the_shared_tree_but_the_form_of_links(gold):
    for page, post in gold[::4]:
        document = Document(page.body, page.content_type)
        restore_links(document, page.url)
        before = etree.tostring(document.root)
        assert extract_document(document, page.url, rules=load_rules([""])) == post
        assert etree.tostring(document.root) == before, page.url
