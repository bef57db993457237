"""The proxies that the environment names."""

import urllib.request

import httpx

from flux.errors import UsageError
from flux.net.target import Target


class Proxies:
    def __init__(self) -> None:
        named = urllib.request.getproxies()
        self._by_scheme = {
            scheme: _parse(scheme, named[scheme])
            for scheme in named.keys() & {"http", "https", "all"}
        }

    def to(self, target: Target) -> httpx.Proxy | None:
        proxy = self._by_scheme.get(target.parts.scheme) or self._by_scheme.get("all")
        if proxy and urllib.request.proxy_bypass(target.parts.netloc.decode("ascii")):
            return None
        return proxy


def _parse(scheme: str, url: str) -> httpx.Proxy:
    try:
        return httpx.Proxy(url if "://" in url else f"http://{url}")
    except (httpx.InvalidURL, ValueError):
        # The value may hold a password, so it is not repeated.
        raise UsageError(
            f"{scheme.upper()}_PROXY is not an http, https or socks5 URL. Correct it or unset it."
        ) from None
