"""Bootstrap intervals over documents, from their counts alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .result import Counts, Tally

Statistic = Callable[[Counts], float]

_WEIGHTS_AT_ONCE = 400_000
_RESAMPLES_AT_ONCE = 250


def interval(
    documents: Sequence[Mapping[str, Iterable[float]]],
    statistic: Statistic,
    resamples: int = 1000,
    seed: int = 0,
) -> tuple[float, float]:
    """The 95% percentile interval of a function of pooled counts."""
    metrics = sorted({metric for counts in documents for metric in counts})
    table = np.array(
        [[tuple(counts.get(metric, Tally())) for metric in metrics] for counts in documents], float
    )
    values = [
        statistic({metric: Tally(*row) for metric, row in zip(metrics, totals, strict=True)})
        for weights in resample_weights(len(documents), resamples, np.random.default_rng(seed))
        for totals in np.tensordot(weights, table, 1).tolist()
    ]
    return percentile_interval(values)


def percentile_interval(values: ArrayLike) -> tuple[float, float]:
    low, high = np.percentile(np.asarray(values, float), [2.5, 97.5])
    return float(low), float(high)


def resample_weights(
    documents: int, resamples: int, random: np.random.Generator
) -> Iterator[NDArray[np.float64]]:
    """How often each document is drawn, in batches with the axes (resample, document)."""
    for size in batch_sizes(documents, resamples):
        draws = random.integers(documents, size=(size, documents))
        yield np.array([np.bincount(row, minlength=documents) for row in draws], float)


def batch_sizes(documents: int, resamples: int) -> Iterator[int]:
    """Batches that keep memory flat, however many documents there are."""
    size = max(1, min(_RESAMPLES_AT_ONCE, _WEIGHTS_AT_ONCE // documents))
    for done in range(0, resamples, size):
        yield min(size, resamples - done)
