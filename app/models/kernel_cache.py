"""torch keeps a kernel for each shape of batch, by default 1,024.

In a process that tags for long, that is a slow rise in memory, and tagging is no faster for it.
"""

import os

_CAPACITY = "ONEDNN_PRIMITIVE_CACHE_CAPACITY"


def limit_kernel_cache() -> None:
    """Before torch computes anything. Child processes inherit it."""
    os.environ.setdefault(_CAPACITY, "32")


def lift_kernel_cache_limit() -> None:
    os.environ.pop(_CAPACITY, None)
