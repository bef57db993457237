"""The proxies and certificate authorities that the environment names, for all requests."""

import os
import urllib.request
from urllib.parse import urlsplit

import httpx

from flux.errors import UsageError


def authorities() -> str | None:
    """The file or folder of the authorities to trust in place of the usual ones.

    httpx reads the same variables, in this order, for the crawler's connections.
    """
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        if path := os.environ.get(name):
            return path
    return None


class Proxies:
    """Raises `UsageError` for a proxy that cannot be used."""

    def __init__(self) -> None:
        self._by_scheme: dict[str, str] = {}
        for scheme, named in urllib.request.getproxies().items():
            if scheme not in ("http", "https", "all"):
                continue
            url = self._by_scheme[scheme] = named if "://" in named else f"http://{named}"
            try:
                httpx.Proxy(url)
            except (httpx.InvalidURL, ValueError):
                # The value may hold a password, so it is not repeated.
                raise UsageError(
                    f"{scheme.upper()}_PROXY is not an http, https or socks5 URL. "
                    "Correct it or unset it."
                ) from None

    def for_url(self, url: str) -> str | None:
        """The URL of the proxy through which `url` is requested, if any."""
        parts = urlsplit(url)
        proxy = self._by_scheme.get(parts.scheme) or self._by_scheme.get("all")
        return None if not proxy or urllib.request.proxy_bypass(parts.netloc) else proxy
