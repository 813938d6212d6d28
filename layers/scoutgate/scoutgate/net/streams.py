"""A socket that carries one request and its reply at a time."""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import cast

import aiohappyeyeballs
import httpx
from httpcore2 import RemoteProtocolError

from scoutgate.net.errors import NetworkError, raise_if_out_of_resources
from scoutgate.net.http1 import IncomingReply

# From a host's addresses, each with its port, to a connection to one of them.
Dialer = Callable[[Sequence[tuple[str, int]]], Awaitable["Stream"]]

# The head start of each address over the next, as RFC 8305 advises.
_NEXT_ADDRESS_SECONDS = 0.25
_BUFFERED_BYTES = 256 * 1024


@cache
def tls_context() -> ssl.SSLContext:
    try:
        context = httpx.create_ssl_context()
    except OSError as error:
        raise_if_out_of_resources(error)
        raise NetworkError("SSL_CERT_FILE names no readable file of PEM certificates.") from None
    context.set_alpn_protocols(["http/1.1"])
    return context


class Stream(asyncio.Protocol):
    """Bytes that no request is waiting for close it, so that they cannot answer the next caller.

    It has no timeouts of its own: every call runs under the request's deadline.
    """

    _transport: asyncio.Transport
    # Beneath any TLS. Reading is paused here: uvloop's TLS drops what it holds if the server closes during a pause.
    _tcp: asyncio.Transport

    def __init__(self) -> None:
        self.is_closed = False
        self._reply: IncomingReply | None = None
        self._arrival: asyncio.Future[None] | None = None
        self._error: Exception | None = None
        self._is_paused = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = self._tcp = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        try:
            if not (reply := self._reply) or reply.is_complete or self.is_closed:
                raise RemoteProtocolError
            reply.feed(data)
        except RemoteProtocolError:
            self.close()
            return
        if reply.unread_bytes > _BUFFERED_BYTES and not self._is_paused:
            self._is_paused = True
            self._tcp.pause_reading()
        self._wake()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._reply and not (self.is_closed or exc):
            self._reply.feed_close()
        self._error = exc
        self.close()

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._transport.abort()
            self._wake()

    def _wake(self) -> None:
        if self._arrival and not self._arrival.done():
            self._arrival.set_result(None)

    def more(self) -> Awaitable[None]:
        """Waits for more of the reply. Raises if none can come."""
        if self.is_closed:
            raise self._error or RemoteProtocolError()
        self._arrival = asyncio.get_running_loop().create_future()
        return self._arrival

    def send(self, method: bytes, request: bytes) -> IncomingReply:
        if self.is_closed or self._transport.is_closing():
            raise ConnectionAbortedError
        self._reply = IncomingReply(method)
        self._transport.write(request)
        return self._reply

    async def read(self, reply: IncomingReply) -> bytes:
        """The next part of the body, and then nothing."""
        while not (reply.unread or reply.is_complete):
            await self.more()
        body = b"".join(reply.unread)
        reply.unread.clear()
        reply.unread_bytes = 0
        self._resume()
        return body

    def _resume(self) -> None:
        if self._is_paused and not self.is_closed:
            self._is_paused = False
            self._tcp.resume_reading()

    def finish(self) -> None:
        """Ends the request, whatever became of it."""
        if self._reply:
            self._reply.release()
        self._reply = None
        self._resume()

    async def start_tls(self, host: str) -> None:
        loop = asyncio.get_running_loop()
        try:
            if self.is_closed or not (
                secured := await loop.start_tls(self._transport, self, tls_context(), server_hostname=host)
            ):
                raise ConnectionAbortedError
        except BaseException:
            self.close()
            raise
        self._transport = secured


async def dial(addresses: Sequence[tuple[str, int]]) -> Stream:
    """Races the addresses (Happy Eyeballs), and keeps the first that answers."""
    candidates = [
        (
            socket.AF_INET6 if ":" in each[0] else socket.AF_INET,
            socket.SOCK_STREAM,
            socket.IPPROTO_TCP,
            "",
            each,
        )
        for each in addresses
    ]
    connected = await aiohappyeyeballs.start_connection(
        candidates, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS
    )
    _, stream = await asyncio.get_running_loop().create_connection(Stream, sock=connected)
    return stream
