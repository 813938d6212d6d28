"""The transport under every outbound request: httpcore2's pool, of connections that the guard has allowed."""

from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable
from typing import cast

import httpcore2
import httpx

from scoutgate.model.proxies import Proxies
from scoutgate.net.connection import Delivery, PooledConnection
from scoutgate.net.guard import Guard, port_of
from scoutgate.net.http1 import BROKEN
from scoutgate.net.proxy import is_from_proxy, refusal
from scoutgate.net.streams import Dialer

_IDLE_CONNECTIONS = 64
# These hold one value. Where a server repeats one, the last counts, and not the two joined by a comma.
_SINGLE_VALUED = (b"content-type", b"location", b"retry-after")


class _Pool(httpcore2.AsyncConnectionPool):
    def __init__(
        self, connect: Callable[[httpcore2.Origin], PooledConnection], most: int, most_idle: int
    ) -> None:
        super().__init__(max_connections=most, max_keepalive_connections=most_idle)
        self._connect = connect

    def create_connection(self, origin: httpcore2.Origin) -> PooledConnection:
        return self._connect(origin)


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: httpcore2.Response) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(cast(AsyncIterable[bytes], self._response.stream))

    async def aclose(self) -> None:
        await self._response.aclose()


class _Response(httpx.Response):
    @property
    def has_redirect_location(self) -> bool:
        """Redirects are the caller's to judge. httpx would parse each target, and raise on an odd one."""
        return False


class GuardedTransport(httpx.AsyncBaseTransport):
    """Takes the request extensions `on_sent` and `before_resend`, which `Client.send` describes.

    Requests beyond `max_connections` wait for a connection.
    """

    def __init__(self, guard: Guard, dialer: Dialer, max_connections: int, proxies: Proxies) -> None:
        self._proxies = proxies

        def connect(origin: httpcore2.Origin) -> PooledConnection:
            proxy = proxies.choose(origin.scheme.decode(), origin.host.decode(), origin.port)
            return PooledConnection(origin, guard, dialer, proxy)

        self._pool = _Pool(connect, max(1, max_connections), _IDLE_CONNECTIONS)
        # For a resend: whatever killed one idle connection has probably killed the others.
        self._new_connections = _Pool(connect, max(1, max_connections), 0)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        body, on_sent = b"".join(cast(Iterable[bytes], request.stream)), request.extensions.get("on_sent")
        before_resend: Callable[[], Awaitable[None]] | None = request.extensions.get("before_resend")
        first = Delivery(request.headers.raw, body, on_sent)
        try:
            response = await self._send(self._pool, request, first)
        except BROKEN:
            # A reused connection may have died while it was idle, or while this function was frozen.
            if not first.reused or (first.reply and first.reply.has_begun):
                raise
        else:
            # There, a 408 is the server closing the idle connection just as the request set out.
            if not (first.reused and response.status_code == 408):
                return response
            await response.aclose()
        if before_resend:
            await before_resend()
        return await self._send(self._new_connections, request, Delivery(first.headers, body, on_sent))

    async def _send(self, pool: _Pool, request: httpx.Request, delivery: Delivery) -> httpx.Response:
        url = request.url
        target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        reply = await pool.handle_async_request(
            httpcore2.Request(request.method, target, extensions={"delivery": delivery})
        )
        assert delivery.reply
        # The last of each single-valued header takes the place of those before it.
        headers = {
            pair[0] if pair[0] in _SINGLE_VALUED else position: pair
            for position, pair in enumerate(delivery.reply.headers)
        }
        response = _Response(reply.status, headers=list(headers.values()), stream=_Body(reply))
        if reply.status >= 400 and url.scheme == "http":
            proxy = self._proxies.choose("http", url.raw_host.decode(), port_of(url))
            if proxy and is_from_proxy(response):
                await response.aclose()
                raise refusal(proxy, reply.status)
        return response

    async def aclose(self) -> None:
        await self._pool.aclose()
        await self._new_connections.aclose()
