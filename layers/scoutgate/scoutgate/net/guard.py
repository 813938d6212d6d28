"""The address guard: it resolves a name once, judges every address, and hands out only those."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from scoutgate.model.hosts import Address, Hosts
from scoutgate.net.errors import OutOfResources, PrivateAddress, Unresolved, raise_if_out_of_resources

Resolver = Callable[[str], Awaitable[Sequence[str]]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python releases differ on these, which are not for the open internet.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20")))
# Where clouds serve a machine's credentials: link-local, then AWS's and Google's IPv6, Alibaba's and Oracle's.
_METADATA = tuple(
    map(
        ip_network,
        ("169.254.0.0/16", "fe80::/10", "fd00:ec2::/32", "fd20:ce::254", "100.100.100.200", "192.0.0.192"),
    )
)
# Some VPNs answer every look-up from this range, and connect to the name that the address stands for.
_STAND_INS = ip_network("198.18.0.0/15")
# No public name ends so. A proxy might resolve one that does not resolve here.
_INTERNAL_SUFFIXES = (".internal", ".local", ".localdomain", ".home.arpa", ".corp", ".home", ".lan")
# Look-ups cannot be cancelled, so slow ones get threads that nothing else needs.
_lookups = ThreadPoolExecutor(32, "dns")


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address inside an IPv6 one, if it has one."""
    if isinstance(address, IPv4Address):
        return address
    embedded = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
    return embedded or address.ipv4_mapped or address.sixtofour or address


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _SPECIAL)


def fixed_addresses(host: str) -> list[Address]:
    """What a host means with no look-up: `localhost`, or an address, old forms such as `0x7f.1` included."""
    name = host.lower().rstrip(".")
    if name == "localhost" or name.endswith(".localhost"):
        return [ip_address("127.0.0.1"), ip_address("::1")]
    try:
        return [ip_address(name if ":" in name else socket.inet_aton(name))]
    except (OSError, ValueError):
        return []


def is_loopback(host: str) -> bool:
    addresses = fixed_addresses(host)
    return bool(addresses) and all(address.is_loopback for address in addresses)


async def resolve(host: str) -> Sequence[str]:
    return await asyncio.get_running_loop().run_in_executor(_lookups, _look_up, host)


def _look_up(host: str) -> Sequence[str]:
    try:
        found = socket.getaddrinfo(host, None, socket.AF_UNSPEC, socket.SOCK_STREAM)
    except socket.gaierror:
        # With no descriptor to spare, the C library may say that the name is unknown. This raises the true cause.
        socket.socket().close()
        raise
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def addresses_of(host: str, resolver: Resolver) -> list[Address]:
    """Unjudged. Raises Unresolved."""
    if not (addresses := fixed_addresses(host)):
        try:
            addresses = [ip_address(address) for address in await resolver(host)]
        except (OSError, ValueError) as error:
            raise_if_out_of_resources(error)
    if not addresses:
        raise Unresolved("The host name does not resolve.")
    return addresses


class Guard:
    """Allows public addresses, and the private hosts that are listed."""

    def __init__(self, resolver: Resolver, listed: Hosts = ()) -> None:
        self.resolver = resolver
        self._listed = listed

    async def addresses(self, host: str, port: int) -> list[Address]:
        """Where a connection to this host may go. One forbidden address refuses them all."""
        name = host.lower().rstrip(".")
        addresses = await addresses_of(host, self.resolver)
        if not all(is_public(address) or self._opens(name, address, port) for address in addresses):
            raise PrivateAddress("The host is, or resolves to, a private address.")
        return addresses

    async def check_for_proxy(self, host: str, port: int) -> None:
        """A name that does not resolve here is left to the proxy, unless it cannot be a public one."""
        try:
            await self.addresses(host, port)
        except Unresolved:
            if not self._allows_name(host.lower().rstrip("."), port):
                raise PrivateAddress("The host's name is a private one.") from None

    def _opens(self, name: str, address: Address, port: int) -> bool:
        is_metadata = any(_unwrapped(address) in each for each in _METADATA)
        return any(
            (rule.matches(name, port) or rule.matches(address, port)) and (rule.is_exact or not is_metadata)
            for rule in self._listed
        )

    def _allows_name(self, name: str, port: int) -> bool:
        """For a host whose address is not known."""
        if _may_be_public(name):
            return True
        is_metadata = name.partition(".")[0] in ("metadata", "instance-data")
        return any(rule.matches(name, port) and (rule.is_exact or not is_metadata) for rule in self._listed)

    async def refuses(self, url: httpx.URL) -> bool:
        """A check ahead of time. A name that does not resolve from here is judged only if it is listed."""
        host, port = url.raw_host.decode().rstrip("."), port_of(url)
        try:
            async with asyncio.timeout(5):
                await self.addresses(url.raw_host.decode(), port)
        except PrivateAddress:
            return True
        except Unresolved:
            return any(rule.matches(host, port) for rule in self._listed) and not self._allows_name(
                host, port
            )
        except (OutOfResources, TimeoutError):
            pass
        return False


class PublicGuard(Guard):
    """Allows no private host. It knows the list of private pages only to tell them from public ones."""

    def _opens(self, name: str, address: Address, port: int) -> bool:
        """A VPN's stand-in says nothing of the host, which counts as public unless it is listed by name."""
        return (
            address in _STAND_INS
            and not fixed_addresses(name)
            and self._allows_name(name, port)
            and super()._opens(name, address, port)
        )

    def _allows_name(self, name: str, port: int) -> bool:
        return _may_be_public(name) and not any(rule.matches(name, port) for rule in self._listed)


def _may_be_public(name: str) -> bool:
    return "." in name and not name.endswith(_INTERNAL_SUFFIXES)
