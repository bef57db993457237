"""What an update makes of posts that shrink, move, hide or return, and of an API that does."""

import pytest

from flux.pipeline.update import update_corpus
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, by_title, records, targets
from tests.lab.content import Comment, Post, many_posts
from tests.lab.truth import shortfalls
from tests.lab.wordpress import Guise
from tests.servers import page, redirect, serve

OPEN, CLOSED = Guise(), Guise(closed=["rest"])


def edit(site, post_id, **fields):
    site.php("wp_update_post($data);", {"ID": post_id} | {f"post_{k}": fields[k] for k in fields})


def gone(folder):
    return [record["title"] for record in records(folder, dropped=True) if record["drop"] == "gone"]


@pytest.mark.parametrize("left", [1, 2])
def test_a_post_that_has_lost_parts_loses_them(tmp_path, left):
    def parts(count):
        paths = ["/a/", "/a/2/", "/a/3/"][:count]
        links = "".join(f'<a href="{path}"></a>' for path in paths)
        pages = (toy.post(1, more=f"<p>Of {path}</p>{links}", part=path[3:4]) for path in paths)
        return dict(zip(paths, map(page, pages), strict=True))

    with serve(toy.blog(1) | parts(3)) as site:
        build(site.url, tmp_path)
        assert records(tmp_path)[0]["text"].count("Of /a/") == 3
        site.routes |= parts(left)
        update_corpus(tmp_path)
    assert records(tmp_path)[0]["text"].count("Of /a/") == left


def test_a_post_that_was_missing_comes_back(tmp_path):
    with serve(toy.blog(b=page("", 404))) as site:
        site.routes["/sitemap.xml"] = toy.sitemap(site.url, a="2014-05-03", b="2014-05-03")
        assert build(site.url, tmp_path).kept == 1
        site.routes |= toy.blog()
        census = update_corpus(tmp_path)
    assert (census.kept, census.skipped) == (2, {})


@pytest.mark.parametrize("answer", [redirect("/", 301), page(toy.home("a"))], ids=["301", "200"])
def test_a_post_whose_address_leads_home_is_gone_but_keeps_its_text(tmp_path, answer):
    with serve(toy.blog()) as site:
        build(site.url, tmp_path)
        site.routes |= toy.blog(1, b=answer)
        assert update_corpus(tmp_path).kept == 1
    assert gone(tmp_path) == ["Post 2"]


def test_a_post_with_a_new_slug_is_one_post_until_it_is_deleted(tmp_path):
    with serve(toy.blog(1)) as site:
        build(site.url, tmp_path)
        site.routes |= toy.blog(0, a=redirect("/new/", 301), new=page(toy.post(1)))
        site.routes["/"] = page(toy.home("new"))
        update_corpus(tmp_path)
        assert [(r["url"], r["gone"]) for r in records(tmp_path)] == [(f"{site.url}new/", False)]
        site.requests.clear()
        site.routes["/new/"] = page("", 404)
        update_corpus(tmp_path)
        assert "/a/" not in site.paths
    assert gone(tmp_path) == ["Post 1"]


def test_changes_are_followed_while_the_api_is_closed_and_after_it_opens(lab, tmp_path):
    site = lab.site(many_posts(4, 4))
    with site.serve() as blog:
        build(blog.url, tmp_path)
        edited, deleted, protected, _ = (post["id"] for post in blog.truth())
        blog.wear(CLOSED)
        edit(site, edited, content="Rewritten.")
        edit(site, deleted, status="private")
        edit(site, protected, password="x")
        [brief] = site.add_posts([Post("Brief", "Soon deleted.")])
        for _ in range(2):
            assert update_corpus(tmp_path).dropped == {"protected": 1, "gone": 1}
            assert by_title(tmp_path)["Post 1"]["text"] == "Rewritten."
            assert gone(tmp_path) == ["Post 2"]

        blog.wear(OPEN)
        edit(site, deleted, status="publish")
        edit(site, brief, status="trash")
        update_corpus(tmp_path)
        assert shortfalls(records(tmp_path), blog.truth()) == {}


def test_a_post_keeps_its_comments_when_it_goes_and_brings_them_when_it_opens(lab, tmp_path):
    # WordPress times a change to the second, so the post must be older than the edit below.
    hidden = [Comment("Ben", "Hidden at first")]
    locked = Post("Locked", "Text", date="2015-01-01 10:00:00", password="x", comments=hidden)
    site = lab.site([locked])
    site.add_posts(many_posts(1, 101))  # so that the hidden comment is not among the newest
    [doomed] = site.add_posts([Post("Doomed", "Text", comments=[Comment("Cem", "Stays")])])
    with site.serve() as blog:
        build(blog.url, tmp_path)
        edit(site, by_title(tmp_path, dropped=True)["Locked"]["post_id"], password="")
        update_corpus(tmp_path)
        assert len(by_title(tmp_path)["Locked"]["comments"]) == 1
        site.php("wp_delete_post($data, true);", doomed)
        assert update_corpus(tmp_path).skipped == {}
    assert gone(tmp_path) == ["Doomed"]
    assert len(by_title(tmp_path, dropped=True)["Doomed"]["comments"]) == 1


def test_comments_are_found_after_the_api_hides_them_and_when_approved_late(lab, tmp_path):
    site = lab.site(many_posts(2, 2))
    with site.serve() as blog:
        build(blog.url, tmp_path)
        blog.wear(Guise(closed=["rest-comments"]))
        for comment in (Comment("Ben", "New"), Comment("Cem", "Waited", "2015-01-01 10:00:00")):
            site.add_comments(records(tmp_path)[0]["post_id"], [comment])
            blog.forget_requests()
            update_corpus(tmp_path)
            assert shortfalls(records(tmp_path), blog.truth()) == {}
        assert sum(target.startswith("/20") for target in targets(blog)) == 1
