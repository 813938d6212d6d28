"""Lists of hosts that an operator writes: names, wildcard domains, addresses and ranges, each with its ports."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

from scoutgate.model.urls import ascii_host

Address = IPv4Address | IPv6Address
Range = IPv4Network | IPv6Network

_SCHEME_PORTS = {"http": 80, "https": 443}
WEB_PORTS = frozenset(_SCHEME_PORTS.values())
_ENTRY = re.compile(
    r"""(?:(?P<scheme>https?)://)?
    (?: \[(?P<bracketed>[0-9a-f:.]+(?:/\d+)?)\](?P<prefix>/\d+)?
      | (?P<bare>[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*(?:/\d+)?|[\d.]+/\d+)
      | (?P<name>[^\s:/@\[\]]+) )
    (?::(?P<port>\d{1,5}|\*))?
    (?(scheme)(?:/.*)?|/?)""",
    re.VERBOSE | re.ASCII,
)
_NAME = re.compile(r"(?:[\w-]+\.)*[\w-]*[a-z_-][\w-]*", re.ASCII)


class HostRule(NamedTuple):
    # A name that starts with a dot stands for every name under it.
    host: str | Address | Range
    # None is every port.
    ports: frozenset[int] | None

    @staticmethod
    def parse(entry: str, default_ports: frozenset[int] | None) -> "HostRule":
        """Raises ValueError."""
        if not (parts := _ENTRY.fullmatch(entry.lower())):
            raise ValueError(entry)
        ports = default_ports
        if parts["port"] == "*":
            ports = None
        elif port := parts["port"] or _SCHEME_PORTS.get(parts["scheme"]):
            if not 0 < int(port) < 65536:
                raise ValueError(entry)
            ports = frozenset({int(port)})
        return HostRule(
            _host(parts["name"] or parts["bare"] or parts["bracketed"] + (parts["prefix"] or "")), ports
        )

    @property
    def is_exact(self) -> bool:
        """Whether it names one host, and not a range or a wildcard domain."""
        return not self.host.startswith(".") if isinstance(self.host, str) else isinstance(self.host, Address)

    def matches(self, host: str | Address, port: int) -> bool:
        """A name must be in lower case, with no final dot."""
        if self.ports is not None and port not in self.ports:
            return False
        if self.is_exact:
            return host == self.host
        if isinstance(host, str):
            return isinstance(self.host, str) and host.endswith(self.host)
        return isinstance(self.host, Range) and host in self.host


Hosts = tuple[HostRule, ...]


def name_or_address(host: str) -> str | Address:
    """A URL's host in the form that rules match."""
    with suppress(ValueError):
        return ip_address(host)
    return host.lower().rstrip(".")


def entries_of(text: str) -> list[str]:
    """Between commas, semicolons or spaces. Quotes around an entry are dropped."""
    return re.findall(r"""[^\s,;"']+""", text)


def _host(text: str) -> str | Address | Range:
    if "/" in text:
        return ip_network(text, strict=False)
    with suppress(ValueError):
        return ip_address(text)
    wildcard = "." if text.startswith(("*.", ".")) else ""
    name = ascii_host(text.partition(".")[2] if wildcard else text)
    if not _NAME.fullmatch(name):
        raise ValueError(text)
    return wildcard + name
