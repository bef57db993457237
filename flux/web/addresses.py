"""Addresses as their blogs' readers know them: in their own letters."""

import re
from urllib.parse import unquote

import idna


def readable_address(url: str) -> str:
    """A URL without its scheme."""
    host, slash, path = re.sub(r"^https?://(?:www\.)?|/$", "", url).partition("/")
    decoded = unquote(path)
    is_legible = decoded.isprintable() and "\ufffd" not in decoded
    return _unicode_host(host) + slash + (decoded if is_legible else path)


def with_unicode_hosts(message: str) -> str:
    return re.sub(r"(?<=://)[\w.-]+", lambda host: _unicode_host(host[0]), message)


def _unicode_host(host: str) -> str:
    return re.sub(r"\bxn--[a-z\d-]+", _unicode_label, host)


def _unicode_label(label: re.Match[str]) -> str:
    try:
        return idna.decode(label[0])
    except UnicodeError:
        return label[0]
