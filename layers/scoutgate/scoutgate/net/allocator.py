"""Has the C allocator return large bodies' memory to the system."""

import sys
from functools import cache

LARGE_BYTES = 1024 * 1024
# The numbers of mallopt's options.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@cache
def give_large_blocks_back() -> None:
    """Once glibc has freed a large block it puts the next ones on its heap, and the process stays at its peak size."""
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, LARGE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 4 * LARGE_BYTES)
