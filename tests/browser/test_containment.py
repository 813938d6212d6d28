"""A page can reach nothing but what the gateway allows, and cannot harm the next page."""

import socket
import time
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer, UDPServer

import pytest
from websockets.sync.client import connect

from scoutgate.fetch.browser import process, relay, rendering, tab
from tests.aws import serving
from tests.browser.conftest import installed
from tests.browser.pages import GOOD, TEXT, render, scripted, show, text_of, warnings_of
from tests.browser.remote import websocket_of
from tests.harness import refused

URL = "https://example.com/"
WAYS = """fetch redirect xhr beacon events websocket image video object script style prefetch frame sandboxed form
popup worker worker-websocket shared-worker service-worker udp turn""".split()  # noqa: SIM905


@contextmanager
def forbidden_server():
    """Yields its port, and the ways by which anything has reached it over TCP or UDP."""
    reached = set()

    class Handler(BaseRequestHandler):
        def handle(self):
            if not isinstance(self.request, socket.socket):
                return reached.add("udp")
            reached.add("connection")
            with suppress(OSError, IndexError):
                first = self.request.recv(4096)
                reached.add(first.split()[1][1:].decode() if b" HTTP/" in first else "turn" * bool(first))
            return None

    tcp = ThreadingTCPServer(("127.0.0.1", 0), Handler)
    tcp.daemon_threads = True
    tcp.socket.listen(64)
    with serving(tcp), serving(UDPServer(tcp.server_address, Handler)):
        yield tcp.server_address[1], reached


def escape_url(sites_port, port):
    return f"http://127.0.0.1:{sites_port}/escape.html?target=127.0.0.1:{port}"


def test_the_control_reaches_the_forbidden_server_in_every_way(sites_port, remote_port):
    with forbidden_server() as (port, reached), connect(websocket_of(remote_port), proxy=None) as browser:
        command = '{"id": 1, "method": "Target.createTarget", "params": {"url": "%s"}}'
        browser.send(command % escape_url(sites_port, port))
        for _ in range(600):
            if reached >= set(WAYS):
                break
            time.sleep(0.05)
        assert set(WAYS) - reached == set()


@pytest.mark.parametrize("lock", ["whole", "flags of the shell", "flags of Chromium", "remote"])
def test_a_page_that_tries_every_way_out_reaches_nothing(
    start_browsing, sites_port, lock, request, tmp_path, monkeypatch
):
    if lock == "remote":
        browser = f"http://127.0.0.1:{request.getfixturevalue('remote_port')}"
    else:
        program = installed("chromium" if "Chromium" in lock else "chromium-headless-shell")
        # Without this flag, WebRTC would not try loopback at all.
        (browser := tmp_path / "browser").write_text(
            f'#!/bin/sh\nexec {program} --allow-loopback-in-peer-connection "$@"'
        )
        browser.chmod(0o700)
    if lock.startswith("flags"):
        monkeypatch.setattr(tab, "_PREPARE", "")
        monkeypatch.setattr(tab, "_LOCK", {})
    gateway = start_browsing(
        SCOUTGATE_BROWSER=str(browser), SCOUTGATE_PRIVATE_PAGES=f"127.0.0.1:{sites_port}"
    )
    gateway.internet.ports["127.0.0.1"] = sites_port
    with forbidden_server() as (port, reached):
        reply = render(gateway, escape_url(sites_port, port))
        assert "tried all 18" in text_of(reply) and "refused as private addresses" in warnings_of(reply)
    assert reached == set()
    assert set(gateway.internet.dialled) == {("127.0.0.1", sites_port)}


def test_the_page_itself_cannot_move_to_a_forbidden_place(gateway, sim, tmp_path):
    (secret := tmp_path / "secret.html").write_text(
        "<p>The combination of the safe is written in this file.</p>"
    )
    gateway.internet.names["wiki.corp"] = ["10.0.0.7"]
    sim.page(URL + "private", scripted("location = 'http://wiki.corp/'"))
    sim.page(URL + "file", "", status=302, headers={"location": secret.as_uri()})
    sim.page(
        URL + "framed",
        scripted(show(repr(TEXT)), f"<iframe src={secret.as_uri()} width=900 height=900></iframe>"),
    )
    sim.page(URL + "loop", scripted("location.search += 'a'"))
    assert refused(render(gateway, URL + "private"), 400)["code"] == "private_address"
    assert "combination" not in refused(render(gateway, URL + "file"), 422)["message"]
    framed = text_of(render(gateway, URL + "framed"))
    assert TEXT in framed and "combination" not in framed
    assert "more than 10 times" in refused(render(gateway, URL + "loop"), 422)["message"]
    assert "10.0.0.7" not in dict(gateway.internet.dialled)


def test_the_keys_domain_filter_binds_every_request_and_nothing_is_deleted(gateway, sim):
    key = gateway.key(domainFilter=["example.com"])
    outside, thing = sim.page("https://example.net/", ""), sim.page(URL + "thing", "")
    calls = "fetch('https://example.net/'); fetch('/thing', {method: 'DELETE'});"
    sim.page(URL, scripted(calls + show(repr(TEXT))))
    sim.page(URL + "leaves", scripted("location = 'https://example.net/'"))
    assert "example.net are outside the domains" in warnings_of(render(gateway, URL, key=key))
    assert refused(render(gateway, URL + "leaves", key=key), 403)["code"] == "domain_not_allowed"
    assert outside.calls == thing.calls == []


def test_only_the_intranets_own_pages_may_call_it(start_browsing, sim):
    gateway = start_browsing(SCOUTGATE_PRIVATE_PAGES="wiki.corp:80")
    gateway.internet.names["wiki.corp"] = ["10.0.0.7"]
    api = sim.page("http://wiki.corp/api", "")
    page = scripted("fetch('http://wiki.corp/api', {method: 'POST', mode: 'no-cors'});" + show(repr(TEXT)))
    sim.page("http://example.com/", page)
    sim.page("http://wiki.corp/", page)
    sim.page(
        "http://example.com/form",
        scripted("f.submit()", "<form id=f method=post action=//wiki.corp/api></form>"),
    )
    assert "private addresses" in warnings_of(render(gateway, "http://example.com/"))
    refused(render(gateway, "http://example.com/form"), 400)
    assert api.calls == []
    assert warnings_of(render(gateway, "http://wiki.corp/")) == "" and len(api.calls) == 1


def test_a_page_gets_only_so_many_requests_and_bytes(gateway, sim, monkeypatch):
    monkeypatch.setattr(relay, "REQUESTS", 20)
    monkeypatch.setattr(relay, "TOTAL_BYTES", 1_000_000)
    for path, size, most in (("small", 1, 20), ("large", 300_000, 8)):
        part = sim.page(f"{URL}{path}/part", "x" * size)
        calls = "for (let n = 0; n < 30; n++) await fetch('part?' + n).catch(() => n += 6);"
        sim.page(f"{URL}{path}/", scripted(f"(async () => {{ {calls} {show(repr(TEXT))} }})()"))
        assert "passed the limits" in warnings_of(render(gateway, f"{URL}{path}/"))
        assert 3 < len(part.calls) <= most


def test_a_huge_request_or_a_framed_file_does_not_end_the_page(gateway, sim, monkeypatch):
    monkeypatch.setattr(process, "MESSAGE_BYTES", 4_000_000)
    upload = sim.page(URL + "upload", "")
    sim.page(URL + "manual.pdf", "%PDF-1.4", headers={"content-type": "application/pdf"})
    posts = "for (const size of [1.2e6, 6e6]) fetch('/upload', {method: 'POST', body: 'x'.repeat(size)});"
    sim.page(URL, scripted(posts + show(repr(TEXT)), "<iframe src=manual.pdf width=900 height=900></iframe>"))
    reply = render(gateway, URL)
    assert TEXT in text_of(reply) and URL + "manual.pdf" in text_of(reply) and upload.calls == []
    assert "passed the limits" in warnings_of(reply) and "a file in place of a frame" in warnings_of(reply)


FILL_BUFFERS = "for (window.kept = []; ; ) kept.push(new ArrayBuffer(1e8));"
HOSTILE = {
    "loop": ("for (;;);", 422, "never pause"),
    "dialog": ("alert('Hello')", 422, "opened a dialog"),
    "download": ("location = '/file'", 422, "starts a download"),
    "made download": (
        "const href = URL.createObjectURL(new Blob(['x']));"
        "Object.assign(document.createElement('a'), {href, download: 'x'}).click()",
        422,
        "starts a download",
    ),
    "memory": ("for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5));", 422, "out of memory"),
    "buffers": (FILL_BUFFERS, 422, "out of memory"),
    "buffers in a promise": (f"(async () => {{ {FILL_BUFFERS} }})()", 422, "out of memory"),
    "huge": ("document.body.hidden = true;" + show("'x '.repeat(6e6)"), 413, "larger than the limit"),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_page_ends_in_a_clear_error_and_the_next_page_works(gateway, sim, kind, monkeypatch):
    script, status, message = HOSTILE[kind]
    sim.page(URL + "hostile", scripted(script))
    sim.page(URL + "file", "x", headers={"content-disposition": "attachment"})
    sim.page(URL, GOOD)
    with monkeypatch.context() as hurried:
        if kind == "loop":
            hurried.setattr(rendering, "SETTLE_SECONDS", 0.5)
            hurried.setattr(rendering, "SNAPSHOT_SECONDS", 0.5)
        assert message in refused(render(gateway, URL + "hostile"), status)["message"]
    assert text_of(render(gateway, URL)) == TEXT


def test_a_page_that_outlives_a_failed_allocation_is_read_with_a_warning(gateway, sim):
    sim.page(URL, scripted(show(repr(TEXT)) + FILL_BUFFERS))
    reply = render(gateway, URL)
    assert text_of(reply) == TEXT and "out of memory" in warnings_of(reply)
