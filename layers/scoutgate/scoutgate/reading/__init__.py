"""Bytes to Markdown, and text to excerpts. No I/O.

Each name is imported on first use: a plain search loads this package, and needs none of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Document", "Format", "Unreadable", "read_html", "select_excerpts"]

if TYPE_CHECKING:
    from scoutgate.reading.document import Document, Format, Unreadable
    from scoutgate.reading.excerpts import select_excerpts
    from scoutgate.reading.html import read_html
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = {"read_html": "html", "select_excerpts": "excerpts"}.get(name, "document")
        return getattr(import_module(f"{__name__}.{module}"), name)
