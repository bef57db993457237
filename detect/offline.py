"""What URLs alone say. Other software uses WordPress's permalinks too, so they are only hints."""

import re
from collections.abc import Mapping
from math import log2, prod
from typing import NamedTuple

from detect import paths
from detect.address import Address, split
from detect.api import WPCOM_HOST, parse_api_url
from detect.base import core_depth
from detect.verdict import CERTAIN, WEIGHTS, Verdict

_MOST_FROM_HINTS = 0.85
_WPCOM_BLOG = re.compile(r"([a-z0-9-]{4,})(?:\.files)?(\.wordpress\.com|\.wpcomstaging\.com)")
_WPCOM_SERVICE = re.compile(r"[a-z]{2}-[a-z]{2}|public-api|r-login|subscribe|signup|widgets")
# Each matches from the end of the base.
_STRUCTURES = {
    "day-permalink": re.compile(rf"/{paths.YEAR}/{paths.MONTH}/{paths.DAY}/[^/.]+(?:/|$)"),
    "month-permalink": re.compile(rf"/{paths.YEAR}/{paths.MONTH}/(?!\d\d(?:/|$))[^/.]+(?:/|$)"),
    "numeric-permalink": re.compile(rf"/{paths.ARCHIVES}/\d+$"),
    "wordpress-listing": re.compile(
        rf"/(?:category|tag|author)/[^/]|/{paths.YEAR}/{paths.MONTH}(?:/{paths.DAY})?$"
    ),
}
_NAME = re.compile(r"/[^/.]+-[^/.]+")


class Hint(NamedTuple):
    name: str  # a key of WEIGHTS
    base: str | None  # where the blog would begin, if the URL shows that

    @property
    def certain(self) -> bool:
        return WEIGHTS[self.name] >= CERTAIN


def read_url(url: str) -> Hint | None:
    """The strongest sign of WordPress in a URL."""
    address = split(url)
    if not address.host:
        return None
    if api := parse_api_url(url):
        return Hint("wordpress-path", api[0])
    if (host := _WPCOM_BLOG.fullmatch(address.host)) and not _WPCOM_SERVICE.fullmatch(host[1]):
        return Hint("wordpress.com-host", f"https://{host[1]}{host[2]}/")
    if (depth := core_depth(address)) is not None:
        # Uploads keep their place when a site leaves WordPress, and CDNs mirror them.
        name = "uploads" if address.segments[depth] == "wp-content" else "wordpress-path"
        return Hint(name, address.folder(depth))
    return None if address.host == WPCOM_HOST else _permalink(address)


def judge_url(url: str, hints: Mapping[Hint, int]) -> Verdict:
    """Yes or unknown, never no. `hints` counts what the distinct URLs of the same host show."""
    own, address = read_url(url), split(url)
    counted = own and not own.certain and own.name in (hint.name for hint in hints)
    counts = hints if own is None or counted else {own: 1, **hints}
    proofs = [
        hint
        for hint in counts
        if hint.certain and (hint == own or address.is_below(split(hint.base or "")))
    ]
    tally: dict[str, int] = {}
    for hint, count in counts.items():
        if not hint.certain:
            tally[hint.name] = tally.get(hint.name, 0) + count
    evidence = tuple(sorted(tally, key=lambda name: (-WEIGHTS[name], name)))
    if proofs:
        proof = max(proofs, key=lambda hint: (len(split(hint.base or "").segments), hint))
        return Verdict(
            wordpress="yes",
            confidence=WEIGHTS[proof.name],
            blog=proof.base,
            hosted=proof.name == "wordpress.com-host",
            evidence=(proof.name, *evidence),
        )
    # URLs of one shape are no independent witnesses: ten count for about two.
    doubt = prod((1 - WEIGHTS[name]) ** (1 + log2(tally[name]) / 3) for name in evidence)
    confidence = min(round(1 - doubt, 2), _MOST_FROM_HINTS)
    blog = own.base if own else None
    return Verdict(wordpress="unknown", confidence=confidence, blog=blog, evidence=evidence)


def _permalink(address: Address) -> Hint | None:
    path = paths.normal(address.segments)
    numbers = (address.parameters.get(name, "") for name in ("p", "page_id"))
    if any(map(str.isdigit, numbers)) and (
        address.slash or not path or path.endswith("/index.php")
    ):
        return Hint("plain-permalink", _base(address, path))
    for name, structure in _STRUCTURES.items():
        if found := structure.search(path):
            return Hint(name, _base(address, path[: found.start()]))
    if address.slash and _NAME.fullmatch(path.removeprefix("/index.php")):
        return Hint("name-permalink", None)
    return None


def _base(address: Address, path: str) -> str:
    return address.folder(path.removesuffix("/index.php").count("/"))
