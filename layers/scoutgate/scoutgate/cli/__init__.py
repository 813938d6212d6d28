"""The `scoutgate` command. Importing this package loads no library, so that each command pays for its own."""

import atexit
import os
import sys
from contextlib import suppress

from scoutgate.model.loading import loading


def main() -> None:
    statuses: list[int] = []
    # Registered first, so that it runs after every other clean-up.
    atexit.register(_leave, statuses)
    with loading():
        from scoutgate.cli.app import run

    statuses.append(run())
    raise SystemExit(statuses[0])


def _leave(statuses: list[int]) -> None:
    """All that Python has left to do is to free every object, one by one."""
    # If the output cannot be written, Python goes on to say so.
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.flush()
        for status in statuses:
            os._exit(status)
