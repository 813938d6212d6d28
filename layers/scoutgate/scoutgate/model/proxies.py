"""Which proxy a request goes through, by HTTPS_PROXY, HTTP_PROXY and NO_PROXY."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from scoutgate.model.errors import InvalidInput
from scoutgate.model.hosts import HostRule, Hosts, entries_of, name_or_address

# A proxy has a loopback of its own.
_ALWAYS_DIRECT = "localhost 127.0.0.0/8 ::1"


@dataclass(frozen=True)
class Proxy:
    # The variable that names it. Messages give this, so that callers learn nothing of the network.
    variable: str
    origin: str
    credentials: tuple[str, str] | None = field(default=None, repr=False)

    @property
    def url(self) -> str:
        """Holds the credentials."""
        login = ":".join(quote(part, safe="") for part in self.credentials or ())
        return self.origin.replace("://", f"://{login}@") if login else self.origin


class Proxies(NamedTuple):
    http: Proxy | None = None
    https: Proxy | None = None
    direct: Hosts = ()

    @staticmethod
    def read(variables: Mapping[str, str]) -> "Proxies":
        exceptions = entries_of(_setting(variables, "no_proxy")[1])
        if "*" in exceptions:
            return Proxies()
        http, https = (_proxy(*_setting(variables, name)) for name in ("http_proxy", "https_proxy"))
        if not (http or https):
            return Proxies()
        return Proxies(http, https, tuple(_direct([*_ALWAYS_DIRECT.split(), *exceptions])))

    def choose(self, scheme: str, host: str, port: int) -> Proxy | None:
        if not (proxy := self.https if scheme in ("https", "wss") else self.http):
            return None
        target = name_or_address(host)
        return None if any(rule.matches(target, port) for rule in self.direct) else proxy


def _setting(variables: Mapping[str, str], name: str) -> tuple[str, str]:
    """The variable and its value. Lower case goes first, as in curl and Python."""
    values = ((each, variables.get(each, "")) for each in (name, name.upper()))
    return next((pair for pair in values if pair[1]), (name, ""))


def _proxy(variable: str, value: str) -> Proxy | None:
    if not value:
        return None
    scheme, _, rest = value.partition("://") if "://" in value else ("http", "", value)
    # Split by hand, since passwords are often written with a bare @, # or /.
    login, _, address = rest.rpartition("@")
    scheme, (user, _, password) = scheme.lower(), login.partition(":")
    with suppress(ValueError):
        url = urlsplit(f"//{address}")
        if scheme in ("http", "https") and url.netloc.isascii() and not url.path.strip("/"):
            HostRule.parse(url.netloc, None)
            credentials = (unquote(user), unquote(password)) if login else None
            return Proxy(variable, f"{scheme}://{url.netloc.lower()}", credentials)
    # The value is not quoted: it may hold a password.
    raise InvalidInput(
        f"{variable} takes an http or https proxy, such as http://user:password@proxy.example.com:3128. "
        "To use none, unset it or set NO_PROXY=*."
    )


def _direct(entries: list[str]) -> Iterator[HostRule]:
    """A name covers those under it. Other programs read the variable too, so their own forms are skipped."""
    for entry in entries:
        with suppress(ValueError):
            rule = HostRule.parse(entry, None)
            if isinstance(rule.host, str):
                name = rule.host.removeprefix(".")
                yield from (HostRule(name, rule.ports), HostRule(f".{name}", rule.ports))
            else:
                yield rule
