"""A harvest goes the same ways as a build."""

import pytest

from flux.errors import UsageError
from flux.harvest.access import access_to
from seeds.failures import ServiceError
from seeds.service import Service
from tests.servers import Handler, page, serve, trusted_tls


def fetch(url):
    return Service(access_to(url, None, 5, 0), 0).ask(url, lambda reply: reply.body)


def test_the_authority_of_the_environment_is_trusted_and_no_other(tmp_path, monkeypatch):
    with serve(default=page("Hello"), tls=trusted_tls("127.0.0.1", tmp_path, monkeypatch)) as site:
        assert fetch(site.url) == b"Hello"
        (tmp_path / "other").mkdir()
        trusted_tls("127.0.0.1", tmp_path / "other", monkeypatch)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        with pytest.raises(ServiceError, match="SSL_CERT_FILE"):
            fetch(site.url)


def test_a_proxy_is_used_unless_the_host_is_exempt(monkeypatch):
    with serve(default=page("Direct")) as site, serve(default=page("Proxied")) as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.port}")
        assert fetch(site.url) == b"Proxied"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert fetch(site.url) == b"Direct"
        monkeypatch.setenv("http_proxy", "ftp://127.0.0.1")
        with pytest.raises(UsageError, match="HTTP_PROXY"):
            fetch(site.url)


def test_a_socks_proxy_is_asked_for_the_name(monkeypatch):
    asked = []

    class Socks(Handler):
        def handle(self):
            _, methods = self.rfile.read(2)
            self.rfile.read(methods)
            self.wfile.write(b"\5\0")
            *_, length = self.rfile.read(5)
            asked.append(self.rfile.read(length + 2)[:length])
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            super().handle()

    with serve(default=page("Proxied")) as proxy:
        proxy.RequestHandlerClass = Socks
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.port}")
        assert fetch("http://index.localhost/") == b"Proxied"
    assert asked == [b"index.localhost"]
