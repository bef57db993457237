"""Small HTTP servers on loopback, for faults that a real WordPress cannot be made to show.

with serve({"/": page("Hello"), "/old": redirect("/"), "/slow": drip()}) as site:
    ...  # fetch site.url + "old"
    assert site.paths == ["/robots.txt", "/old", "/"]

An answer is a function of the request handler. Paths without one get `default`.
"""

import socket
import ssl
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from socketserver import TCPServer

import trustme

HTML = {"Content-Type": "text/html; charset=utf-8"}


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    time: float  # time.monotonic()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.requests.append(Seen(self.command, self.path, self.headers, time.monotonic()))
        answer = site.routes.get(self.path) or site.routes.get(self.path.partition("?")[0])
        (answer or site.default)(self)

    do_HEAD = do_CONNECT = do_GET

    def begin(self, status, headers):
        """Send status and headers: a dict, or pairs."""
        self.send_response_only(status)
        for name, value in headers.items() if isinstance(headers, dict) else headers:
            self.send_header(name, str(value))
        self.end_headers()

    def handle(self):
        with suppress(OSError):  # clients hang up on faulty answers
            super().handle()

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, routes, default, host, tls):
        assert ip_address(host).is_loopback
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.routes, self.default, self.requests = routes, default, []
        self.stopped = threading.Event()
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}/"

    def server_bind(self):
        TCPServer.server_bind(self)  # without HTTPServer's reverse look-up

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def gaps(self):
        times = [request.time for request in self.requests]
        return [times[index] - times[index - 1] for index in range(1, len(times))]


@contextmanager
def serve(routes=None, *, default=None, host="127.0.0.1", tls=None):
    """Run a site. Its `routes` may be changed meanwhile. `tls` is a server's SSLContext."""
    with Site(
        {} if routes is None else routes, default or page("Not found", 404), host, tls
    ) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.stopped.set()
            site.shutdown()


def trusted_tls(name, folder, monkeypatch):
    """A server's SSLContext, from an authority that clients trust until the test ends."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca.pem"))
    return context


@contextmanager
def refusing(host="127.0.0.1", port=0):
    """The URL of a port that is ours, and where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind((host, port))
        yield f"http://{host}:{reserved.getsockname()[1]}/"


def page(body="", status=200, headers=None):
    content = body.encode() if isinstance(body, str) else body

    def answer(handler):
        handler.begin(status, HTML | {"Content-Length": len(content)} | (headers or {}))
        if handler.command != "HEAD":
            handler.wfile.write(content)

    return answer


def redirect(location, status=301):
    return page("", status, {"Location": location})


def in_turn(*answers):
    """Each answer once, and then the last for ever."""
    waiting = list(answers)
    return lambda handler: (waiting.pop(0) if len(waiting) > 1 else waiting[0])(handler)


def delayed(seconds, answer):
    def later(handler):
        handler.server.stopped.wait(seconds)
        answer(handler)

    return later


def raw(data):
    """Send these bytes, whatever they are, and hang up."""

    def answer(handler):
        handler.close_connection = True
        handler.wfile.write(data)

    return answer


def cut(body=b"<html><body><p>The first half"):
    """Promise twice as much as is sent."""
    head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {2 * len(body)}\r\n\r\n"
    return raw(head.encode() + body)


def endless(piece=b"<p>and so on</p>" * 4096, pause=0.0):
    def answer(handler):
        handler.begin(200, HTML | {"Connection": "close"})
        while not handler.server.stopped.wait(pause):
            handler.wfile.write(piece)

    return answer


def drip():
    return endless(b".", 0.02)


def silence():
    return delayed(3600, raw(b""))


def bomb(mebibytes=1024):
    """A gzip body that expands a thousandfold. Its checksum is never reached, and left out."""
    packer = zlib.compressobj(wbits=31)
    first, further = (
        packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    return page(first + further * (mebibytes - 1), headers={"Content-Encoding": "gzip"})
