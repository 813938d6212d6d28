"""What the benchmarks share: a gateway as users start it, and a client light enough not to be the bottleneck."""

import asyncio
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from aws_lambda_powertools import Logger

from scoutgate.state.latency import percentile
from tests import MACHINE_PROXIES
from tests.harness import SCOUTGATE, RemoteApi, free_port
from tests.pages import prose
from tests.program import Cli
from tests.simulator import Result

# Ten of these make a reply of 6 KB.
RESULTS = [
    Result(
        f"https://site{rank}.example.com/widgets", f"Widgets, part {rank}", prose(1, rank)[0] + " More." * 20
    )
    for rank in range(120)
]


def silence_logs():
    """Of the gateways in this process. They still write their lines."""
    for handler in Logger(service="scoutgate").handlers:
        handler.setStream(io.StringIO())


def slow_tail():
    """A vendor's delay: 50 ms, and 3 s for 5% of its calls."""
    chance = random.Random(1)
    return lambda call: 3 if chance.random() < 0.05 else 0.05


@contextmanager
def started(command, variables, log):
    """Yields the process. Its output goes to a file, as a service's does."""
    with log.open("ab") as output:
        process = psutil.Popen(
            command, env=variables, cwd=log.parent, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def run_tool(*command, **options):
    """A build tool of this environment, which may reach the package registries. Returns its output."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | MACHINE_PROXIES | {"PATH": path}
    return subprocess.run(command, env=variables, check=True, stdout=subprocess.PIPE, **options).stdout


def server_command(port, program=SCOUTGATE):
    return [program, "server", "start", "--port", str(port), "--no-open"]


@contextmanager
def data_folder(sim):
    with tempfile.TemporaryDirectory() as folder:
        yield Cli(Path(folder) / "home", sim)


@contextmanager
def served(cli):
    """A server with default settings. Yields its API."""
    port = free_port()
    key = cli.robot("key", "add", "benchmark", "--admin")["key"]
    with started(server_command(port, cli.program), cli.variables, cli.home.with_name("log")):
        asyncio.run(first_answer(port, "GET", "/health", key))
        yield RemoteApi(f"http://127.0.0.1:{port}", key, cli.sim)


class Connection:
    """HTTP/1.1 on one socket that is kept alive."""

    def __init__(self, port, key):
        self._port, self._key, self._writer = port, key, None

    async def send(self, method, path, body):
        if self._writer is None:
            self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        payload = json.dumps(body).encode() if body else b""
        head = f"{method} {path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: {len(payload)}\r\n"
        head += f"content-type: application/json\r\nauthorization: Bearer {self._key}\r\nx-api-key: {self._key}\r\n\r\n"
        self._writer.write(head.encode() + payload)

    async def call(self, method, path, body=None):
        """The status and the body."""
        await self.send(method, path, body)
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.partition(b"content-length:")[2].partition(b"\r")[0])
        return int(head[9:12]), await self._reader.readexactly(length)

    def close(self):
        if self._writer:
            self._writer.close()
        self._writer = None


async def first_answer(port, method, path, key, body=None):
    give_up_at = time.monotonic() + 120
    while time.monotonic() < give_up_at:
        connection = Connection(port, key)
        try:
            status, reply = await connection.call(method, path, body)
            assert status == 200, reply
            return
        except (OSError, asyncio.IncompleteReadError):
            await asyncio.sleep(0.005)
        finally:
            connection.close()
    raise TimeoutError("The server did not start.")


async def load(port, key, bodies, at_once):
    """Each call's seconds. Every one must succeed."""
    waiting, seconds = iter(bodies), []

    async def work():
        connection = Connection(port, key)
        for body in waiting:
            began = time.perf_counter()
            status, reply = await connection.call("POST", "/v1/search", body)
            seconds.append(time.perf_counter() - began)
            assert status == 200 and b"https://" in reply, reply
        connection.close()

    await asyncio.gather(*(work() for _ in range(at_once)))
    return seconds


def _summed(process, figure):
    """Over a process and its descendants. If one ends meanwhile, its parent takes on its time, so it starts again."""
    while True:
        tree = (process, *process.children(recursive=True))
        try:
            return sum(map(figure, tree))
        except psutil.NoSuchProcess as ended:
            if ended.pid == process.pid:
                raise


def cpu_seconds(process):
    return _summed(process, lambda each: sum(each.cpu_times()[:4]))


def megabytes(process):
    return _summed(process, lambda each: each.memory_info().rss) / 1e6


def percentile_ms(seconds, share):
    return percentile(seconds, share) * 1000
