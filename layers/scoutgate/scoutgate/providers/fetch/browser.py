"""The built-in reader for pages that need JavaScript. It has no wire format: the gateway drives a browser."""

from typing import ClassVar

from scoutgate.providers.adapter import Reader


class _Renderer(Reader):
    # A page may take 8 s to settle, and a paid reader should not be started meanwhile.
    patience: ClassVar[float] = 11.0


ADAPTER = _Renderer(
    id="browser",
    name="Built-in browser",
    origin=None,
    key="none",
    built_in=True,
    formats=("markdown", "html", "text"),
    setup="Needs no connection. It uses an installed Chromium, Chrome or Edge, or the one in `SCOUTGATE_BROWSER`.",
)
