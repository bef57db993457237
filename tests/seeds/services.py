"""Real pywb and Searx on loopback, set up so that neither reaches anything else.

pywb is what Common Crawl runs, and here it reads the same kind of index files. A front gives it
the addresses of the public services, and puts its CDX answers into the Internet Archive's form.
"""

import gzip
import json
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

import requests

from tests.archives import response
from tests.servers import page, serve
from tests.support import ROOT, program, require

BLOCK = 4  # index lines in a block; pywb pages by blocks
BLOCKS_IN_SHARD = 5
_INSTALL_PYWB = ".venv/pywb/bin/pip install pywb 'setuptools<80'"


class Archived(NamedTuple):
    url: str
    response: bytes = response("<p>A page</p>")
    time: str = "2020-01-02T03:04:05Z"
    languages: str = ""


def parameters(path):
    return {name: values[-1] for name, values in parse_qs(urlsplit(path).query).items()}


def json_page(value, status=200, headers=None):
    return page(json.dumps(value), status, {"Content-Type": "application/json"} | (headers or {}))


def ranged(content):
    def answer(handler):
        first, last = map(int, re.findall(r"\d+", handler.headers["Range"]))
        part = content[first : last + 1]
        extent = {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(content)}"}
        (page(part, 206, extent) if part else page("", 416))(handler)

    return answer


def index_files(lines, size=BLOCK):
    """Sorted CDXJ lines as Common Crawl publishes them: shards of gzip blocks, and cluster.idx."""
    files, cluster = {}, []
    for number, start in enumerate(range(0, len(lines), size)):
        shard = f"cdx-{number // BLOCKS_IN_SHARD:05}.gz"
        block = gzip.compress("".join(f"{x}\n" for x in lines[start : start + size]).encode())
        key, offset = " ".join(lines[start].split(" ")[:2]), len(files.get(shard, b""))
        cluster.append(f"{key}\t{shard}\t{offset}\t{len(block)}\t{number + 1}\n")
        files[shard] = files.get(shard, b"") + block
    return files | {"cluster.idx": "".join(cluster).encode()}


@contextmanager
def web_archive(folder, crawls):
    """A site that is both Common Crawl and the Wayback Machine.

    `crawls` maps ids, newest first, to lists of `Archived`. Routes added to the site come first.
    """
    wayback = shutil.which("wayback", path=ROOT / ".venv/pywb/bin") or shutil.which("wayback")
    require(wayback, f"pywb is missing: python -m venv .venv/pywb && {_INSTALL_PYWB}")
    indexer, routes = Path(wayback).resolve().with_name("cdx-indexer"), {}
    lines = _index(folder, crawls, indexer)
    for crawl in crawls:
        routes[f"/{crawl}.warc.gz"] = ranged((folder / f"{crawl}.warc.gz").read_bytes())
        files = index_files([line for line in lines if f'"{crawl}.warc.gz"' in line])
        (folder / crawl).mkdir()
        (folder / crawl / "cluster.loc").write_text("".join(f"{n}\t{n}\n" for n in files))
        for name, content in files.items():
            (folder / crawl / name).write_bytes(content)
            routes[f"/cc-index/collections/{crawl}/indexes/{name}"] = ranged(content)
    collections = {"web": {"index": "./all.cdxj", "archive_paths": "./"}} | {
        crawl: {"index": {"type": "zipnum", "path": f"{crawl}/cluster.idx", "max_blocks": 2}}
        for crawl in crawls
    }
    config = {"collections": collections, "cdx_api_endpoint": "-index", "framed_replay": False}
    (folder / "config.yaml").write_text(json.dumps(config))
    listed = [{"id": c, "cdx-api": f"https://index.example/{c}-index"} for c in crawls]
    port = _free_port()
    with _running([wayback, "--bind", "127.0.0.1", "--port", str(port)], folder, port) as pywb:
        routes["/collinfo.json"], routes["/cdx/search/cdx"] = json_page(listed), _wayback_cdx(pywb)
        with serve(routes, default=_forward(pywb)) as site:
            yield site


def _index(folder, crawls, indexer):
    languages = {}
    for crawl, captures in crawls.items():
        with (folder / f"{crawl}.warc.gz").open("wb") as warc:
            for capture in captures:
                languages[f"{crawl}.warc.gz", str(warc.tell())] = capture.languages
                head = (
                    f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {capture.url}\r\n"
                    f"WARC-Date: {capture.time}\r\nContent-Type: application/http\r\n"
                    f"Content-Length: {len(capture.response)}\r\n\r\n"
                )
                warc.write(gzip.compress(head.encode() + capture.response + b"\r\n\r\n"))
    command = [indexer, "--cdxj", "--sort", *(f"{crawl}.warc.gz" for crawl in crawls)]
    lines = []
    for line in subprocess.check_output(command, cwd=folder, text=True).splitlines():
        key, timestamp, fields = line.split(" ", 2)
        fields = json.loads(fields)
        if stated := languages[fields["filename"], fields["offset"]]:
            fields["languages"] = stated
        lines.append(f"{key} {timestamp} {json.dumps(fields)}")
    (folder / "all.cdxj").write_text("".join(f"{line}\n" for line in lines))
    return lines


def _forward(server):
    def answer(handler):
        with requests.get(server + handler.path, allow_redirects=False, stream=True) as reply:
            body = reply.raw.read()
        framing = ("content-length", "transfer-encoding", "connection")
        headers = [pair for pair in reply.raw.headers.items() if pair[0].lower() not in framing]
        handler.begin(reply.status_code, [*headers, ("Content-Length", len(body))])
        handler.wfile.write(body)

    return answer


def _wayback_cdx(pywb, most=7):
    """pywb matches, filters and dates; the rows, `collapse` and resume keys are made here."""
    header = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]
    names = ["urlkey", "timestamp", "url", "mime", "status", "digest", "length"]

    def answer(handler):
        asked = parameters(handler.path)
        filters = parse_qs(urlsplit(handler.path).query).get("filter", [])
        query = [(name, asked[name]) for name in ("url", "output", "from", "to") if name in asked]
        query += [("filter", f"~{whole}$") for whole in filters]
        reply = requests.get(f"{pywb}/web-index?{urlencode(query)}")
        rows = [[json.loads(line)[name] for name in names] for line in reply.text.splitlines()]
        if asked.get("collapse") == "urlkey":
            rows = [next(group) for _, group in groupby(rows, key=lambda row: row[0])]
        start = int(asked.get("resumeKey", "a+b) 0").removeprefix("a+b) "))
        end = start + min(int(asked["limit"]), most)
        more = [[], [f"a+b) {end}"]] if end < len(rows) else []
        json_page([header, *rows[start:end], *more] if rows else [])(handler)

    return answer


@contextmanager
def searx(folder, engines):
    """Debian's Searx with only these engines, which map names to JSON sites on loopback."""
    command, port = program("searx-run", "searx"), _free_port()
    shared = Path("/usr/share/python3-searx")
    settings = {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": ""}
        | {"ban_time_on_fail": 0, "max_ban_time_on_fail": 0},
        "server": {"port": port, "bind_address": "127.0.0.1", "secret_key": "only for tests"}
        | {"base_url": False, "image_proxy": False, "http_protocol_version": "1.0"},
        "ui": {"static_path": str(shared / "static"), "templates_path": str(shared / "templates")}
        | {"default_theme": "oscar", "default_locale": ""},
        "outgoing": {"request_timeout": 30.0, "useragent_suffix": ""},
        "engines": [
            {"name": name, "shortcut": name, "engine": "json_engine", "categories": "general"}
            | {"search_url": f"{url}?q={{query}}&page={{pageno}}", "paging": True}
            | {"url_query": "url", "title_query": "url", "content_query": "url"}
            | {"enable_http": True}
            for name, url in engines.items()
        ],
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
    }
    (folder / "settings.yml").write_text(json.dumps(settings))
    with _running([command], folder, port, SEARX_SETTINGS_PATH="settings.yml") as url:
        yield url


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _running(command, folder, port, **environment):
    environment["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # or pywb would download the list
    with (folder / "log").open("wb") as log:
        options = {"cwd": folder, "env": os.environ | environment, "stdout": log, "stderr": log}
        server = subprocess.Popen(command, **options)
    try:
        deadline = time.monotonic() + 90
        while not _accepts(port):
            assert server.poll() is None and time.monotonic() < deadline, (
                folder / "log"
            ).read_text()
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
