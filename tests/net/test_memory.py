"""What a large body took goes back to the system."""

import platform
import subprocess
import sys

import pytest

# In a process of its own, since the allocator's state is the process's.
READ_MANY = """
import asyncio, psutil
from scoutgate.net.bodies import read_body

async def chunks():
    for _ in range(128):
        kept.append(bytes(1000))
        yield bytes(65536)
        await asyncio.sleep(0)

async def main():
    before = psutil.Process().memory_info().rss
    for count in (1, 8):
        await asyncio.gather(*(drop(read_body(chunks(), {}, 2**24)) for _ in range(count)))
    print((psutil.Process().memory_info().rss - before) >> 20)

async def drop(reading):
    assert len(await reading) == 2**23
    kept.append(bytes(200_000))

kept = []
asyncio.run(main())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It is glibc that would keep it.")
def test_memory_goes_back_after_eight_large_bodies_at_once():
    megabytes = subprocess.run([sys.executable, "-c", READ_MANY], capture_output=True, check=True).stdout
    assert int(megabytes) < 16
