"""A URL taken apart, and the keys under which its spellings are one."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

import idna

# Parameters that say who is asking, not what for.
_TRACKING = re.compile(
    r"(?:utm_|pk_|mtm_|piwik_|hsa_|__?hs|wt_).*|mc_[ce]id|(?:fb|g|d|y|ms|tw|tt)clk?id"
    r"|[gw]braid|igshid|srsltid|gad_source|_ga|_gl|ref|fb_(?:ref|source|action_\w+)|doing_wp_cron"
    r"|(?:php|asp|j)?sess(?:ion)?_?id\w*|cfid|cftoken|oscsid|zenid",
    re.IGNORECASE,
)
_SID = re.compile(r"sid=\w{16,}", re.IGNORECASE)  # a short one may number an article
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/]*", re.IGNORECASE)
_PLAIN = re.compile(r"[A-Za-z0-9_.~-]*")


class Address(NamedTuple):
    origin: str  # scheme and host, as written; empty if this is no web address
    host: str  # lower case ASCII, without www; with the port unless it is a default
    segments: tuple[str, ...]  # of the path, as written, without empty ones
    slash: bool  # whether the path ends in one
    query: tuple[str, ...]  # each name=value as written, without tracking and sessions

    @property
    def parameters(self) -> dict[str, str]:
        return dict(pair.partition("=")[::2] for pair in self.query)

    def folder(self, depth: int) -> str:
        """The URL of the first `depth` segments, ending in a slash."""
        return "/".join((self.origin, *self.segments[:depth], ""))

    def shared_depth(self, other: Address) -> int:
        """How many leading segments the two have in common."""
        for depth, (ours, theirs) in enumerate(zip(self.segments, other.segments, strict=False)):
            if ours != theirs and _spell(ours) != _spell(theirs):
                return depth
        return min(len(self.segments), len(other.segments))

    def is_below(self, base: Address) -> bool:
        same_host = bool(self.host) and self.host == base.host
        return same_host and self.shared_depth(base) == len(base.segments)


NOWHERE = Address("", "", (), False, ())


@lru_cache(maxsize=256)  # callers ask about the same blog and page again and again
def split(url: str) -> Address:
    """Take an http or https URL apart; anything else is `NOWHERE`."""
    try:
        parts = urlsplit(url.strip().replace("&#038;", "&").replace("&amp;", "&"))
        name, port = parts.hostname, parts.port
    except ValueError:
        return NOWHERE
    if parts.scheme not in ("http", "https") or not name:
        return NOWHERE
    path = _PATH_SESSION.sub("", parts.path)
    pairs = parts.query.split("&")
    return Address(
        origin=f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}",
        host=_host_key(name, port),
        segments=_segments(path),
        slash=path.endswith("/"),
        query=tuple(p for p in pairs if p and not _is_tracking(p)),
    )


@lru_cache(maxsize=2048)  # the pages of a blog link to the same addresses
def url_key(url: str) -> str:
    """One key for all spellings of a URL; text that is no web address is its own key.

    It ignores the scheme, www, a default port, the fragment, percent-encoding, a trailing slash
    or index.php, the order of parameters, and those for tracking and sessions.
    """
    address = split(url)
    if not address.host:
        return url
    pairs = sorted("=".join(map(_spell, pair.split("=", 1))) for pair in address.query)
    return _path_key(address) + ("?" + "&".join(pairs) if pairs else "")


def blog_key(base: str) -> str:
    """What identifies a blog: host and base path, as in `example.org/blog`."""
    address = split(base)
    return _path_key(address) if address.host else base


def host_key(url: str) -> str:
    """The host as `url_key` spells it; empty if `url` is no web address."""
    return split(url).host


def belongs_to(url: str, blog: str) -> bool:
    """Whether `url` is at or below the blog's base URL."""
    return split(url).is_below(split(blog))


def _is_tracking(pair: str) -> bool:
    return bool(_TRACKING.fullmatch(pair.partition("=")[0]) or _SID.fullmatch(pair))


def _host_key(name: str, port: int | None) -> str:
    name = (unquote(name).lower() if "%" in name else name).rstrip(".")
    if not name.isascii():
        with suppress(UnicodeError):
            name = idna.encode(name, uts46=True).decode()
    name = f"[{name}]" if ":" in name else name.removeprefix("www.")
    return name if port in (None, 80, 443) else f"{name}:{port}"


def _segments(path: str) -> tuple[str, ...]:
    segments: list[str] = []
    for segment in path.split("/"):
        if segment == "..":
            del segments[-1:]
        elif segment in ("http:", "https:"):  # an archive's URL holds the original one
            segments.append(f"{segment}/")
        elif segment not in ("", "."):
            segments.append(segment)
    return tuple(segments)


def _path_key(address: Address) -> str:
    segments = address.segments
    if segments[-1:] == ("index.php",):
        segments = segments[:-1]
    return "/".join((address.host, *map(_spell, segments)))


def _spell(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    return quote(unquote_to_bytes(text.encode(errors="surrogatepass")), safe="")
