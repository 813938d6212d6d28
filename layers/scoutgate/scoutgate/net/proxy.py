"""Going through a proxy, and telling its failures from a host's."""

import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from scoutgate.model.proxies import Proxy
from scoutgate.net.errors import ProxyFailure, Unresolved, describe, raise_if_out_of_resources
from scoutgate.net.guard import Resolver, addresses_of, port_of
from scoutgate.net.http1 import BROKEN, Headers, request_head
from scoutgate.net.streams import Dialer, Stream


@contextmanager
def _blaming(proxy: Proxy, *, in_tunnel: bool = False) -> Iterator[None]:
    try:
        yield
    except Unresolved:
        raise ProxyFailure(proxy.variable, "has a name that does not resolve.") from None
    except BROKEN as error:
        raise_if_out_of_resources(error)
        if in_tunnel and isinstance(error, ssl.SSLError):  # The host's own certificate.
            raise
        what = "lost its tunnel to the host." if in_tunnel else "could not be used."
        raise ProxyFailure(proxy.variable, f"{what} {describe(error)}", about_host=in_tunnel) from None


def login_headers(proxy: Proxy) -> Headers:
    if not proxy.credentials:
        return []
    return [(b"proxy-authorization", b"Basic " + b64encode(":".join(proxy.credentials).encode()))]


async def dial_proxy(proxy: Proxy, resolver: Resolver, dialer: Dialer) -> Stream:
    url = httpx.URL(proxy.origin)
    with _blaming(proxy):
        addresses = await addresses_of(url.raw_host.decode(), resolver)
        stream = await dialer([(str(address), port_of(url)) for address in addresses])
        if url.scheme == "https":
            await stream.start_tls(url.raw_host.decode())
    return stream


async def open_tunnel(stream: Stream, proxy: Proxy, host: str, port: int) -> None:
    """Has the proxy connect to the host, and starts TLS with the host."""
    target = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}").encode()
    with _blaming(proxy):
        reply = stream.send(
            b"CONNECT", request_head(b"CONNECT", target, [(b"host", target), *login_headers(proxy)])
        )
        while not reply.status:
            await stream.more()
    stream.finish()
    if reply.status >= 300:
        raise refusal(proxy, reply.status)
    with _blaming(proxy, in_tunnel=True):
        await stream.start_tls(host)


def is_from_proxy(response: httpx.Response) -> bool:
    """With no tunnel, a proxy's own error comes as the host's reply would. These are the marks that proxies leave."""
    headers = response.headers
    return response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED or (
        response.is_error
        and (
            "error=" in headers.get("proxy-status", "")
            or "x-squid-error" in headers
            or headers.get("server", "").startswith("tinyproxy/")
        )
    )


def refusal(proxy: Proxy, status: int) -> ProxyFailure:
    # Some proxies answer a wrong password with 401.
    if status in (401, 407):
        what = "refused its user name and password" if proxy.credentials else "wants a user name and password"
        return ProxyFailure(proxy.variable, f"{what} (HTTP {status}).")
    what = "does not allow the host" if status < 500 else "could not reach the host"
    return ProxyFailure(proxy.variable, f"{what} (HTTP {status}).", about_host=True)
