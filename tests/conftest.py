import socket

import pytest

from flux.demo import ARCHIVE, SETTINGS
from flux.net.resolver import parse_address
from flux.pipeline.build import build_corpus
from tests.lab.content import read_export
from tests.lab.wordpress import start_lab
from tests.support import shared


@pytest.fixture(scope="session")
def lab():
    """Makes real WordPress sites; see tests/lab/wordpress.py."""
    with start_lab() as started:
        yield started


@pytest.fixture(scope="session")
def theme_test_site(lab):
    """A site with WordPress's theme test data. Tests share it, so none may edit it."""
    return lab.site(read_export(shared("lab/theme-unit-test.xml")))


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """The demo's corpus. Tests share it, so none may change it."""
    build_corpus([ARCHIVE], folder := tmp_path_factory.mktemp("built") / "demo", SETTINGS)
    return folder


@pytest.fixture(autouse=True)
def deposit_cache(tmp_path_factory, monkeypatch):
    """No test unpacks a deposit into the user's own cache."""
    folder = tmp_path_factory.getbasetemp() / "cache"
    monkeypatch.setattr("flux.corpus.deposits.user_cache_path", lambda *_, **__: folder)
    return folder / "deposits"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    """Refusals cost this process milliseconds, unless a server names a time."""
    monkeypatch.setattr("flux.net.pauses.FIRST_PAUSE", 0.01)
    monkeypatch.setattr("flux.net.pauses.POLL", 0.005)


@pytest.fixture(autouse=True, scope="session")
def loopback_only():
    """To this process, no other machine exists, whatever a blog under test links to."""
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def is_loopback(host):
        name = host.decode() if isinstance(host, bytes) else host or "localhost"
        address = parse_address(name)
        return address.is_loopback if address else name == "localhost"

    def look_up_locally(host, *arguments, **options):
        if not is_loopback(host):
            raise socket.gaierror(socket.EAI_NONAME, "tests stay on loopback")
        return look_up(host, *arguments, **options)

    def connect_locally(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6) and not is_loopback(address[0]):
            raise ConnectionRefusedError("tests stay on loopback")
        return connect(self, address)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", look_up_locally)
        patch.setattr(socket.socket, "connect", connect_locally)
        yield
