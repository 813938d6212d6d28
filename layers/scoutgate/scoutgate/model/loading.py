"""Keeps a process's start, and its garbage collection, cheap."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

# Pydantic would search every installed package for plugins, and show each request's fields to those it found.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
# Requests leave almost no cycles, and at Python's default of 700 the collector walks those in flight again and again.
gc.set_threshold(10_000)


@contextmanager
def loading() -> Iterator[None]:
    """Goes around imports that happen once. What they make stays for good, so no collection need look at it."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_collecting:
            gc.enable()
