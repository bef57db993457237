import gzip

from extract.lists.syndication import read_feed, read_sitemap


def sitemap(*urls, before=""):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    space = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'{before}<urlset xmlns="{space}">{entries}</urlset>'.encode()


def test_warnings_loose_ampersands_and_gzip_lose_no_url():
    content = sitemap(
        "http://a.example/?p=1&lang=de", before="<b>Warning</b>\n<?xml version='1.0'?>"
    )
    for form in (content, gzip.compress(content), content + b"<!-- cached --><b>Notice</b>"):
        read = read_sitemap(form)
        assert (list(read.entries), read.whole) == (["http://a.example/?p=1&lang=de"], True)


def test_a_cut_sitemap_gives_what_it_has_and_says_so():
    read = read_sitemap(sitemap("http://a.example/1/", "http://a.example/2/")[:-45])
    assert (list(read.entries), read.whole) == (["http://a.example/1/"], False)


def test_no_entity_is_expanded(tmp_path):
    (tmp_path / "secret").write_text("private")
    declared = f'<!DOCTYPE urlset [<!ENTITY a "inner"><!ENTITY b SYSTEM "{tmp_path}/secret">]>'
    assert list(read_sitemap(sitemap("/&a;/&b;", before=declared)).entries) == ["/&a;/&b;"]


def test_a_page_is_neither_sitemap_nor_feed():
    assert read_sitemap(b"<html><body>Not found</body></html>") is None
    assert read_feed(sitemap("http://a.example/")) is None


def test_a_feed_keeps_its_markup_and_its_encoding():
    [entry] = read_feed(
        """<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns:dc="urn:dc"
        xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><item>
        <link>http://a.example/1/</link><dc:creator>Jörg</dc:creator>
        <pubDate>Sat, 03 May 2014 08:00:00 +0000</pubDate>
        <content:encoded><![CDATA[<p>A&nbsp;& B</p>]]></content:encoded></item></channel></rss>
        """.encode("latin-1")
    )
    assert (entry.author, entry.markup) == ("Jörg", "<p>A&nbsp;& B</p>")
    assert entry.published.isoformat() == "2014-05-03T08:00:00+00:00"
