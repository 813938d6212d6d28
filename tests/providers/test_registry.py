"""The registry loads adapters by their modules' names, and must find what a look through all of them would."""

import subprocess
import sys

from scoutgate.providers import registry

EVERY = registry.adapters()


def test_each_name_gives_the_first_adapter_that_has_it():
    for name in registry.names():
        assert registry.named(name) is next(each for each in EVERY if name in (each.id, *each.aliases))


def test_each_vendor_has_all_of_its_adapters():
    for vendor in {each.vendor for each in EVERY}:
        assert registry.of_vendor(vendor) == tuple(each for each in EVERY if each.vendor == vendor)


def test_the_built_in_readers_are_listed():
    assert tuple(each.id for each in EVERY if each.built_in) == registry.BUILT_IN


def test_one_vendor_loads_no_other():
    code = "import sys; from scoutgate.providers import registry; registry.named('Exa'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "scoutgate.providers.fetch.exa" in loaded and "scoutgate.providers.search.brave" not in loaded
