"""Keeps a small batch of the BiLSTM on one core.

Its threads would meet after every word, and each time wait for the one whose core the event loop has taken.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from ..models.tagger import Tagger


def threads_for_small_batch(tagger: Tagger) -> AbstractContextManager[object]:
    """Holds for the calling thread alone, unlike `torch.set_num_threads`."""
    if tagger.card.system != "bilstm":
        return nullcontext()
    import torch

    torch.get_num_threads()  # at a thread's first call torch sets its own number, which would undo ours
    limit: AbstractContextManager[object] = _openmp().limit(limits=1)
    return limit


@cache
def _openmp() -> Any:
    """Finds only libraries that are loaded, so not before torch is."""
    return ThreadpoolController().select(user_api="openmp")
