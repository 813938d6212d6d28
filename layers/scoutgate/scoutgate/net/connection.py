"""A connection of the pool, to one origin. It dials only what the guard allows, directly or through a proxy."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import httpcore2

from scoutgate.model.proxies import Proxy
from scoutgate.net.guard import Guard
from scoutgate.net.http1 import Headers, IncomingReply, request_head
from scoutgate.net.proxy import dial_proxy, login_headers, open_tunnel
from scoutgate.net.streams import Dialer, Stream

# Well below the 350 s after which a NAT gateway silently forgets a connection.
_KEEP_ALIVE_SECONDS = 60


@dataclass(slots=True, eq=False, repr=False)
class Delivery:
    """A request and what became of it. It passes through the pool as an extension, which spares copying headers."""

    headers: Headers
    body: bytes
    on_sent: Callable[[], None] | None
    reused: bool = False
    reply: IncomingReply | None = None


class PooledConnection(httpcore2.AsyncConnectionInterface):
    def __init__(self, origin: httpcore2.Origin, guard: Guard, dialer: Dialer, proxy: Proxy | None) -> None:
        self._origin, self._guard, self._dialer, self._proxy = origin, guard, dialer, proxy
        self._stream: Stream | None = None
        self._is_idle = self._is_given_up = False
        self._expires_at = 0.0

    async def handle_async_request(self, request: httpcore2.Request) -> httpcore2.Response:
        if self.is_closed():
            raise httpcore2.ConnectionNotAvailable
        delivery: Delivery = request.extensions["delivery"]
        delivery.reused, self._is_idle = self._is_idle, False
        try:
            head = self._head(request, delivery.headers)
            stream = self._stream = self._stream or await self._open()
            reply = delivery.reply = stream.send(request.method, head + delivery.body)
            if delivery.on_sent:
                delivery.on_sent()
            while not reply.status:
                await stream.more()
        except BaseException:
            await self.aclose()
            raise
        return httpcore2.Response(reply.status, content=_Body(self, stream, reply))

    def _head(self, request: httpcore2.Request, headers: Headers) -> bytes:
        if self._proxy and self._origin.scheme == b"http":
            return request_head(request.method, bytes(request.url), headers + login_headers(self._proxy))
        return request_head(request.method, request.url.target, headers)

    async def _open(self) -> Stream:
        host, port, is_secure = self._origin.host.decode(), self._origin.port, self._origin.scheme == b"https"
        if self._proxy:
            await self._guard.check_for_proxy(host, port)
            stream = self._stream = await dial_proxy(self._proxy, self._guard.resolver, self._dialer)
            if is_secure:
                await open_tunnel(stream, self._proxy, host, port)
            return stream
        addresses = await self._guard.addresses(host, port)
        stream = self._stream = await self._dialer([(str(address), port) for address in addresses])
        if is_secure:
            await stream.start_tls(host)
        return stream

    def become_idle(self) -> None:
        self._is_idle, self._expires_at = True, time.monotonic() + _KEEP_ALIVE_SECONDS

    async def aclose(self) -> None:
        self._is_given_up = True
        if self._stream:
            self._stream.close()
            self._stream.finish()

    def can_handle_request(self, origin: httpcore2.Origin) -> bool:
        return origin == self._origin

    def is_connected(self) -> bool:
        return self._stream is not None

    def is_idle(self) -> bool:
        return self._is_idle

    is_available = is_idle

    def has_expired(self) -> bool:
        return self._is_idle and time.monotonic() > self._expires_at

    def is_closed(self) -> bool:
        return self._is_given_up or (self._is_idle and self._stream is not None and self._stream.is_closed)


class _Body:
    def __init__(self, connection: PooledConnection, stream: Stream, reply: IncomingReply) -> None:
        self._connection, self._stream, self._reply = connection, stream, reply

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> bytes:
        if part := await self._stream.read(self._reply):
            return part
        raise StopAsyncIteration

    async def aclose(self) -> None:
        if self._reply.frees_connection:
            self._stream.finish()
            self._connection.become_idle()
        else:
            await self._connection.aclose()
