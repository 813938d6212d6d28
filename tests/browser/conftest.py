import os
import shutil

import pytest

from scoutgate.fetch.browser import rendering, tab
from tests.browser.pages import CHROMIUM
from tests.browser.remote import debugging_port
from tests.browser.server import FOLDER, serving_sites

SITES_ADDRESS = "93.184.216.40"


def installed(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
    return path


@pytest.fixture(scope="session")
def program():
    return CHROMIUM or installed("chromium")


@pytest.fixture(scope="session")
def packages():
    if not (FOLDER / "node_modules").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `npm ci` in tests/browser/sites")


@pytest.fixture(scope="session")
def sites_port():
    with serving_sites() as port:
        yield port


@pytest.fixture(scope="module")
def remote_port(program):
    """The debugging port of a Chromium that has no network lock, and can reach all of loopback."""
    with debugging_port(program) as port:
        yield port


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not cut a page short."""
    monkeypatch.setattr(rendering, "SETTLE_SECONDS", 60)
    monkeypatch.setattr(tab, "ANSWER_SECONDS", 60)


@pytest.fixture
def start_browsing(start_gateway, program, sites_port):
    """The simulator serves its pages, and sites.example.com serves the sites."""

    def start(**variables):
        gateway = start_gateway(**{"SCOUTGATE_BROWSER": program} | variables)
        gateway.internet.names["sites.example.com"] = [SITES_ADDRESS]
        gateway.internet.ports[SITES_ADDRESS] = sites_port
        return gateway

    return start


@pytest.fixture
def gateway(start_browsing):
    return start_browsing()
