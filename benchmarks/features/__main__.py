"""Times each feature through each interface, on small and large inputs, and prints a Markdown table. Linux only.

python -m benchmarks.features [PART OF A NAME]

Vendors answer at once, and the cache is off. It needs .venv-deploy, for the emulator of AWS.
"""

import statistics
import sys
import time
from functools import partial

import psutil

from benchmarks import rig
from benchmarks.features import catalog, large_store
from benchmarks.features.interfaces import lambda_functions, stdio_session
from tests import aws
from tests.browser.pages import CHROMIUM
from tests.harness import ok
from tests.signin.issuer import AUDIENCE, Issuer
from tests.simulator import Simulator

COLUMNS = ("Feature", "HTTP", "Its CPU", "Lambda's CPU", "Its AWS calls", "MCP on stdio", "CLI")
# A call is repeated for this long. The CLI's starts Python each time, and needs longer for a few samples.
SAMPLE_SECONDS, CLI_SECONDS = 0.4, 1.0


def measure(call, *meters, warm_up=True, least_seconds=SAMPLE_SECONDS):
    """The median seconds of a call, and how far it moves each meter on average."""
    if warm_up:
        call()
    before, seconds = [meter() for meter in meters], []
    while not seconds or sum(seconds) < least_seconds:
        began = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - began)
    moved = (meter() - start for meter, start in zip(meters, before, strict=True))
    return statistics.median(seconds), *(each / len(seconds) for each in moved)


def milliseconds(seconds):
    return f"{seconds * 1000:,.{int(seconds < 0.00995)}f}"


def cli_milliseconds(call):
    return milliseconds(*measure(call, warm_up=False, least_seconds=CLI_SECONDS))


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


class Table:
    def __init__(self, words, api, cloud, session, cli):
        self._words, self._api, self._cloud, self._session, self._cli = words, api, cloud, session, cli
        self._server = psutil.Process(cli.robot("server", "status")["pid"])
        print_row(*COLUMNS)
        print_row(*["---"] * len(COLUMNS))

    def wanted(self, features):
        return {name: feature for name, feature in features.items() if self._words in name.lower()}

    def add(self, features, **how):
        api, cloud, calls = self._api, self._cloud, self._cloud.proxy.calls
        for name, feature in features.items():
            local = measure(partial(feature.api, api), partial(rig.cpu_seconds, self._server), **how)
            _, cpu, aws_calls = measure(partial(feature.api, cloud), cloud.cpu_seconds, calls.__len__, **how)
            calls.clear()
            tool = milliseconds(*measure(partial(feature.tool, self._session))) if feature.tool else ""
            cli = cli_milliseconds(partial(feature.cli, self._cli)) if feature.cli else ""
            print_row(name, *map(milliseconds, (*local, cpu)), f"{aws_calls:,.0f}", tool, cli)


def configure(gateway, issuer):
    for provider in ("serper", "exa", "tavily", "perplexity"):
        gateway.connect(provider)
    sign_in = {"issuer": issuer.url, "audience": AUDIENCE}
    gateway.settings(defaultSearch="serper", cacheSeconds=0, signIn=sign_in)
    # The large store's history is made from this record.
    ok(gateway.search())


def main(words):
    began, issuer = time.monotonic(), Issuer()
    with Simulator(keep_calls=False) as sim, aws.serving(issuer), rig.data_folder(sim) as cli:
        variables = {
            "SCOUTGATE_PRIVATE_UPSTREAMS": f"{sim.address},{issuer.address}",
            "SCOUTGATE_KEYLESS_DEFAULTS": "false",
        }
        cli.variables |= variables | {"SCOUTGATE_BROWSER": CHROMIUM or "off"}
        catalog.serve_pages(sim)
        with (
            rig.served(cli) as api,
            lambda_functions(cli.home.parent, sim, **variables) as cloud,
            stdio_session(cli) as session,
        ):
            configure(api, issuer), configure(cloud, issuer)
            table, stored = Table(words, api, cloud, session, cli), catalog.of_the_store(issuer.token())
            table.add(table.wanted(stored | catalog.of_callers(sim)))
            if large := table.wanted(
                {f"Large store: {name[0].lower()}{name[1:]}": stored[name] for name in stored}
            ):
                sizes = large_store.CONNECTIONS, large_store.DECLARED_KEYS
                creation = {"Apply {} connections and {:,} keys".format(*sizes): catalog.apply(sim, *sizes)}
                table.add(creation, warm_up=False, least_seconds=0)
                large_store.fill_sqlite(api, cli.home / "scoutgate.db")
                large_store.fill_dynamodb(cloud)
                table.add(large)
        print(f"\nIn milliseconds. `--help` takes {cli_milliseconds(partial(cli.run, '--help'))}.")
    print(f"The run took {time.monotonic() - began:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    rig.silence_logs()
    main(" ".join(sys.argv[1:]).lower())
