import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.flux.web.served import odd_corpus, visiting
from tests.support import program


@pytest.fixture(scope="session")
def demo(demo_folder):
    with visiting(demo_folder) as visitor:
        yield visitor


@pytest.fixture(scope="session")
def odd(tmp_path_factory):
    with visiting(odd_corpus(tmp_path_factory.mktemp("web") / "odd")) as visitor:
        yield visitor


@pytest.fixture
def own_folder(demo_folder, tmp_path):
    return shutil.copytree(demo_folder, tmp_path / "own")


@pytest.fixture
def own(own_folder):
    with visiting(own_folder) as visitor:
        yield visitor


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=120_000)
        path = program("chromium", "chromium")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def tab(browser):
    """It fails its test if a script of the page does, or if anything is asked of another host."""
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on(
            "response",
            lambda got: urlsplit(got.url).hostname == "127.0.0.1" or faults.append(got.url),
        )
        yield page
    assert faults == []
