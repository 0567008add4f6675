"""Bootstrap intervals over documents, from their counts alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from .result import Counts, Tally

Statistic = Callable[[Counts], float]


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
    random = np.random.default_rng(seed)
    values = []
    for _ in range(resamples):
        weights = np.bincount(random.integers(len(documents), size=len(documents)), minlength=len(documents))
        totals = np.tensordot(weights, table, 1).tolist()
        values.append(statistic({metric: Tally(*row) for metric, row in zip(metrics, totals, strict=True)}))
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
