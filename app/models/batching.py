"""Group texts of like length, and pad them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Groups of indices, shortest first, each within `budget` when padded."""
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[index] > budget:
            yield group
            group = []
        group.append(index)
    if group:
        yield group


def pad(texts: Sequence[NDArray[Any]]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Arrays of (words, columns) as one of (texts, words, columns), and a mask of the words that exist."""
    lengths = np.array([len(text) for text in texts])
    present = np.arange(lengths.max()) < lengths[:, None]
    padded = np.zeros((*present.shape, texts[0].shape[1]))
    padded[present] = np.concatenate(texts)
    return padded, present
