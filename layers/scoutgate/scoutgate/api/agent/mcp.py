"""MCP over Streamable HTTP, stateless. The SDK speaks the protocol, in both of its eras."""

from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_json
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message
from typing_extensions import TypedDict

from scoutgate.api.agent.arguments import (
    FetchArguments,
    MaxChars,
    SearchArguments,
    ToolArguments,
)
from scoutgate.api.agent.sizes import DEFAULT_SIZES, SizeLimits
from scoutgate.api.agent.web_search import web_search
from scoutgate.api.core.bodies import validated
from scoutgate.api.core.choice import NamesProvider
from scoutgate.api.core.endpoint import Exchange, Routes
from scoutgate.api.core.replies import ErrorReply, error_reply
from scoutgate.model.errors import GatewayError
from scoutgate.model.search import Choice
from scoutgate.routing.naming import chosen
from scoutgate.routing.plan import members_of


class RpcError(TypedDict):
    jsonrpc: str
    id: int | str | None
    error: dict[str, Any]


def _refusal(error: GatewayError) -> ErrorReply | RpcError:
    """The gateway refuses in its own envelope, and the SDK in JSON-RPC's."""
    return error_reply(error)


ROUTES = Routes("Agent tools", envelope=_refusal)
# Replies are always JSON, whatever a client says that it takes.
_HEADERS = {b"accept": b"application/json, text/event-stream", b"content-type": b"application/json"}
# Of `?timeout=`, for choosing excerpts and for the reply's way back.
_SECONDS_TO_REPLY = 0.75


class UrlSettings(NamesProvider):
    max_chars: MaxChars = 0
    timeout: Annotated[float, Field(ge=1, allow_inf_nan=False)] | None = None

    def sizes(self, arguments: ToolArguments) -> SizeLimits:
        max_chars = arguments.max_chars or self.max_chars
        return SizeLimits(max_chars) if max_chars else DEFAULT_SIZES


async def _run(exchange: Exchange, settings: UrlSettings, name: str, sent: dict[str, Any]) -> Any:
    choice = Choice(settings.model, settings.provider)
    if name == "web_search":
        search = validated(SearchArguments, sent)
        return await web_search(exchange, search, choice, settings.sizes(search))
    from scoutgate.api.agent.web_fetch import web_fetch

    fetch = validated(FetchArguments, sent)
    # The URL's one name serves both tools, and most searchers cannot read a page.
    configuration = await exchange.gateway.configuration.current()
    target = chosen(choice, None, configuration)
    if target and not any(
        member.connections for member in members_of(target, configuration, service="fetch")
    ):
        choice = Choice()
    return await web_fetch(exchange, fetch, choice, settings.sizes(fetch))


@ROUTES.on("POST", "/mcp")
async def mcp(exchange: Exchange) -> JSONResponse | Response:
    """Call `web_search` and `web_fetch` over MCP.

    Takes one JSON-RPC message. `?model=` names the provider or combo, `?max_chars=` the size of a result, and
    `?timeout=` the seconds after which a call returns what is ready.
    """
    settings = validated(UrlSettings, dict(exchange.request.query_params))
    # Before the SDK's slow import, which the client's clock counts too.
    if settings.timeout:
        exchange.caller.answer_within(settings.timeout, is_fixed=True, margin=_SECONDS_TO_REPLY)

    from scoutgate.api.agent.sdk import StreamableHTTPSessionManager, types
    from scoutgate.api.agent.tools import failed, tool_server

    body, faults = await exchange.body(), []

    async def call(name: str, sent: dict[str, Any]) -> types.CallToolResult:
        exchange.caller.record.extra["tool"] = name
        try:
            reply = await _run(exchange, settings, name, sent)
        except GatewayError as error:
            exchange.caller.record.extra["error"] = error.code
            return failed(error.message)
        except Exception as fault:
            faults.append(fault)
            raise
        text = types.TextContent(text=to_json(reply).decode())
        return types.CallToolResult(content=[text], structured_content=reply)

    # A manager runs only once, and nothing may be left running when Lambda freezes, so each request has one.
    manager = StreamableHTTPSessionManager(tool_server(call), json_response=True, stateless=True)
    async with manager.run():
        response = await _response_of(manager.handle_request, exchange, body)
    if faults:
        raise faults[0]
    return response


async def _response_of(app: ASGIApp, exchange: Exchange, body: bytes) -> Response:
    scope, response = exchange.request.scope, Response()
    headers = [pair for pair in scope["headers"] if pair[0] not in _HEADERS]
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await exchange.request.receive()

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.status_code, response.raw_headers = message["status"], list(message["headers"])
        else:
            response.body = bytes(response.body) + message.get("body", b"")

    await app({**scope, "headers": [*headers, *_HEADERS.items()]}, receive, send)
    return response
