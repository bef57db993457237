#!/usr/bin/env python3
"""Record the archive of `flux demo`: flux crawls a real WordPress filled from demo_blogs/.

Run it with the Python of .venv. The blogs are reached through a proxy on loopback, which gives
them their public names; no name is looked up and no request leaves the machine.
With `--corpus FILE`, the whole corpus is packed for tests/corpora/ instead.
"""

import argparse
import os
import socket
import tarfile
import tempfile
import threading
import tomllib
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

from extract.record import to_record
from flux import Corpus
from flux.demo import ARCHIVE
from flux.files import atomic_write
from flux.lines import json_line
from flux.pipeline.build import build_corpus
from flux.settings import Settings
from flux.warc.reader import read_captures
from tests.lab.content import Comment, Post
from tests.lab.wordpress import Guise, start_lab

HERE = Path(__file__).resolve().parent

# The posts were made before the blog had its name, and feeds show the address of that time.
_SET_GUIDS = """$GLOBALS['wpdb']->query("UPDATE wp_posts SET guid = CONCAT('$data?p=', ID)");"""


def comments(described):
    return [Comment(**each | {"replies": comments(each.get("replies", []))}) for each in described]


def serve(lab, path):
    blog = tomllib.loads(path.read_text(encoding="utf-8"))
    posts = [
        Post(**{"author": blog["author"]} | post | {"comments": comments(post.get("comments", []))})
        for post in blog["posts"]
    ]
    site = lab.site(posts, **blog["options"])
    site.php(_SET_GUIDS, blog["origin"] + blog["path"])
    return site.serve(Guise(**blog["guise"]), origin=blog["origin"], path=blog["path"])


@contextmanager
def reachable(blogs):
    """Make the blogs' names lead to their servers, and every other name nowhere."""
    servers = {urlsplit(blog.url).netloc: urlsplit(blog.server).netloc for blog in blogs}
    real_lookup = socket.getaddrinfo

    def lookup(host, *arguments, **options):
        if host not in (*servers, "127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror(socket.EAI_NONAME, f"{host} is not a blog of the demo")
        return real_lookup("127.0.0.1", *arguments, **options)

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            _, _, host, target = self.path.split("/", 3)
            with closing(HTTPConnection(servers[host])) as server:
                server.request(self.command, f"/{target}", headers=self.headers)
                answer = server.getresponse()
                self.send_response_only(answer.status, answer.reason)
                for header in answer.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer.read())

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{proxy.server_port}"
        environment = {"http_proxy": address, "https_proxy": address, "no_proxy": ""}
        with mock.patch("socket.getaddrinfo", lookup), mock.patch.dict(os.environ, environment):
            yield
        proxy.shutdown()


def save_archive(corpus):
    with atomic_write(ARCHIVE) as archive:
        for path in sorted(corpus.glob("warc/**/*.warc.gz")):
            archive.write(path.read_bytes())
    responses = sum(1 for _ in read_captures(ARCHIVE))
    print(f"{ARCHIVE}: {responses} responses, {ARCHIVE.stat().st_size:,} bytes")


def save_corpus(corpus, target):
    """With the records that it gives today, which later versions are held to."""
    records = corpus.with_name("records.jsonl")
    lines = (json_line(to_record(post)) for post in Corpus(corpus).posts(dropped=True))
    records.write_text("".join(lines), encoding="utf-8")
    with tarfile.open(target, "w:gz") as packed:
        for path in (corpus, records):
            packed.add(path, path.name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, metavar="FILE")
    target = parser.parse_args().corpus
    with ExitStack() as stack:
        lab = stack.enter_context(start_lab())
        corpus = Path(stack.enter_context(tempfile.TemporaryDirectory()), "corpus")
        blogs = [
            stack.enter_context(serve(lab, path)) for path in sorted(HERE.glob("demo_blogs/*"))
        ]
        with reachable(blogs):
            build_corpus(
                [blog.url for blog in blogs], corpus, Settings(delay=0, allow_private=True)
            )
        if target:
            save_corpus(corpus, target)
        else:
            save_archive(corpus)


if __name__ == "__main__":
    main()
