"""From a name as typed to the provider, combo or `auto` that it means."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from scoutgate.model.errors import InvalidInput, quoted, suggestion
from scoutgate.model.records import Combo
from scoutgate.model.search import Choice
from scoutgate.providers import registry
from scoutgate.providers.adapter import Adapter, Service
from scoutgate.state.configuration import Configuration

AUTO = "auto"
_SERVICE_SUFFIXES = ("", "search", "fetch")
_MODEL = re.compile(r"[A-Za-z0-9][\w.:@-]{0,99}(?:/[A-Za-z0-9][\w.:@-]{0,99}){0,2}", re.ASCII)


class Named(NamedTuple):
    """A provider, and the chat model named with it."""

    adapter: Adapter
    model: str | None = None

    def __str__(self) -> str:
        return f"{self.adapter.id}/{self.model}" if self.model else self.adapter.id

    def serving(self, service: Service) -> Adapter | None:
        """The vendor's adapter that reads pages, or else the one that searches, which may be a chat model."""
        if service == "fetch":
            return registry.serving(self.adapter, "fetch")
        wants_chat = self.model or self.adapter.service == "chat"
        return registry.serving(self.adapter, *(("chat", "search") if wants_chat else ("search", "chat")))

    def with_model(self, model: str) -> "Named":
        """Unchanged for a vendor with no chat model, where OpenProxy lets any suffix stand."""
        if model.lower() in _SERVICE_SUFFIXES or not registry.serving(self.adapter, "chat"):
            return self
        if not _MODEL.fullmatch(model):
            raise InvalidInput(f"model: {quoted(model)} is not a chat model's name.")
        return self._replace(model=model)


# None is `auto`.
Target = Named | Combo | None


def combo_id(name: str) -> str:
    return name.strip().lower().removeprefix("combo:").strip()


def find_provider(name: str) -> Named | None:
    provider, _, suffix = name.partition("/")
    adapter = registry.named(provider)
    return Named(adapter).with_model(suffix.strip()) if adapter else None


def unknown(field: str, name: str, also: Iterable[str] = ()) -> InvalidInput:
    nearest = suggestion(name.partition("/")[0].strip().lower(), [*registry.names(), *also])
    advice = nearest or " GET /v1/models lists the names that work here."
    return InvalidInput(
        f"{field}: no provider or combo is named {quoted(name)}.{advice}",
        code="unknown_provider",
        field=field,
    )


def require_provider(field: str, name: str) -> Named:
    if named := find_provider(name):
        return named
    raise unknown(field, name)


def resolve(field: str, name: str, configuration: Configuration) -> Target:
    bare = name.partition("/")[0].strip().lower()
    if bare == AUTO:
        return None
    # A stored combo comes first, so that a provider added in a later release cannot take its name.
    if combo := configuration.combos.get(combo_id(bare)):
        return combo
    if named := find_provider(name):
        return named
    raise unknown(field, name.strip().removeprefix("combo:"), [AUTO, *configuration.combos])


def chosen(choice: Choice, default: str | None, configuration: Configuration) -> Target:
    if choice.provider and choice.model:
        target = _agree(resolve("provider", choice.provider, configuration), choice.model, configuration)
    else:
        field = "provider" if choice.provider else "model"
        target = resolve(field, choice.provider or choice.model or default or AUTO, configuration)
    if isinstance(target, Named) and choice.chat_model:
        return target.with_model(choice.chat_model)
    return target


def _agree(provider: Target, model: str, configuration: Configuration) -> Target:
    """Both fields were sent: they name the same thing, or `model` is the provider's chat model."""
    try:
        other = resolve("model", model, configuration)
    except InvalidInput:
        if isinstance(provider, Named):
            return provider.with_model(model.strip())
        raise
    if provider is None or other is None or provider == other:
        return provider or other
    if (
        isinstance(provider, Named)
        and isinstance(other, Named)
        and provider.adapter.vendor == other.adapter.vendor
    ):
        return provider._replace(model=other.model or provider.model)
    raise InvalidInput("provider and model name different things. Send only one of them.")
