import pytest

from tests.made_up.hosts import NEW_CRAWL, OLD_CRAWL, crawl_files, crawl_list
from tests.seeds.services import Archived, web_archive
from tests.servers import page, serve

OLDEST = "CC-MAIN-2019-04"
PAGES = [(f"http://b{number:02}.wordpress.com/post/", "deu") for number in range(40)]


def files(in_newest):
    robots = [(url.replace("post/", "robots.txt"), "") for url, _ in PAGES]
    return (
        crawl_list(NEW_CRAWL, "CC-MAIN-2024-42", OLD_CRAWL, OLDEST)
        | crawl_files(NEW_CRAWL, robots + PAGES[:in_newest], block=4)
        | crawl_files("CC-MAIN-2024-42", PAGES[:2], block=4)
        | crawl_files(OLD_CRAWL, PAGES[:30], block=4)
        | crawl_files(OLDEST, PAGES, block=4)
    )


@pytest.mark.parametrize(
    ("in_newest", "options", "count"),
    [(0, [], 30), (3, [], 30), (20, [], 20), (3, ["--newest", 1], 3)],
)
def test_an_older_crawl_is_read_if_the_newest_lacks_the_domain(harvest, in_newest, options, count):
    with serve(files(in_newest)) as site:
        done = harvest("commoncrawl", "*.wordpress.com", *options, at=site.url)
    assert len(done.urls) == count
    assert (f"but {OLD_CRAWL} has" in done.said) == (count == 30)


def test_the_query_server_is_also_asked_for_older_crawls(harvest, tmp_path):
    captures = [Archived(url) for url, _ in PAGES[:8]]
    with web_archive(tmp_path, {NEW_CRAWL: captures[:1], OLD_CRAWL: captures}) as site:
        assert len(harvest("commoncrawl", "*.wordpress.com", "--no-bulk", at=site.url).urls) == 8
        assert harvest("commoncrawl", "b05.wordpress.com/*", at=site.url).urls == [PAGES[5][0]]


@pytest.mark.parametrize("options", [[], ["--crawl", 2022], ["--crawl", OLD_CRAWL.lower()]])
def test_the_bulk_route_needs_no_query_server(harvest, options):
    with serve(files(0) | {"/collinfo.json": page("Overloaded", 503)}) as site:
        assert len(harvest("commoncrawl", "*.wordpress.com", *options, at=site.url).urls) == 30
    assert ("/collinfo.json" in site.paths) == (OLD_CRAWL.lower() not in options)
