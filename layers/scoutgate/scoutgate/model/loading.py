"""Keeps a process's start, and its garbage collection, cheap."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec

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


def defer_package(name: str) -> None:
    """Lets a package's modules be imported alone. Its `__init__` runs when one of its own names is asked for."""
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def load(attribute: str) -> object:
        if find_spec(f"{name}.{attribute}"):
            return import_module(f"{name}.{attribute}")
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
