"""The main paths, in Chromium."""

import json
import os
import re
from importlib.resources import files
from threading import Event
from urllib.parse import quote

from playwright.sync_api import expect

from flux import Corpus
from flux.pipeline.audit_steps import audit_corpus
from flux.pipeline.curating import curation_log
from tests.flux.web.served import visiting
from tests.lab.content import Comment, Post
from tests.made_up.fake_wordpress import Blog
from tests.servers import page, serve
from tests.support import ROOT, require

AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8")
FAULTS = """async rules => (await axe.run({iframes: false, ...(rules && {runOnly: rules})}))
    .violations.filter(fault => ['serious', 'critical'].includes(fault.impact))
    .map(fault => `${fault.id}: ${fault.nodes[0].html}`)"""
# All of axe-core's rules, and then those whose result depends on the colours or the width.
LOOKS = (
    ("light", 1200, None),
    ("dark", 360, ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]),
)
TEXT = """Der Nebel lag am Fluss flach über dem Wasser, und niemand war unterwegs. Wir wanderten bis
zur alten Fähre, tranken dort einen Kaffee und kamen erst am späten Nachmittag wieder nach Hause."""


def press(tab, *keys):
    """The last key leads to another page."""
    with tab.expect_navigation():
        for key in keys:
            tab.keyboard.press(key)


def assert_usable(tab):
    tab.context.new_cdp_session(tab).send("Runtime.evaluate", {"expression": AXE})
    for scheme, width, rules in LOOKS:
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(FAULTS, rules) == [], (tab.url, scheme)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, tab.url
    tab.set_viewport_size({"width": 1200, "height": 800})


def test_a_wordpress_is_built_stopped_resumed_read_and_updated(tab, lab, tmp_path):
    folder = tmp_path / "new"
    with serve() as tracker, visiting(folder) as visitor:
        active = f"""<img src="{tracker.url}a.png"><iframe src="{tracker.url}b"></iframe>
            <style>body {{ background: url({tracker.url}c.png) }}</style>
            <script>document.body.innerHTML = "It ran"; fetch("{tracker.url}d")</script>"""
        remark = Comment("Ben", "Wo ist das denn genau?", replies=[Comment("Anna", "Bei Köln.")])
        site = lab.site()
        [number] = site.add_posts(
            [Post("Ein Morgen", "", "2014-05-03 10:00:00", comments=[remark])]
        )
        unfiltered = {"ID": number, "post_content": TEXT + active}
        site.php("kses_remove_filters(); wp_update_post($data);", unfiltered)
        with site.serve() as blog:
            tab.goto(visitor.address)
            assert_usable(tab)
            tab.get_by_label("Addresses, one").fill(blog.url)
            tab.get_by_label("Your e-mail").last.fill("me@example.org")
            tab.get_by_text("Downloading", exact=True).click()
            tab.get_by_label("private networks").check()
            tab.get_by_label("Seconds between").fill("600")  # so that it cannot end by itself
            tab.get_by_role("button", name="Build the corpus").click()
            expect(tab.locator("#visits")).to_contain_text(blog.url[7:-1])
            assert_usable(tab)
            tab.get_by_role("button", name="Stop").click()
            expect(tab.get_by_role("heading", name="Stopped")).to_be_visible()

            described = folder / "corpus.toml"
            described.write_text(described.read_text().replace("delay = 600.0", "delay = 0.0"))
            tab.get_by_role("button", name="Go on").click()
            tab.get_by_role("link", name="Open the overview").click()
            assert "me@example.org" in blog.requests()[-1].headers["user-agent"]

            blog.forget_requests()
            tab.get_by_label("2014: 1 posts").click()
            tab.get_by_role("link", name="Ein Morgen").click()
            expect(tab.locator(".depth-2")).to_contain_text("Bei Köln.")
            source = tab.frame_locator("iframe").locator("body")
            expect(source).to_contain_text("flach über dem Wasser")
            assert "a.png" in source.text_content()  # in the API's record, so it was archived
            tab.goto(tab.url.partition("?")[0] + "/source")
            assert tab.evaluate("origin") == "null"
            assert tracker.requests == blog.requests() == []

            tab.goto(tab.url.removesuffix("/source"))
            assert "Bei Köln." in source.inner_text()
            tab.locator(".depth-2").get_by_role("link", name="curate").click()
            tab.locator(".depth-2").get_by_role("button", name="Erase").click()
            assert_usable(tab)
            with tab.expect_navigation():
                tab.get_by_role("button", name="Erase").click()
            expect(tab.get_by_text("Erased for good: 1")).to_be_visible()
            [morning] = Corpus(folder).posts()
            tab.goto(f"{visitor.origin}/post/{morning.id}")
            source.click()  # the keys still reach the page
            tab.keyboard.press("e")
            tab.get_by_role("textbox", name="Author").fill("Anna Berg")
            press(tab, "Enter")

            site.php(
                "kses_remove_filters(); wp_update_post($data);", unfiltered | {"post_title": "Früh"}
            )
            site.add_posts([Post("Ein Abend", " ".join(reversed(TEXT.split())))])
            tab.goto(f"{visitor.origin}/build")
            with tab.expect_navigation():
                tab.get_by_role("button", name="Update").click()
            assert visitor.get("/search?q=Wasser").status_code == 200
            expect(tab.get_by_role("heading", name="The corpus is ready")).to_be_visible()
            assert "Köln" not in visitor.get(f"/post/{morning.id}/source").text
    morning, evening = Corpus(folder).posts()
    assert (morning.title, morning.author, evening.title) == ("Früh", "Anna Berg", "Ein Abend")
    assert [comment.author for comment in morning.comments] == ["Ben"]


def test_a_blog_that_hangs_is_watched_stopped_and_taken_up_by_an_update(tab, own, own_folder):
    def respond(handler):
        if "/story-6/" in handler.path:
            released.wait()
        answer = blog.answer(handler.path)
        page(answer.body, answer.status, {"Content-Type": answer.content_type})(handler)

    released = Event()
    with serve(default=respond) as site:
        blog = Blog(site.url, 0, 12, 0, False)
        try:
            tab.goto(own.address)
            local = {"allow_private": "on", "delay": "0", "timeout": "600"}
            own.submit("/build", action="add", blogs=site.url, **local)
            tab.goto(f"{own.origin}/build")
            expect(tab.locator("#time-left")).to_contain_text("or more")
            expect(tab.locator("#posts-so-far")).to_have_text(re.compile("^[56]$"))
            assert 0 < float(tab.locator("progress").get_attribute("value")) < 1
            tab.get_by_role("button", name="Stop").click()
            expect(tab.locator("#outcome")).to_contain_text("Still waiting: 1")
        finally:
            released.set()
        tab.get_by_role("button", name="Update").click()
        expect(tab.locator("#outcome")).to_contain_text("12 more than before")
    assert sum(post.blog == site.url for post in Corpus(own_folder).posts()) == 12


def test_parts_of_speech_are_added(tab, own, monkeypatch):
    model = ROOT / ".venv/spacy-model"
    require(model.exists(), "spaCy's German model is missing: see install_spacy_model in .ci/run")
    monkeypatch.syspath_prepend(model)
    monkeypatch.setenv("PYTHONPATH", str(model), prepend=os.pathsep)
    tab.goto(own.address)
    tab.goto(f"{own.origin}/count?by=pos")
    tab.get_by_role("link", name="Add parts of speech").click()
    tab.get_by_role("button", name="Add parts of speech").click()
    tab.get_by_role("link", name="Count the parts of speech").click()
    expect(tab.get_by_role("link", name="NOUN")).to_be_visible()


def test_choices_outlast_paging_and_are_all_saved(tab, own, own_folder, monkeypatch):
    for module in ("queues", "page_request"):
        monkeypatch.setattr(f"flux.web.{module}.PAGE", 1)
    tab.goto(own.address)
    tab.goto(f"{own.origin}/posts?show=dropped&reason=short")
    press(tab, "j", "x", "n")
    press(tab, "j", "k", "p")
    expect(tab.get_by_label("exclude")).to_be_checked()
    expect(tab.locator("output")).to_have_text("2 chosen, 1 on other pages")
    press(tab, "s")
    assert [each.action for each in curation_log(own_folder)] == ["keep", "exclude"]
    assert tab.evaluate("sessionStorage.length") == 0


def test_from_a_trend_to_a_hit_and_back(tab, demo):
    tab.goto(demo.address)
    assert "token" not in tab.url
    tab.get_by_role("link", name="Explore").first.click()
    tab.get_by_label("Query").fill("Wasser")
    press(tab, "Enter")
    assert tab.url == f"{demo.origin}/word?q=Wasser"
    tab.get_by_role("link", name="Trend").click()
    tab.get_by_role("link", name="Wasser, 2014").click()
    expect(tab.locator(".lines small")).to_contain_text(["2014-05-03", "2014-09-21"])
    expect(tab.locator(".line")).to_have_count(2)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV").click()
    assert "flach über dem" in download.value.path().read_text("utf-8")
    press(tab, "j", "o")
    expect(tab.locator("mark")).to_have_text("Wasser")
    expect(tab.frame_locator("iframe").locator("h1")).to_have_text("Ein Morgen am Fluss")
    tab.go_back()
    expect(tab.get_by_label("Query", exact=True)).to_have_value("Wasser")

    tab.goto(f"{demo.origin}/export?lang=fr&kind=post")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").click()
    records = map(json.loads, download.value.path().read_text("utf-8").splitlines())
    assert [record["language"] for record in records] == ["fr", "fr"]


def test_curating_and_auditing_by_keyboard(tab, own, own_folder):
    tab.goto(own.address)
    tab.goto(f"{own.origin}/posts?show=dropped&reason=short")
    press(tab, "j", "k", "s")
    expect(tab.get_by_role("heading", name="1 dropped post")).to_be_visible()
    press(tab, "j", "o")
    press(tab, "x")
    expect(tab.get_by_text("Set aside by a decision")).to_be_visible()
    press(tab, "u")
    tab.keyboard.press("e")
    tab.keyboard.press("Control+a")
    tab.keyboard.type("Six kinds")  # with letters that are keys outside a field
    press(tab, "Enter")
    expect(tab.locator("h1")).to_have_text("Six kinds")
    assert [each.action for each in curation_log(own_folder)] == ["keep", "exclude", "undo", "set"]

    tab.goto(f"{own.origin}/audit")
    tab.get_by_label("Posts").fill("2")
    press(tab, "Enter")
    press(tab, "s")
    assert_usable(tab)
    tab.keyboard.press("2")
    tab.keyboard.press("3")
    with tab.expect_navigation():
        tab.get_by_role("link", name="TEI", exact=True).click()
    tab.keyboard.press("e")
    tab.get_by_role("textbox", name="Author").fill("Somebody")
    press(tab, "Enter")
    press(tab, "n")
    press(tab, "p")
    press(tab, "s")
    press(tab, "s")
    right = {each.field: (each.right, each.checked) for each in audit_corpus(own_folder)}
    assert (right["title"], right["author"], right["date"]) == ((2, 2), (1, 2), (1, 2))
    assert_usable(tab)
    tab.goto(f"{own.origin}/decisions")
    assert_usable(tab)


def test_every_screen_is_accessible_in_light_dark_and_narrow(tab, odd):
    tab.goto(odd.address)
    for path in (
        "/", "/blogs", "/posts?show=dropped&of=https://odd.example/", "/post/nested?edit=nested_c1",
        "/post/hebrew?beside=tei", "/search?q=needle&since=2014", "/search?q=[&cql=on",
        "/trend?q=hay&also=needle", "/collocations?q=ספינה", "/subcorpora", "/export",
        "/posts?show=doubtful", "/build?setting=delay", "/pseudonyms", "/check",
        "/word?q=needle", "/keywords?kind=comment&min_texts=1", "/label?q=hay&scheme=s&labels=a",
    ):  # fmt: skip
        tab.goto(odd.origin + path)
        assert_usable(tab)
        assert tab.title() != "run"


def test_right_to_left_lines_begin_on_the_right(tab, odd):
    tab.goto(odd.address)
    for word, is_turned in (("ספינה", True), ("needle", False)):
        tab.goto(f"{odd.origin}/search?q={quote(word)}")
        before, after = (tab.locator(side).last.bounding_box() for side in (".before", ".after"))
        assert (before["x"] > after["x"]) == is_turned
