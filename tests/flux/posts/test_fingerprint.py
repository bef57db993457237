"""An upgrade reaches an existing corpus whenever it could change a post."""

import shutil
import subprocess
import sys
from collections import defaultdict
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import flux
from flux.posts.fingerprint import LIBRARIES, PACKAGES
from tests.flux.pipeline import toy
from tests.flux.pipeline.builds import build, records
from tests.servers import serve
from tests.test_imports import SOURCE, imports, within

# These run, store or pack things, and decide nothing about a post.
PLUMBING = ["flux.engine", "seeds.unpacking", "seeds.zip_files"]
PLUMBING += [
    "cloudpickle",
    "distributed",
    "filelock",
    "msgspec",
    "platformdirs",
    "tomli_w",
    "zlib_ng",
]


def test_all_that_extraction_imports_is_in_the_fingerprint():
    graph = defaultdict(set)
    for package in SOURCE:
        for module, name in imports(package):
            graph[module].add(name)
    reached, todo = set(), ["flux.posts.extract_shard"]
    while todo:
        reached.add(name := todo.pop())
        if not within(name, PLUMBING):
            todo += (graph[name] | graph[name.rpartition(".")[0]]) - reached
    reached = {name for name in reached if not within(name, PLUMBING)}
    ours = {name for name in reached if within(name, SOURCE)}
    in_packages = {n for n in ours if not within(n, ["flux"]) or n.count(".") > 2}
    tops = {name.partition(".")[0] for name in reached - ours} - sys.stdlib_module_names
    installed = packages_distributions()

    assert "detect.urls.url_key" in in_packages
    assert [name for name in in_packages if not within(name, PACKAGES)] == []
    assert {installed[top][0].lower() for top in tops} <= set(LIBRARIES)


BUILD_WITH_NEW_TITLES = """
import dataclasses, sys, flux, extract.page
old = extract.page.extract_document
extract.page.extract_document = lambda *a, **k: dataclasses.replace(old(*a, **k), title="New")
flux.build_corpus([], sys.argv[1])
"""


@pytest.mark.parametrize("package", ["detect", "flux.responses", "flux.corpus", "flux.cli"])
def test_only_a_change_that_can_shape_posts_extracts_them_again(tmp_path, package):
    with serve(toy.blog(1)) as site:
        build(site.url, tmp_path / "corpus")
    installed, upgrade = Path(flux.__file__).parent.parent, tmp_path / "upgrade"
    for name in SOURCE:
        shutil.copytree(installed / name, upgrade / name)
    upgrade.joinpath(*package.split("."), "addition.py").write_text("NEW = True")

    command = [sys.executable, "-c", BUILD_WITH_NEW_TITLES, tmp_path / "corpus"]
    subprocess.run(command, check=True, cwd=upgrade)

    [record] = records(tmp_path / "corpus")
    assert record["title"] == ("Post 1" if package in ("flux.corpus", "flux.cli") else "New")
