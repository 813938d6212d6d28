"""Checks an address that an admin gives the gateway to call: a vendor's, or an identity provider's."""

import httpx

from scoutgate.model.environment import PRIVATE_UPSTREAMS
from scoutgate.model.errors import InvalidInput
from scoutgate.net.guard import port_of
from scoutgate.state.gateway import Gateway


def how_to_list(url: httpx.URL) -> str:
    return f"list {url.host}:{port_of(url)} in {PRIVATE_UPSTREAMS} (the PrivateUpstreams parameter on AWS)"


async def require_reachable(gateway: Gateway, url: httpx.URL, field: str) -> None:
    if await gateway.network.upstreams.guard.refuses(url):
        message = f"{field} is, or resolves to, a private address. To allow it, {how_to_list(url)}."
        raise InvalidInput(message, code="private_address", field=field)
