"""Name look-ups, and the guard against private addresses.

URLs come from lists and pages that others wrote, and must not lead flux into the user's network.
"""

import asyncio
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network

from flux.net.target import RequestTarget
from flux.responses.failure import Failure, Reason

Lookup = Callable[[str], Sequence[str]]  # blocks; raises OSError

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Reserved blocks, which some releases of Python take for global.
_SPECIAL = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20")]
# A look-up cannot be cancelled, so dead name servers must not be able to occupy every thread.
_THREADS = 256


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    """The address that a host spells, also in forms such as 127.1, 0x7f000001 or 2130706433."""
    host = host.strip("[]").rstrip(".")
    try:
        return ip_address(host)
    except ValueError:
        pass
    try:
        return IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def is_public(text: str) -> bool:
    """Whether this is the address of one machine on the open internet."""
    address = parse_address(text)
    if isinstance(address, IPv6Address):
        embedded = _embedded_ipv4(address)
        if embedded is not None:
            address = embedded
        elif address not in _GLOBAL_UNICAST:
            return False
    if address is None or any(address in block for block in _SPECIAL):
        return False
    return address.is_global and not address.is_multicast


def _embedded_ipv4(address: IPv6Address) -> IPv4Address | None:
    """The IPv4 address that a NAT64, mapped or 6to4 address leads to."""
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


def system_lookup(hostname: str) -> list[str]:
    found = socket.getaddrinfo(hostname.encode("ascii"), None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


class Resolver:
    """Turns a host into the addresses that may be connected to."""

    def __init__(self, lookup: Lookup, *, allow_private: bool, timeout: float) -> None:
        self._lookup = lookup
        self._allow_private = allow_private
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="flux-dns")

    async def resolve(self, target: RequestTarget) -> list[str] | Failure:
        try:
            found = await self._addresses(target.hostname)
        except (OSError, ValueError) as error:
            return Failure(target.url, Reason.DNS, str(error) or "the name server did not answer")
        if not found:
            return Failure(target.url, Reason.DNS, "the name has no address")
        allowed = [address for address in found if self._allow_private or is_public(address)]
        if allowed:
            # IPv4 first: a broken IPv6 route is common, and shows only as a timeout.
            return sorted(set(allowed), key=lambda address: (":" in address, address))
        detail = f"{found[0]} is not a public address; --allow-private permits it"
        return Failure(target.url, Reason.PRIVATE_ADDRESS, detail)

    async def _addresses(self, hostname: str) -> Sequence[str]:
        address = parse_address(hostname)
        if address is not None:
            return [str(address)]
        if f".{hostname.rstrip('.')}".endswith(".localhost"):  # RFC 6761: never ask DNS
            return ["127.0.0.1", "::1"]
        async with asyncio.timeout(self._timeout):
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, self._lookup, hostname)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
