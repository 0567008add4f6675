"""Seeded intervals and paired tests of a ranking metric.

A system is a count table per corpus, and its score is the mean over those corpora.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from .bootstrap import batch_sizes, percentile_interval, resample_weights
from .ranking import CountTable, Floats, Metric

System = Sequence[CountTable]

ALPHA = 0.05
SEED = 0
# Sums in another order differ in their last digits, and such a tie must count as one.
_TOLERANCE = 1e-12


def score_interval(metric: Metric, system: System, resamples: int) -> tuple[float, float]:
    return percentile_interval(_bootstrap(metric, system, resamples))


def difference_interval(metric: Metric, first: System, second: System, resamples: int) -> tuple[float, float]:
    """Paired, since one seed draws the same documents for both."""
    return percentile_interval(_bootstrap(metric, first, resamples) - _bootstrap(metric, second, resamples))


def p_values(metric: Metric, first: System, others: Sequence[System], resamples: int) -> list[float]:
    """Two-sided paired permutation tests of `first` against each of the others.

    If two systems are equally good, it makes no difference which of them gave which answer to a document.
    So answers are swapped at random, or in every way where there are no more ways than `resamples`.
    """
    bounds = np.cumsum([len(table.tallies) for table in first])
    is_exact = bounds[-1] < resamples.bit_length()
    corpora = [_Exchange(table, [other[index] for other in others]) for index, table in enumerate(first)]

    def distances(swaps: Floats) -> Floats:
        parts = zip(corpora, np.split(swaps, bounds[:-1], axis=1), strict=True)
        differences: Floats = np.mean([corpus.differences(metric, part) for corpus, part in parts], axis=0)
        return np.abs(differences)

    observed = distances(np.zeros((1, bounds[-1])))
    # A random sample of swaps counts the observed one too, so that p is never 0.
    as_large, tried = np.full(len(others), int(not is_exact)), int(not is_exact)
    for swaps in _swaps(int(bounds[-1]), resamples, is_exact):
        as_large += (distances(swaps) >= observed - _TOLERANCE).sum(0)
        tried += len(swaps)
    return [float(count / tried) for count in as_large]


class _Exchange:
    """What one corpus's totals become when one system swaps answers with each of several others."""

    def __init__(self, first: CountTable, others: Sequence[CountTable]) -> None:
        keys = sorted({key for table in (first, *others) for key in table.keys})
        ours = first.over(keys)[:, np.newaxis]
        theirs = np.stack([table.over(keys) for table in others], axis=1)
        self.our_totals, self.their_totals = ours.sum(0), theirs.sum(0)
        self.gains = theirs - ours

    def differences(self, metric: Metric, swaps: Floats) -> Floats:
        """From the axes (swap, document) to (swap, other system)."""
        moved = np.tensordot(swaps, self.gains, 1)
        return metric.values(self.our_totals + moved) - metric.values(self.their_totals - moved)


def _swaps(documents: int, resamples: int, is_exact: bool) -> Iterator[Floats]:
    if is_exact:
        yield (np.arange(2**documents)[:, np.newaxis] >> np.arange(documents) & 1).astype(float)
        return
    random = np.random.default_rng(SEED)
    for size in batch_sizes(documents, resamples):
        yield random.integers(2, size=(size, documents), dtype=bool).astype(float)


def _bootstrap(metric: Metric, system: System, resamples: int) -> Floats:
    """Each corpus is resampled by itself, and so keeps its size."""
    random = np.random.default_rng(SEED)
    values = np.zeros(resamples)
    for table in system:
        batches = resample_weights(len(table.tallies), resamples, random)
        values += np.concatenate([metric.values(np.tensordot(w, table.tallies, 1)) for w in batches])
    return values / len(system)
