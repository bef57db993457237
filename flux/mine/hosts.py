"""The host and the pay-level domain of a URL."""

import re
from functools import cache, lru_cache
from typing import Any

from detect.urls import host_key

_ORIGIN = re.compile(r"[^/]*//[^/?#]*")


def host_of(url: str) -> str:
    """In lower case and without www; empty if `url` is no web address."""
    origin = _ORIGIN.match(url)
    return _host(origin[0]) if origin else ""


@lru_cache(maxsize=1 << 16)
def domain_of(host: str) -> str:
    """The name that someone pays for: `wordpress.com` for `anna.wordpress.com`."""
    name = re.sub(r":\d+$", "", host)
    if name.startswith("[") or name.replace(".", "").isdigit():
        return name
    return _suffixes().privatesuffix(name) or name


_host = lru_cache(maxsize=1 << 16)(host_key)


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # parsing the list takes a moment

    return PublicSuffixList(only_icann=True)
