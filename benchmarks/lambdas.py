"""Measure each built function under AWS's runtime client, beside a bare handler on the same libraries.

python -m benchmarks.lambdas
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks import rig
from tests import aws
from tests.harness import RemoteApi, RunningGateway
from tests.lambdas import template
from tests.lambdas.deployment import private_hosts
from tests.pages import article, prose
from tests.simulator import Result, Simulator
from tests.stack.events import built_function, event_of
from tests.stack.runtime import running, runtime_client
from tests.stack.tools import BIN, build_for_host

STARTS, WARM_CALLS = 7, 60
BARE_HANDLER = """
import os, boto3, httpx
from fastapi import FastAPI
from mangum import Mangum

app, client = FastAPI(), httpx.AsyncClient()
aws = [boto3.client(name, os.environ["AWS_REGION"]) for name in ("dynamodb", "secretsmanager")]

@app.post("/v1/search")
async def search(body: dict):
    reply = await client.post(os.environ["VENDOR"], json={"q": body["query"]}, headers={"x-api-key": "sim-key-1"})
    return reply.json()

handler = Mangum(app, lifespan="off")
"""


def varied(event, number):
    """Another query or page each time, so that the cache does not answer."""
    return json.loads(
        json.dumps(event).replace("cold start", f"cold start {number}").replace("/page", f"/page?{number}")
    )


def measure(name, start, event, proxy):
    starts = []
    for round_ in range(STARTS):
        began = time.perf_counter()
        with start() as instance:
            reply = instance.invoke(varied(event, f"{name}-{round_}"))
            starts.append(time.perf_counter() - began)
            assert reply.get("statusCode", 200) == 200, reply
            if round_ == STARTS - 1:
                process = psutil.Process(instance.process.pid)
                cpu, calls = rig.cpu_seconds(process), len(proxy.calls)
                for number in range(WARM_CALLS):
                    instance.invoke(varied(event, f"{name}{number}"))
                cpu, calls = rig.cpu_seconds(process) - cpu, len(proxy.calls) - calls
                memory = rig.megabytes(process)
    start_ms = statistics.median(starts) * 1000
    print(
        f"| {name} | {start_ms:.0f} | {cpu / WARM_CALLS * 1000:.1f} | {memory:.0f} | {calls / WARM_CALLS:.1f} |",
        flush=True,
    )
    return start_ms


def bare_function(scratch):
    code, libraries = scratch / "bare", scratch / "bare-libraries"
    code.mkdir()
    (code / "handler.py").write_text(BARE_HANDLER)
    install = [BIN / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", sys.executable]
    rig.run_tool(*install, "--target", libraries, "fastapi", "mangum", "httpx", "sniffio", "boto3")
    return code, libraries


def main(scratch):
    build, runtime = build_for_host(scratch, sys.executable), runtime_client(scratch / "runtime")
    code, libraries = bare_function(scratch)
    with Simulator(keep_calls=False) as sim, aws.moto_server() as endpoint, aws.aws_proxy(endpoint) as proxy:
        stack = aws.fresh_stack(endpoint) | private_hosts(sim)
        seeder = RunningGateway(stack, sim.port, **private_hosts(sim))
        RemoteApi(seeder.url, seeder.admin_key, sim).connect("serper")
        key_id, token = seeder.get("/api/keys")["keys"][0]["id"], seeder.admin_key
        seeder.stop()
        sim.page("/page", article(*prose(30_000)))
        sim.vendor("serper").results = [
            Result(f"{sim.url}/page?r={n}", snippet=rig.RESULTS[n].snippet) for n in range(10)
        ]
        variables = stack | {
            "AWS_ENDPOINT_URL": proxy.url,
            "VENDOR": sim.base_url("https://google.serper.dev/search"),
        }
        print(
            "| Function | First reply, ms | Warm CPU, ms | Memory, MB | AWS calls, warm |\n|---|---|---|---|---|"
        )
        events = {name: event_of(name, key_id, token, sim.url + "/page") for name in template.FUNCTIONS}
        bare = measure(
            "bare",
            lambda: running(sys.executable, code, [libraries, runtime], variables),
            events["search"],
            proxy,
        )
        starts = {
            name: measure(
                name,
                lambda name=name: built_function(sys.executable, build, runtime, name, variables),
                event,
                proxy,
            )
            for name, event in events.items()
        }
    print(f"search starts in {starts['search'] / bare:.2f} times the bare handler's time")


if __name__ == "__main__":
    rig.silence_logs()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
