"""Small WARC files, written byte by byte so that they can also be wrong."""

import gzip


def response(body, headers=("Content-Type: text/html; charset=utf-8",), status=200):
    body = body.encode() if isinstance(body, str) else body
    return "\r\n".join([f"HTTP/1.1 {status} X", *headers, "", ""]).encode() + body


def record(url, block, *fields, kind="response", length=None):
    head = [
        "WARC/1.1",
        f"WARC-Type: {kind}",
        f"WARC-Target-URI: {url}",
        "WARC-Date: 2024-05-06T07:08:09Z",
        *fields,
        f"Content-Length: {len(block) if length is None else length}",
    ]
    return "\r\n".join([*head, "", ""]).encode() + block + b"\r\n\r\n"


def pack(records):
    return b"".join(gzip.compress(one, mtime=0) for one in records)


def write_warc(path, pages):
    """Write `pages`, which maps URLs to HTML text or to the bytes of a whole response."""
    blocks = {url: response(page) if isinstance(page, str) else page for url, page in pages.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pack(record(url, block) for url, block in blocks.items()))
    return path
