"""The soaked gateway's process, and what it holds between rounds."""

import asyncio
import gc
import os
from typing import NamedTuple

from scoutgate.fetch.capacity import Capacity
from scoutgate.model import limits
from tests.browser.pages import CHROMIUM, browser_processes
from tests.harness import RunningGateway

_MEMORY_GROWTH = 1.15


class Resources(NamedTuple):
    tasks: int
    open_files: int
    megabytes: int
    workers: int
    largest_worker_megabytes: int
    browser_processes: int
    browser_megabytes: int


def grown(first, second, last, spare_files):
    """What has grown since the second round. The pools of workers and connections fill as far as the load needs."""
    most = Resources(
        second.tasks,
        second.open_files + spare_files,
        second.megabytes * _MEMORY_GROWTH,
        2 * Capacity.of_this_machine().workers,
        # A round may end with a new worker, which has not loaded every reader.
        max(first.largest_worker_megabytes, second.largest_worker_megabytes) * _MEMORY_GROWTH,
        second.browser_processes,
        second.browser_megabytes * _MEMORY_GROWTH,
    )
    return [name for name, now, bound in zip(Resources._fields, last, most, strict=True) if now > bound]


def run_gateway(folder, simulator_port, parent):
    """In a process of its own, with the simulator as its whole network."""
    os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_CREAT), 1)
    gateway = RunningGateway(folder / "scoutgate.db", simulator_port, SCOUTGATE_BROWSER=CHROMIUM or "off")
    parent.send((gateway.url, gateway.admin_key))

    async def count_tasks():
        """Once the requests of callers who hung up have ended, and what they began has had time to."""
        if under_way := set(gateway._server.server_state.tasks):
            await asyncio.wait(under_way, timeout=limits.PROMISED_SECONDS)
        await asyncio.sleep(3)
        gc.collect()
        return len(asyncio.all_tasks())

    while parent.recv():
        parent.send(gateway.run(count_tasks()))
    gateway.stop()


def resources_of(process, tasks):
    def megabytes(processes):
        return [round(each.memory_info().rss / 1e6) for each in processes]

    browser = browser_processes(process.pid)
    workers = megabytes(set(process.children(recursive=True)) - set(browser))
    own = tasks, process.num_fds(), *megabytes([process])
    return Resources(*own, len(workers), max(workers), len(browser), sum(megabytes(browser)))
