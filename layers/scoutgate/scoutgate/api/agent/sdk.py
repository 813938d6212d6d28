"""The parts of the official MCP SDK that a server needs, imported in under half the usual time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import pydantic
from pydantic import BaseModel, TypeAdapter

from scoutgate.model.loading import defer_package, loading

__all__ = [
    "MCPError",
    "Server",
    "ServerRequestContext",
    "StreamableHTTPSessionManager",
    "types",
]

T = TypeVar("T")


class _DeferredAdapter(TypeAdapter[T]):  # type: ignore[misc]
    _defer_build = True


@contextmanager
def _deferring_validators() -> Iterator[None]:
    """Models and adapters that are defined meanwhile build their validators on first use."""
    BaseModel.model_config["defer_build"] = True
    vars(pydantic)["TypeAdapter"] = _DeferredAdapter
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
        vars(pydantic)["TypeAdapter"] = TypeAdapter


# These two would load the SDK's client, a second HTTP library and its high-level server.
defer_package("mcp")
defer_package("mcp.server")
# The SDK defines some 500 models, of which a tool call uses a few.
with loading(), _deferring_validators():
    import mcp_types as types
    from mcp.server.context import ServerRequestContext
    from mcp.server.lowlevel import Server
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
    from mcp.shared.exceptions import MCPError
