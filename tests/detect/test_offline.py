import csv
from collections import Counter

import pytest

from detect.offline import Hint, judge_url, read_url
from tests.support import shared


@pytest.mark.parametrize(
    ("tail", "name", "base"),
    [
        ("?p=123", "plain-permalink", ""),
        ("anna/index.php?page_id=2", "plain-permalink", "anna/"),
        ("2014/05/12/slug/", "day-permalink", ""),
        ("anna/index.php/2014/05/slug/", "month-permalink", "anna/"),
        ("anna/archives/123", "numeric-permalink", "anna/"),
        ("anna/category/food/", "wordpress-listing", "anna/"),
        ("my-slug/", "name-permalink", None),
        ("wp-content/uploads/a.jpg", "uploads", ""),
    ],
)
def test_a_permalink_is_only_a_hint(tail, name, base):
    url = f"https://example.org/{tail}"
    hint = Hint(name, None if base is None else f"https://example.org/{base}")
    assert read_url(url) == hint
    verdicts = [judge_url(url, {hint: count}) for count in (1, 5, 10**6)]
    assert {verdict.wordpress for verdict in verdicts} == {"unknown"}
    assert 0 < verdicts[0].confidence < verdicts[1].confidence <= verdicts[2].confidence < 0.9


def test_look_alikes_are_no_hints():
    for tail in ("2014/05/slug.html", "viewtopic.php?p=12", "?p=home", "2014/13/slug/", "wp-tips"):
        assert read_url(f"https://example.org/{tail}") is None


def test_blogs_on_wordpress_com_are_certain_and_its_own_sites_are_not():
    for url in ("http://www.anna.wordpress.com/about", "https://anna.files.wordpress.com/a.jpg"):
        verdict = judge_url(url, {})
        assert (verdict.wordpress, verdict.blog) == ("yes", "https://anna.wordpress.com/")
    for host in ("wordpress.com", "de.wordpress.com", "anna.wordpress.com.example.org"):
        assert judge_url(f"https://{host}/", {}).wordpress == "unknown"


def test_a_proof_holds_only_below_its_blog():
    hints = {read_url("https://example.org/anna/wp-login.php"): 1}
    assert judge_url("https://example.org/anna/x", hints).blog == "https://example.org/anna/"
    assert judge_url("https://example.org/shop/", hints).wordpress == "unknown"


def test_no_labelled_url_gets_a_wrong_answer():
    with shared("gold/urls.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    found = Counter((row["wordpress"], judge_url(row["url"], {}).wordpress) for row in rows)
    assert set(found) == {("yes", "yes"), ("yes", "unknown"), ("no", "unknown")}
