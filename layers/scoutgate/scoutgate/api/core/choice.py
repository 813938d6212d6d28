"""Which provider or combo a request names."""

from scoutgate.api.core.endpoint import Exchange
from scoutgate.model.search import Choice
from scoutgate.routing.naming import AUTO


def choice_of(exchange: Exchange, model: str | None, provider: str | None) -> Choice:
    """From the body; else from the URL, for the clients whose only setting is a URL.

    A chat client must send some `model`, so `auto` in the body yields to the URL too.
    """
    if exchange.request.scope["query_string"] and not provider and (model or AUTO).lower() == AUTO:
        in_url = exchange.request.query_params
        if in_url.get("model") or in_url.get("provider"):
            return Choice(in_url.get("model") or None, in_url.get("provider") or None)
    return Choice(model, provider)
