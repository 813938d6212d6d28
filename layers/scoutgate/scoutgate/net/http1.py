"""HTTP/1.1 messages, with no I/O. llhttp parses replies, at a tenth of the CPU of the pool's own h11."""

import re
from collections.abc import Iterable

import httptools
from httpcore2 import LocalProtocolError, RemoteProtocolError

Headers = list[tuple[bytes, bytes]]
# A connection failed, or what came over it was not a whole reply.
BROKEN = (OSError, RemoteProtocolError)

_TOKEN = re.compile(rb"[-!#$%&'*+.^_`|~0-9a-zA-Z]+")
_TARGET = re.compile(rb"[!-~]+")
_VALUE = re.compile(rb"[^\0\r\n]*")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LENGTH = re.compile(rb"\ncontent-length:([^\n]*)", re.IGNORECASE)
# Of headers, trailers and the like in a row.
_MOST_FRAMING_BYTES = 100 * 1024
# Interim replies, such as 103 Early Hints, and the final one.
_MOST_HEADS = 50


def request_head(method: bytes, target: bytes, headers: Iterable[tuple[bytes, bytes]]) -> bytes:
    """Raises LocalProtocolError for text that could pass for a further header or request."""
    if not (_TOKEN.fullmatch(method) and _TARGET.fullmatch(target)):
        raise LocalProtocolError
    lines = [b"%b %b HTTP/1.1" % (method, target)]
    for name, value in headers:
        if not (_TOKEN.fullmatch(name) and _VALUE.fullmatch(value)):
            raise LocalProtocolError
        lines.append(name + b": " + value)
    return b"\r\n".join(lines) + b"\r\n\r\n"


def _with_one_length(head: bytes) -> bytes:
    """Browsers take a Content-Length that is repeated with one value (RFC 9110, 8.6). llhttp does not."""
    lengths = b",".join(_LENGTH.findall(head)).split(b",")
    if len(lengths) == 1 or len({length.strip() for length in lengths}) > 1:
        return head
    return _LENGTH.sub(b"", head).replace(b"\n", b"\ncontent-length:%b\r\n" % lengths[0].strip(), 1)


class IncomingReply:
    """The reply to one request, as far as its bytes have come. The `on_` methods are the parser's."""

    def __init__(self, method: bytes) -> None:
        # 0 until the final reply's headers are whole. Their names are in lower case.
        self.status = 0
        self.headers: Headers = []
        self.unread: list[bytes] = []
        self.unread_bytes = 0
        self.has_begun = self.is_complete = False
        # Whether it has ended, with nothing after it, and the server takes a further request.
        self.frees_connection = False
        self._method, self._head = method, bytearray()
        self._heads = self._framing_bytes = 0
        self._ends_at_close = False
        self._parser = httptools.HttpResponseParser(self)
        # What browsers put up with. These endanger only a program that passes the framing on.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_chunked_length=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    def feed(self, data: bytes) -> None:
        """Raises RemoteProtocolError, also for a second reply after a complete one."""
        self.has_begun = True
        self._framing_bytes += len(data)
        try:
            while data and not self.status:
                data = self._feed_head(data)
            if data:
                self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            raise RemoteProtocolError from None
        if self._framing_bytes > _MOST_FRAMING_BYTES:
            raise RemoteProtocolError

    def _feed_head(self, data: bytes) -> bytes:
        """Returns what follows the head."""
        seen = len(self._head)
        self._head += data
        if not (blank := _BLANK_LINE.search(self._head, max(seen - 2, 0), _MOST_FRAMING_BYTES)):
            return b""
        head, self._head = bytes(self._head[: blank.end()]), bytearray()
        self._heads += 1
        if self._heads > _MOST_HEADS:
            raise RemoteProtocolError
        self._parser.feed_data(_with_one_length(head))
        return data[blank.end() - seen :]

    def feed_close(self) -> None:
        self.is_complete |= self._ends_at_close

    def release(self) -> None:
        """The parser points back at this, which would keep both until a collection."""
        del self._parser

    def on_message_begin(self) -> None:
        if self.is_complete:
            raise RemoteProtocolError
        self.headers = []

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # Otherwise a trailer.
            self.headers.append((name.lower(), value.rstrip(b" \t")))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) < 200:
            return
        codings = [value.lower() for name, value in self.headers if name == b"transfer-encoding"]
        if codings not in ([], [b"chunked"]):
            raise RemoteProtocolError
        self.status, self._ends_at_close = status, not codings and b"content-length" not in dict(self.headers)
        # The parser does not know that these have no body.
        self.is_complete = self._method in (b"HEAD", b"CONNECT")

    def on_body(self, body: bytes) -> None:
        if self.is_complete:
            raise RemoteProtocolError
        self.unread.append(body)
        self.unread_bytes += len(body)
        self._framing_bytes = 0

    def on_message_complete(self) -> None:
        if self.status:
            self.is_complete, self.frees_connection = True, self._parser.should_keep_alive()
