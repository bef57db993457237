import pytest

import flux
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.made_up.hosts import DOMAIN


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def find():
    def find(server, blogs, **options):
        local = {"endpoint": server.url, "delay": 0, "allow_private": True}
        return flux.find_blogs(blogs=blogs, **{"lang": "de", "domain": DOMAIN} | options | local)

    return find
