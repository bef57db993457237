"""The manual, followed as it is written. Only the addresses are changed, to servers on loopback."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from flux import Corpus
from flux.cli import application
from tests.lab.content import Comment, Post
from tests.lab.wordpress import Guise
from tests.manual import blocks, commands, follow
from tests.seeds.services import Archived, web_archive
from tests.servers import page, serve
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TOPICS = ("commands", "corpus", "search", "counts", "exports", "publishing", "annotation")
FOLLOWED = ["README.md", *(f"docs/{topic}.md" for topic in TOPICS)]
TEXT = """Der Nebel lag am Fluss flach über dem Wasser, und niemand war unterwegs. Wir wanderten
bis zur alten Fähre, tranken dort einen Kaffee und kamen erst am späten Nachmittag wieder nach Hause
zurück, weil der Weg so schön war."""


@pytest.fixture(scope="module")
def blog(lab):
    remark = Comment("Ben", "Am Fluss ist es wirklich schön.", "2014-05-04 09:00:00")
    site = lab.site([Post("Ein Morgen", TEXT, "2014-05-03 10:00:00", comments=[remark])])
    with site.serve(Guise(locale="de_DE")) as served:
        yield served


@pytest.fixture
def desk(blog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("blogs.txt").write_text(blog.url)


def test_the_tutorial_leads_from_a_language_to_a_concordance(blog, desk, tmp_path_factory):
    with serve(default=page("<html><p>Servus</p></html>")) as other:
        captures = [Archived(url, languages="deu") for url in (blog.truth()[0]["url"], other.url)]
        crawls = {"CC-MAIN-2020-05": captures}
        with web_archive(tmp_path_factory.mktemp("pywb"), crawls) as archive:
            # Without links, which would lead from the blog's theme to hosts that are not ours.
            asked = ["--endpoint", archive.url, "--sources", "crawls"]
            replaced = {"--domain": [], "wordpress.com": asked}
            printed = follow(
                ROOT / "docs/tutorial.md", lambda words: "flux-demo" not in words, **replaced
            )
    assert "flach über dem Wasser" in printed["search"]
    sheet = " ".join(Path("corpus/datasheet.md").read_text(encoding="utf-8").split())
    assert "Each host in the crawl CC-MAIN-2020-05 of Common Crawl had the same chance" in sheet
    assert "changed afterwards" not in sheet
    assert "Wasser" in Path("hits.csv").read_text(encoding="utf-8")
    assert len(list(Path("texts").glob("*.txt"))) == 1


def test_the_commands_of_the_other_pages_run(desk):
    Path("recipe.toml").write_text(*blocks(ROOT / "docs/commands.md", "toml"), encoding="utf-8")
    Path("study.toml").write_text(*blocks(ROOT / "docs/publishing.md", "toml"), encoding="utf-8")
    for name in FOLLOWED:
        follow(ROOT / name)
    for folder in ("corpus", "from-recipe", "rebuilt"):
        assert [post.title for post in Corpus(folder).posts()] == ["Ein Morgen"]
    assert "Am Fluss ist es" in Path("comments.jsonl").read_text(encoding="utf-8")


def test_the_python_example_runs(desk):
    [example] = blocks(ROOT / "docs/python.md", "python")
    example = example.replace("Settings(", "Settings(allow_private=True, delay=0, ")
    printed = subprocess.check_output([sys.executable, "-c", example], encoding="utf-8")
    assert "Ein Morgen 1" in printed
    assert Path("posts.parquet").stat().st_size


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_command_parses_and_every_link_resolves(path):
    for words, _ in commands(path):
        command = typer.main.get_command(application())
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known | {"--"}

    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")
    ):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
            assert anchor in {re.sub(r"[^\w-]", "", h.replace(" ", "-")) for h in headings}
