"""The token reaches neither another port nor the arguments of a process. Tried in Chromium."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from flux.web.server import serving
from tests.servers import serve
from tests.support import FLUX


def test_another_port_gets_nothing_that_opens_the_server(browser, demo_folder):
    with browser.new_context() as context, serve() as other, serving(demo_folder, 0) as address:
        origin, _, token = address.partition("/?token=")
        tab = context.new_page()
        tab.goto(f"{origin}/search?q=Wasser&token={token}")
        assert tab.url == f"{origin}/search?q=Wasser"
        with tab.expect_navigation():
            tab.evaluate("url => { location = url }", other.url)
        tab.goto(other.url)
        assert len(other.requests) >= 2
        for request in other.requests:
            assert not {"cookie", "authorization"} & {*map(str.lower, request.headers)}
            assert request.headers.get("referer") in (None, other.url)  # its own, for its icon
        assert context.cookies() == []
        assert context.new_page().goto(f"{origin}/blogs").status == 200


def test_a_browser_is_signed_in_again_after_a_restart(browser, demo_folder):
    with browser.new_context() as context:
        tab, port = context.new_page(), 0
        for _ in range(2):
            with serving(demo_folder, port) as address:
                port = urlsplit(address).port
                assert tab.goto(f"http://127.0.0.1:{port}/").status == 403
                tab.goto(address)
                assert tab.goto(f"http://127.0.0.1:{port}/blogs").status == 200


def test_the_browser_is_opened_by_a_private_file(browser, demo_folder, tmp_path):
    (opener := tmp_path / "opener").write_text(
        f"#!{sys.executable}\nimport sys; print(sys.argv[1])"
    )
    opener.chmod(0o700)
    command, env = (
        [FLUX, "serve", demo_folder, "--port", "0"],
        {**os.environ, "BROWSER": str(opener)},
    )
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            origin, _, token = server.stdout.readline().strip().partition("/?token=")
            argument = server.stdout.readline().strip()
            assert token not in argument
            folder = Path(urlsplit(argument).path).parent
            assert folder.stat().st_mode & 0o077 == 0
            with browser.new_context() as context:
                (tab := context.new_page()).goto(argument, wait_until="commit")
                expect(tab).to_have_url(f"{origin}/")
                tab.get_by_role("link", name="Explore").first.click()
                expect(tab.get_by_label("Query")).to_be_visible()
            server.send_signal(signal.SIGINT)
            server.wait(60)
            assert not folder.exists()
        finally:
            if server.is_running():
                server.kill()
