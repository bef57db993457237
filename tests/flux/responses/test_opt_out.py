import json
from datetime import UTC, datetime

import pytest

from extract.markup.document import Document
from flux.responses.capture import Capture
from flux.responses.opt_out import OptOut, is_reserved, read_opt_out, read_tdmrep, tdmrep_url

NOTHING, NOINDEX, BOTH = OptOut(), OptOut(noindex=True), OptOut(noindex=True, nofollow=True)
META = '<meta name="robots" content="noindex">'


def capture(body="", *headers, path="post/", status=200):
    return Capture(
        url=f"https://blog.test/{path}",
        status=status,
        headers=tuple(tuple(header.split(": ", 1)) for header in headers),
        body=body.encode() if isinstance(body, str) else body,
        time=datetime.now(UTC),
    )


def opt_out_of(response, tdm_rules=()):
    return read_opt_out(response, Document(response.body, response.content_type), tdm_rules)


def rules(*entries):
    listed = [{"location": location, "tdm-reservation": value} for location, value in entries]
    return read_tdmrep(capture(json.dumps(listed)))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<meta name='robots' content='noindex, nofollow' />", BOTH),
        ("<META CONTENT=NONE NAME=Robots>", BOTH),
        ("<meta name=flux content=nofollow/>", OptOut(nofollow=True)),
        ('<meta name="robots" content="index">' + META, NOINDEX),
        ("<script>1</script><!-- x -->" + " " * 500_000 + META, NOINDEX),
        (META.encode("utf-16"), NOINDEX),
        ('<meta name="robots" content="max-image-preview: none">', NOTHING),
        ('<meta name="googlebot" content="noindex">', NOTHING),
        ('<meta name="description" content="robots noindex">', NOTHING),
        (f"<!-- {META} --><script>'{META}'</script><textarea>{META}</textarea>", NOTHING),
        ("<meta " * 200_000, NOTHING),
        (META + "<div>" * 3000, NOINDEX),
        ("<b>Warning</b><html><head>" + META, NOINDEX),
    ],
    ids=range(13),
)
def test_meta_tags(markup, expected):
    assert opt_out_of(capture(markup)) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["NoIndex"], NOINDEX),
        (["none"], BOTH),
        (["flux: noindex, nofollow"], BOTH),
        (["googlebot: noindex, nofollow"], NOTHING),
        (["googlebot: nofollow", "noindex"], NOINDEX),
        (["googlebot: nofollow, flux: noindex"], NOINDEX),
        (["max-image-preview: none, noindex"], NOINDEX),
        (["unavailable_after: Friday, 25 Jun 2100 15:00:00 PST, noindex"], NOINDEX),
    ],
)
def test_headers(values, expected):
    assert opt_out_of(capture("<p>", *(f"X-Robots-Tag: {v}" for v in values))) == expected


@pytest.mark.parametrize(
    ("path", "media_type", "body"),
    [
        ("wp-json/wp/v2/posts", "text/html", "<b>Warning</b> []"),
        ("api/wp/v2/posts", "application/json", json.dumps([META.replace('"', "'")])),
        ("feed/", "text/html", f"<?xml version='1.0'?><rss><![CDATA[{META}]]>"),
        ("sitemap.xml", "text/xml", "<!-- made by a plug-in --><urlset/>"),
        ("post/?replytocom=5", "text/html", META),
    ],
)
def test_the_noindex_that_wordpress_puts_on_copies_is_no_opt_out(path, media_type, body):
    headers = f"Content-Type: {media_type}", "X-Robots-Tag: noindex"
    assert opt_out_of(capture(body, *headers, path=path)) == NOTHING


def test_xhtml_is_a_page():
    body = f"<?xml version='1.0'?><html>{META}"
    assert opt_out_of(capture(body, "Content-Type: application/xhtml+xml")) == NOINDEX


def test_the_first_matching_rule_decides():
    listed = rules(("/free/", 0), ("/*.pdf$", 0), ("/café", "0"), ("/odd", 2), ("/", 1), ("/a", 0))
    paths = ["free/a", "a.pdf/b.pdf", "caf%C3%A9/", "odd", "a.pdf?x", "a", ""]
    reserved = [path for path in paths if is_reserved(f"https://blog.test/{path}", listed)]
    assert reserved == ["a.pdf?x", "a", ""]


def test_a_pattern_full_of_wildcards_ends():
    assert not is_reserved("https://blog.test/" + "a" * 500, rules(("/" + "*a" * 99 + "b", 1)))


@pytest.mark.parametrize(
    ("file", "header", "meta", "reserved"),
    [
        (1, "", "", True),
        (1, "0", "", False),
        (0, "1", "", True),
        (1, "1", "0", False),
        (0, "0", "1", True),
        (1, "no", "2", True),
        (0, "", "", False),
    ],
)
def test_meta_overrides_the_header_which_overrides_the_file(file, header, meta, reserved):
    page = capture(f'<meta name="tdm-reservation" content="{meta}">', f"TDM-Reservation: {header}")
    assert opt_out_of(page, rules(("/", file))).tdm_reserved is reserved


def test_an_api_response_can_reserve_by_its_header():
    assert opt_out_of(capture("[]", "tdm-reservation: 1", path="wp-json/")).tdm_reserved


@pytest.mark.parametrize(
    "body", ["<html>", "", "5", "[" * 99_999, '[1, {"location": 2}]', b"\xff"], ids=range(6)
)
def test_anything_else_in_the_place_of_tdmrep_json_has_no_rules(body):
    assert read_tdmrep(capture(body)) == ()


def test_tdmrep_json_belongs_to_the_origin():
    assert tdmrep_url("http://a.test:81/blog/?p=1") == "http://a.test:81/.well-known/tdmrep.json"
