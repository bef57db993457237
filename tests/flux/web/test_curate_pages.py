"""The pages of the step Curate."""

from itertools import pairwise

import pytest

from flux import Corpus, Settings, build_corpus, curation_log, export_corpus
from flux.web.pseudonym_review import word_lists
from tests.flux.web.served import alert, sent, texts, visiting
from tests.made_up.fake_wordpress import Blog
from tests.made_up.living_blog import serve_living

TITLES = "//ul[@class='posts']/li//a"


def discussed(folder):
    return next(post for post in Corpus(folder).posts() if len(post.comments) > 1)


def test_undoing_an_exclusion_leaves_the_corrections(own, own_folder):
    post = discussed(own_folder)
    own.submit("/decisions", action="set", target=post.id, **{"new.title": "Mine"})
    shown = own.submit("/decisions", action="exclude", target=post.id, back=f"/post/{post.id}")
    assert "not erased" in texts(shown, "//*[@role='status']")[0]
    own.submit("/decisions", **sent(shown, "//li[contains(., 'exclude')]//form"))
    assert {each.id: each.title for each in Corpus(own_folder).posts()}[post.id] == "Mine"

    own.submit("/decisions", action="exclude", target=post.blog)
    [marked] = texts(own.page("/blogs"), "//td[span='excluded']/a")
    assert marked in post.blog


def test_a_confirmed_doubt_leaves_its_queue_and_is_no_correction(tmp_path):
    for number, name in enumerate(("a", "b"), 1):  # pages with broken letters
        blog = Blog(f"http://{name}.example/", number, 1, 0, False)
        path = blog.post(1)["link"].removeprefix("http://")
        (saved := tmp_path / "saved" / path).mkdir(parents=True)
        markup = blog.answer("/" + path.partition("/")[2]).body
        (saved / "index.html").write_text(markup.replace(" the ", " th\ufffd "), "utf-8")
    build_corpus(tmp_path / "saved", folder := tmp_path / "c", Settings(keep_all=True))
    with visiting(folder) as visitor:
        assert not visitor.page("/posts?show=doubtful&doubt=date").xpath(TITLES)
        queue = "/posts?show=doubtful&doubt=encoding"
        choice, _ = visitor.page(queue).xpath("//input[@data-row-key='k']")
        visitor.submit("/decisions/several", **{choice.name: choice.get("value")})
        assert len(visitor.page(queue).xpath(TITLES)) == 1
        target = choice.name.removeprefix("verdict.")
        refused = visitor.submit("/decisions", 400, action="confirm", target=target, doubt="colour")
    assert "no doubt 'colour'" in alert(refused)
    post = next(post for post in Corpus(folder).posts() if post.id == target)
    assert not (post.doubts or post.corrected or post.attributes)
    assert [(each.field, each.value) for each in curation_log(folder)] == [
        ("confirmed", "encoding")
    ]


@pytest.mark.parametrize("filters", ["", "&until=2012"])
def test_posts_are_sorted_across_blogs_and_pages(odd, filters):
    dates = [row["date"] for row in odd.table(f"/posts?order=newest{filters}")]
    assert len(dates) == (90 if filters else 123) and all(a >= b for a, b in pairwise(dates))
    titles = [row["title"] for row in odd.table(f"/posts?order=title{filters}")]
    assert texts(odd.page(f"/posts?order=title&page=2{filters}"), TITLES) == titles[50:100]


def test_posts_are_found_by_their_title(odd):
    assert texts(odd.page("/posts", in_title="NEEDLE"), TITLES) == ["The needle"]


def test_a_post_leads_from_hit_to_hit(odd):
    following, seen = ["/post/nested?hits=/search%3Fq%3Dneedle&hit=0"], []
    while following:
        seen.append(following[0])
        following = odd.page(following[0]).xpath("//a[@rel='next']/@href")
    assert len(set(seen)) == 8 and odd.page(seen[-1]).xpath("//mark/text()") == ["needle"]


def test_the_source_has_its_start_and_all_pages_of_comments(demo, demo_folder):
    posts = [post for post in Corpus(demo_folder).posts() if post.provenance.route == "html"]
    for post in posts:
        source = demo.page(f"/post/{post.id}/source")
        assert post.title in texts(source, "//*[@id='flux-post']")[0]
        assert all((comment.author or "") in source.text_content() for comment in post.comments)
    assert posts


def test_the_source_of_a_post_from_the_api_has_names_and_comments(tmp_path):
    with serve_living(3, api=True) as blog:
        build_corpus(blog.url, tmp_path / "c", Settings(allow_private=True, delay=0))
    first, second, _ = Corpus(tmp_path / "c").posts()
    with visiting(tmp_path / "c") as visitor:
        shown = " ".join(visitor.page(f"/post/{first.id}/source").text_content().split())
    assert first.provenance.route == "api" and f"Author: {first.author}" in shown
    assert all(name in shown.partition("Categories:")[2][:200] for name in first.tags)
    assert [comment.text[:80] in shown for comment in first.comments] == [True] * 3
    assert second.comments[0].text not in shown


def test_an_audit_is_in_the_data_sheet_at_once(own, own_folder):
    [link] = own.submit("/audit", sample=1).xpath("//a[@data-key='s']/@href")
    before = own.get("/datasheet.md").text
    own.submit("/audit/marks", **sent(own.page(link), "//form[@action='/audit/marks']"))
    assert "The sample was drawn" in own.get("/datasheet.md").text
    assert "The sample was drawn" not in before


def test_pseudonyms_are_reviewed_and_an_erasure_takes_the_review_along(own, own_folder, tmp_path):
    older_tab = sent(own.page("/pseudonyms"), "//form[@action='/pseudonyms']")
    shown = own.run("/pseudonyms", **older_tab | {"hide": "Wort\r\nNebel", "look": "on"})
    assert "Nebel" in texts(shown, "//td/b")
    name = shown.xpath("//td/input/@value")[0]
    shown = own.submit("/pseudonyms", **older_tab | {"keep": name})
    assert texts(shown, "//textarea") == [name, "Wort Nebel"]
    assert "both" in alert(own.submit("/pseudonyms", 400, keep="nebel"))
    lists = word_lists(own_folder)
    export_corpus(own_folder, "txt", tmp_path / "out", pseudonymise=True, **lists)
    exported = " ".join(path.read_text("utf-8") for path in (tmp_path / "out").rglob("*.txt"))
    assert name in exported and "Nebel " not in exported

    post = discussed(own_folder)
    asking = own.submit("/erase", target=post.id)
    assert post.title in asking.text_content() and discussed(own_folder) == post
    shown = own.run("/erase", **sent(asking, "//form[@data-again]"), confirmed="yes")
    assert "Erased for good: 1" in shown.text_content()
    own.page(f"/post/{post.id}", 404)
    assert not own.page("/pseudonyms").xpath("//td")


def test_the_remedy_of_damage_repairs_it(own, own_folder):
    next(own_folder.glob("published/*.catalogue")).write_bytes(b"garbled")
    [remedy] = own.page("/posts", 500).xpath("//*[@role='alert']/a/@href")
    shown = own.run(remedy, repair="")
    assert "A repair can mend this" in texts(shown, "//li")[0]
    assert "Give up what" in own.submit(remedy, discard="on").text_content()
    assert "Nothing is damaged" in own.run(remedy, repair="on").text_content()
    assert own.page("/posts").xpath(TITLES)
