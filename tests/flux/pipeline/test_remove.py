import gzip
import subprocess

import pytest

from flux.errors import UsageError
from flux.pipeline.remove import remove_from_corpus
from flux.pipeline.update import update_corpus
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, by_title, records, tei_files
from tests.flux.pipeline.kills import assert_sound_archives
from tests.lab.content import Comment, Post, many_posts
from tests.lab.wordpress import Guise
from tests.servers import page, serve

EDIT = "wp_update_post(['ID' => $data, 'post_content' => 'A xylograph.', 'post_name' => 'moved']);"


def traces(folder, word=b"xylograph"):
    def content(path):
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    return [path for path in folder.rglob("*") if path.is_file() and word in content(path)]


@pytest.mark.parametrize("closed", [[], ["rest"]], ids=["api", "html"])
def test_a_removed_post_is_gone_for_good(lab, tmp_path, closed):
    secret = Post("Secret", "About a xylograph.", comments=[Comment("Ben", "Nice xylograph")])
    site = lab.site([*many_posts(3, 3), secret])
    with site.serve(Guise(closed=closed)) as blog:
        build(blog.url, tmp_path)
        others = {t: r["text"] for t, r in by_title(tmp_path).items() if t != "Secret"}
        removed = by_title(tmp_path)["Secret"]
        assert traces(tmp_path)

        remove_from_corpus(tmp_path, removed["url"])
        assert traces(tmp_path) == []
        assert {t: r["text"] for t, r in by_title(tmp_path, dropped=True).items()} == others
        assert_sound_archives(tmp_path)

        site.php(EDIT, removed["post_id"])
        site.add_comments(removed["post_id"], [Comment("Cem", "Another xylograph")])
        update_corpus(tmp_path)
        build(removed["url"], tmp_path)
    assert traces(tmp_path) == []
    assert by_title(tmp_path, dropped=True).keys() == others.keys()
    assert sum(len(record["comments"]) for record in records(tmp_path)) == 3


def test_a_removed_blog_is_not_asked_again_and_leaves_the_others_as_they_were(tmp_path):
    secret = page(toy.post(1, more="<p>About a xylograph.</p>"))
    with serve(toy.blog(1, a=secret)) as blog, serve(toy.blog()) as other:
        build([blog.url, other.url], tmp_path)
        kept = {name: text for name, text in tei_files(tmp_path).items() if b"xylo" not in text}
        blog.requests.clear()

        assert remove_from_corpus(tmp_path, [blog.url]).blogs == {"done": 1, "removed": 1}
        assert tei_files(tmp_path) == kept
        update_corpus(tmp_path)
        build([blog.url, blog.url + "a/"], tmp_path, retry=True)
        assert blog.requests == []
    assert traces(tmp_path) == []
    subprocess.run(["gzip", "-t", *tmp_path.glob("warc/*/*.gz")], check=True)


def test_one_unknown_target_stops_the_whole_removal_and_a_known_one_can_be_repeated(tmp_path):
    with serve(toy.blog()) as site:
        build(site.url, tmp_path)
    first = records(tmp_path)[0]["id"]
    with pytest.raises(UsageError, match="neither a blog's base URL nor a post"):
        remove_from_corpus(tmp_path, [first, site.url + "no-such-post/"])
    assert len(records(tmp_path)) == 2
    assert [remove_from_corpus(tmp_path, first).kept for _ in range(2)] == [1, 1]
