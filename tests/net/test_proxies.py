"""A gateway whose only way out is a real proxy."""

import base64
import json
import os
import subprocess
import sys
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoutgate.model.environment import Environment
from scoutgate.model.errors import InvalidInput
from scoutgate.model.proxies import Proxies
from tests import aws
from tests.certificates import self_signed, trust
from tests.harness import PUBLIC_ADDRESS, ROOT, free_port, ok, outcomes, refused
from tests.net.tinyproxy import BLOCKED, PASSWORD, USER, tinyproxy
from tests.pages import article
from tests.signin.issuer import AUDIENCE, Issuer
from tests.simulator import Result

pytestmark = pytest.mark.needs("tinyproxy", "openssl")
NAMES = ("example.com", "google.serper.dev", "proxy.example.net", "login.example.com")
PROXY_ADDRESS = "10.9.9.9"
FACT = "The large widget has twelve gears."


@pytest.fixture
def proxy(sim, tmp_path, monkeypatch):
    context, certificate = self_signed(tmp_path, *NAMES)
    trust(monkeypatch, certificate)
    with tinyproxy(tmp_path, context, sim.port) as internet:
        internet.certificate = certificate
        yield internet


@pytest.fixture
def behind(start_gateway, proxy):
    """Starts a gateway that can dial the proxy, at a private address, and nothing else."""

    def start(login=f"{USER}:{PASSWORD}@", scheme="http", **variables):
        url = f"{scheme}://{login}proxy.example.net:3128"
        gateway = start_gateway(**{"HTTPS_PROXY": url, "http_proxy": url} | variables)
        gateway.internet.names["proxy.example.net"] = [PROXY_ADDRESS]
        gateway.internet.ports[PROXY_ADDRESS] = proxy.proxy_port if scheme == "http" else proxy.proxy_tls_port
        gateway.internet.tls_port = free_port()
        return gateway

    return start


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_vendors_and_pages_are_reached_through_it(behind, proxy, sim, scheme):
    gateway = behind(scheme=scheme)
    gateway.connect("serper")
    page = sim.page("https://example.com/page", article(FACT, FACT))
    sim.vendor("serper").results = [Result("https://example.com/page")]
    for query in ("gears", "cogs"):
        assert ok(gateway.search(query))["usage"]["search_cost_usd"] > 0
    assert FACT in gateway.tool("web_search", search_queries=["gears"])["content"][0]["text"]
    assert FACT in ok(gateway.fetch("http://example.com/page"))["content"]["text"]
    assert set(gateway.internet.dialled) == {(PROXY_ADDRESS, 3128)}
    assert sum(head.startswith("CONNECT google.serper.dev:443") for head in proxy.heads) == 1
    assert not any("proxy-authorization" in call.headers for call in page.calls + sim.vendor("serper").calls)


def test_a_dead_tunnel_is_replaced(behind, sim):
    gateway = behind()
    gateway.connect("serper")
    ok(gateway.search("a"))
    faults = iter(["reset"])
    sim.vendor("serper").fault = lambda call: next(faults, None)
    assert outcomes(ok(gateway.search("b"))) == [("serper", "ok")]


def test_sign_in_gets_its_keys_through_it(behind, proxy):
    issuer, gateway = Issuer(), behind()
    issuer.url = issuer.identifier = "https://login.example.com"
    proxy.ports["login.example.com"] = issuer.server_port
    with aws.serving(issuer):
        gateway.connect("serper")
        gateway.settings(signIn={"issuer": issuer.url, "audience": AUDIENCE})
        ok(gateway.search(key=issuer.token()))
    assert "/keys" in issuer.requests and set(gateway.internet.dialled) == {(PROXY_ADDRESS, 3128)}


def test_the_program_needs_no_dns_and_trusts_ssl_cert_file(cli, proxy):
    through = {"https_proxy": f"{USER}:{PASSWORD}@127.0.0.1:{proxy.proxy_port}"}
    cli.robot("media", "providers", "add", "serper", stdin="sim-key-1\n")
    cli.variables.pop("SSL_CERT_FILE", None)
    assert "name a bundle that holds it in SSL_CERT_FILE" in cli.run("search", "a", exit=1, **through).stderr
    missing = cli.run("search", "b", exit=1, SSL_CERT_FILE="/no/such.pem", **through)
    assert "SSL_CERT_FILE names no" in missing.stderr
    assert cli.robot("search", "c", SSL_CERT_FILE=str(proxy.certificate), **through)["results"]


def test_the_guard_comes_first(behind, proxy, sim):
    gateway = behind()
    names = {
        "inside.example.com": [PUBLIC_ADDRESS, "10.0.0.7"],
        "wiki": [],
        "wiki.corp": [],
        "example.com": [],
    }
    gateway.internet.names |= names
    private = ["10.0.0.7", "localhost", "inside.example.com", "wiki", "wiki.corp"]
    for url in (f"{scheme}://{host}/" for scheme in ("http", "https") for host in private):
        assert refused(gateway.fetch(url), 400)["code"] == "private_address", url
    assert gateway.internet.dialled == []
    # This name does not resolve here, and could be public.
    sim.page("https://example.com/", "", status=302, headers={"location": "http://inside.example.com/"})
    assert "redirects to a private address" in refused(gateway.fetch("https://example.com/"), 400)["message"]
    assert [head.split()[1] for head in proxy.heads] == ["example.com:443"]


def test_an_intranet_that_only_the_proxy_resolves_is_read_if_listed_and_by_no_vendor(behind, sim):
    gateway = behind(SCOUTGATE_PRIVATE_PAGES="*.corp")
    gateway.connect("jina-reader")
    gateway.internet.names["wiki.corp"] = []
    sim.page("http://wiki.corp/", article(FACT, FACT))
    assert ok(gateway.fetch("http://wiki.corp/"))["provider"] == "direct"
    assert "only by the built-in reader" in gateway.fetch("http://wiki.corp/", model="jina").text


def test_a_host_in_no_proxy_is_dialled_directly(behind, proxy, sim):
    gateway = behind(NO_PROXY=".example.com")
    gateway.internet.ports[PUBLIC_ADDRESS] = sim.port
    sim.page("http://docs.example.com/", article(FACT, FACT))
    ok(gateway.fetch("http://docs.example.com/"))
    assert (gateway.internet.dialled, proxy.heads) == ([(PUBLIC_ADDRESS, 80)], [])


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("no login", "wants a user name and password (HTTP 407)"),
        ("wrong login", "refused its user name and password"),
        ("down", "could not be used. The connection was refused"),
        ("unresolved", "has a name that does not resolve"),
        ("blocked", "does not allow the host (HTTP 403)"),
        ("unreachable", "could not reach the host (HTTP 503)"),
    ],
)
def test_its_failure_is_named_and_is_no_bad_key_and_costs_nothing(behind, proxy, logs, scheme, fault, said):
    logins = {"no login": "", "wrong login": f"{USER}:{PASSWORD}0@"}
    gateway = behind(logins.get(fault, f"{USER}:{PASSWORD}@"))
    proxy.ports["example.com"] = None
    if fault == "down":
        gateway.internet.ports[PROXY_ADDRESS] = free_port()
    if fault == "unresolved":
        gateway.internet.names["proxy.example.net"] = []
    url = f"{scheme}://{BLOCKED if fault == 'blocked' else 'example.com'}"
    gateway.connect("serper", baseUrl=url)
    searched, fetched = gateway.search(), gateway.fetch(url)
    said = f"The proxy in {'http_proxy' if scheme == 'http' else 'HTTPS_PROXY'} {said}"
    assert said in refused(searched, 502)["message"] and "serper: unavailable" in searched.text
    assert said in refused(fetched, 422 if fault in ("blocked", "unreachable") else 502)["message"]
    assert gateway.get("/api/usage")["totals"]["costUsd"] == 0
    shown = searched.text + fetched.text + json.dumps([logs, gateway.get("/api/health")])
    encoded = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()[:20]
    assert PASSWORD not in shown and encoded not in shown and "proxy.example.net" not in shown


def test_a_vendor_s_own_refusal_is_still_a_bad_key(behind):
    gateway = behind()
    gateway.connect("serper", apiKey="revoked-by-the-vendor", baseUrl="http://google.serper.dev")
    assert "serper: bad_key" in gateway.search().text


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("", "localhost app.localhost 127.0.0.2 ::1", "example.com 10.0.0.1"),
        ("example.com", "example.com docs.Example.com.", "myexample.com"),
        (" .a.test , *.b.test;<local>", "a.test x.a.test x.y.b.test", "c.test"),
        ('"10.0.0.0/8,fd00::/8,[2001:db8::1]"', "10.1.2.3 fd00::1 2001:db8::1", "11.0.0.1 example.com"),
        ("a.test:443 b.test:8443 https://c.test/", "a.test c.test", "b.test"),
        ("a.test,*", "example.com", ""),
    ],
)
def test_no_proxy_as_people_write_it(no_proxy, direct, proxied):
    proxies = Proxies.read({"HTTPS_PROXY": "proxy.example.net:3128", "no_proxy": no_proxy})
    hosts = f"{direct} {proxied}".split()
    assert [host for host in hosts if proxies.choose("https", host, 443)] == proxied.split()
    assert proxies.choose("http", "example.com", 80) is None


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_password_survives_the_proxy_s_url(password):
    proxy = Proxies.read({"HTTP_PROXY": f"HTTP://corp%5Cann:{quote(password, safe='')}@Proxy:3128/"}).http
    assert (proxy.origin, proxy.credentials) == ("http://proxy:3128", ("corp\\ann", password))
    assert Proxies.read({"HTTP_PROXY": proxy.url}).http == proxy


def test_a_bare_password_is_read_and_lower_case_goes_first():
    variables = {"https_proxy": "'http://ann:p@ss#1/2@[fd00::1]:3128'", "HTTPS_PROXY": "other:1"}
    proxies = Environment.read(variables, local=True).proxies
    assert (proxies.https.origin, proxies.https.credentials) == ("http://[fd00::1]:3128", ("ann", "p@ss#1/2"))


@pytest.mark.parametrize(
    "address", ["socks5://ann:hunter2@proxy:1080", "ann:hunter2", "http://ann:hunter2@", "a b"]
)
def test_a_proxy_that_cannot_be_used_is_refused_without_its_password(address):
    with pytest.raises(InvalidInput, match="HTTPS_PROXY takes") as raised:
        Proxies.read({"HTTPS_PROXY": address})
    assert "hunter2" not in str(raised.value)


def test_no_test_or_benchmark_inherits_this_machine_s_proxy():
    code = "import os, benchmarks; print([name for name in os.environ if 'proxy' in name.lower()])"
    variables = {"PATH": os.defpath, "https_proxy": "127.0.0.1:1", "ALL_PROXY": "127.0.0.1:1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=variables, cwd=ROOT, text=True) == "[]\n"
