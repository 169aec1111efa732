"""Public and private addresses, and a resolver that keeps them apart."""

import ipaddress
import socket

from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.resolver import ThreadedResolver
from cachetools import TTLCache

DNS_SECONDS = 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_COMPATIBLE = ipaddress.ip_network("::/96")


def is_private(address: str) -> bool:
    """Anything but a global unicast address, also when IPv6 wraps it."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return True
        wrapped = (
            ipaddress.IPv4Address(int(ip) % 2**32) if ip in _NAT64 or ip in _COMPATIBLE else None
        )
        ip = ip.ipv4_mapped or ip.sixtofour or wrapped or ip
    return not ip.is_global or ip.is_multicast


class Names:
    """Cached DNS."""

    def __init__(self, resolver: AbstractResolver | None = None) -> None:
        self._resolver = resolver
        self._cache: TTLCache[str, tuple[bool, list[ResolveResult]]] = TTLCache(10_000, DNS_SECONDS)

    async def look_up(self, hostname: str) -> tuple[bool, list[ResolveResult]]:
        """Whether the host is private, and its addresses. With both kinds, it is public."""
        try:
            return self._cache[hostname]
        except KeyError:
            pass
        try:
            answer = is_private(hostname), list[ResolveResult]()
        except ValueError:
            found = await (self._resolver or ThreadedResolver()).resolve(
                hostname, 0, socket.AF_UNSPEC
            )
            public = [entry for entry in found if not is_private(entry["host"])]
            answer = not public, public or found
        self._cache[hostname] = answer
        return answer


class OneSide(AbstractResolver):
    """Resolves only public names, or only private ones.

    A connection goes to the addresses that were judged, so a name that changes sides between the
    check and the connection (DNS rebinding) fails.
    """

    def __init__(self, names: Names, private: bool) -> None:
        self._names, self._private = names, private

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        private, found = await self._names.look_up(host)
        if private != self._private:
            raise OSError(0, f"{host} moved between public and private addresses")
        return [{**entry, "port": port} for entry in found]

    async def close(self) -> None:
        pass
