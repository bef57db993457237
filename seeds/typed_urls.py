"""A URL as somebody typed it, made fit to be requested.

courlan cannot do this: it sorts and escapes queries, and takes `?u=http://b.org/` for the URL.
"""

import re
from functools import cache, lru_cache
from ipaddress import IPv4Address, IPv6Address
from typing import Any
from urllib.parse import quote, unquote

import idna

_LONGEST_HOST = 254
MAX_LENGTH = 8000  # what RFC 9110 asks servers to accept

_WRAPPING = {"<": ">", '"': '"', "'": "'", "“": "”", "„": "“", "‘": "’", "«": "»", "(": ")"}
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"
_PARTS = re.compile(r"(?:([a-zA-Z][a-zA-Z0-9+-]*):/{1,3}|//)?([^/?#]*)([^#]*)")
_AUTHORITY = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_UNUSABLE = re.compile(r"[\s\x00-\x1f\x7f\ud800-\udfff\ufffd]")
_NEEDS_ESCAPE = re.compile(r"[^A-Za-z0-9_.~!$&'()*+,;=:@/?%\[\]-]")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_PRIVATE_SUFFIXES = {"localhost", "local", "test", "example", "invalid", "internal", "lan"}


class BadUrl(ValueError):
    """The text is no web address. The message says why."""


def parse_url(text: str) -> str:
    """An absolute, all-ASCII http(s) URL without a fragment. Path and query keep their meaning.

    A missing scheme becomes http: servers that prefer https redirect, and old ones have no other.
    """
    text = _unwrapped(text)
    if len(text) > MAX_LENGTH:
        raise BadUrl(f"longer than {MAX_LENGTH} characters")
    if not text or _UNUSABLE.search(text):
        raise BadUrl("not a URL")
    parts = _PARTS.match(text)
    assert parts, "every part is optional"
    scheme, authority, rest = parts.groups()
    if scheme and scheme.lower() not in _DEFAULT_PORTS:
        raise BadUrl(f"the scheme is {scheme}, not http or https")
    if _NEEDS_ESCAPE.search(rest):
        rest = quote(rest, safe="!$&'()*+,;=:@/?%[]")
    return _origin(scheme, authority) + (rest if rest.startswith("/") else f"/{rest}")


def _unwrapped(text: str) -> str:
    text = text.strip().strip(_INVISIBLE).strip()
    while 1 < len(text) <= MAX_LENGTH and _WRAPPING.get(text[0]) == text[-1]:
        text = text[1:-1].strip()
    return text


@lru_cache(maxsize=4096)
def _origin(scheme: str | None, authority: str) -> str:
    if "@" in authority:
        raise BadUrl("a URL with a user name" if scheme else "an e-mail address, not a URL")
    if not (parts := _AUTHORITY.fullmatch(authority)) or int(parts[2] or 0) > 65535:
        raise BadUrl("the port is not valid" if scheme else "not a URL")
    host, port = _ascii_host(parts[1]), int(parts[2] or 0)
    if not (scheme or _is_known_kind_of_host(host)):
        raise BadUrl("not a URL")
    if not _is_address(host) and (not _HOST.fullmatch(host) or host.split(".")[-1].isdigit()):
        raise BadUrl("the host name is not valid" if host else "the host name is missing")
    scheme = (scheme or ("https" if port == 443 else "http")).lower()
    return f"{scheme}://{host}" + ("" if port in (0, _DEFAULT_PORTS[scheme]) else f":{port}")


def _ascii_host(host: str) -> str:
    host = unquote(host).removesuffix(".")
    if host.isascii() or len(host) > _LONGEST_HOST:  # encoding it would take quadratic time
        return host.lower()
    try:
        return idna.encode(host, uts46=True).decode()
    except UnicodeError:
        return host  # which the caller refuses


def _is_address(host: str) -> bool:
    if not (host[-1:].isdigit() or host.endswith("]")):
        return False
    kind = IPv6Address if host.startswith("[") else IPv4Address
    try:
        kind(host[1:-1] if kind is IPv6Address else host)
    except ValueError:
        return False
    return "%" not in host


def _is_known_kind_of_host(host: str) -> bool:
    """Without a scheme, only its ending tells `anna.blog` from `notes.txt` or `anna.meier`."""
    name, _, ending = host.rpartition(".")
    if host == "localhost" or _is_address(host):
        return True
    return bool(name) and (ending in _PRIVATE_SUFFIXES or bool(_suffixes().publicsuffix(host)))


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # parsing the list takes a moment

    # The list's private section would make each customer of a platform a domain.
    return PublicSuffixList(accept_unknown=False, only_icann=True)


def is_public_suffix(host: str) -> bool:
    """Whether anybody can register names below this one, as with `at` and `co.uk`."""
    return bool(_suffixes().publicsuffix(host) == host)


def registered_domain(host: str) -> str | None:
    """The name that someone pays for: `wordpress.com` for `anna.wordpress.com`."""
    domain: str | None = _suffixes().privatesuffix(host, accept_unknown=True)
    return None if _is_address(host) else domain
