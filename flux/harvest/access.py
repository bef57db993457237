"""How an index or a search engine is reached: under the crawler's name, and by the same ways."""

from flux.errors import UsageError
from flux.net.environment import Proxies, authorities
from flux.net.wire import user_agent
from seeds.service import Access
from seeds.typed_urls import BadUrl, parse_url


def access_to(
    endpoint: str | None, contact: str | None, timeout: float, delay: float | None
) -> Access:
    """Without an `endpoint` the public service is asked, and without a `delay` at its own rate."""
    try:
        base = None if endpoint is None else parse_url(endpoint).rstrip("/")
    except BadUrl as error:
        raise UsageError(f"--endpoint {endpoint!r}: {error}.") from error
    return Access(
        user_agent=user_agent(contact),
        timeout=timeout,
        endpoint=base,
        delay=delay,
        authorities=authorities() or True,
        proxy_for=Proxies().for_url,
    )
