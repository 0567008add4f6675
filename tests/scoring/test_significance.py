"""Intervals and p-values against SciPy, whose statistic here is the scorer's own `summarise`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from spanwerk.scoring import coref, spans
from spanwerk.scoring.bootstrap import interval
from spanwerk.scoring.ranking import metric_for, metric_names
from spanwerk.scoring.result import Tally, pool
from spanwerk.scoring.significance import difference_interval, p_values, score_interval

METRIC = metric_for("proportional", {})


def system(seed, size, quality):
    """Counts per document. `source` is rare, so that some resamples lack it."""
    expected, found = np.random.default_rng(size), np.random.default_rng(seed)
    documents = []
    for _ in range(size):
        counts = {}
        for label, rate in (("target", 1.5), ("source", 0.15)):
            gold, wrong = expected.poisson(rate), found.poisson(rate / 3)
            hits = found.binomial(gold, quality)
            counts[f"proportional/{label}"] = Tally(hits * 0.9, hits + wrong, hits * 0.7, gold)
        documents.append(counts)
    return documents


def table(documents):
    return METRIC.table({f"{n:04}": counts for n, counts in enumerate(documents)})


def macro_f1(documents, indices):
    return spans.summarise(pool(documents[int(n)] for n in indices))["proportional"]["macro_f1"]


def scipy_interval(statistic, *sizes):
    samples = [np.arange(size) for size in sizes]
    result = stats.bootstrap(
        samples, statistic, n_resamples=3000, method="percentile", vectorized=False, rng=1
    )
    return pytest.approx(tuple(result.confidence_interval), abs=0.012)


def scipy_p_value(first, second, resamples):
    both, size = first + second, len(first)
    return stats.permutation_test(
        (np.arange(size), np.arange(size) + size),
        lambda ours, theirs: macro_f1(both, ours) - macro_f1(both, theirs),
        permutation_type="samples",
        n_resamples=resamples,
        vectorized=False,
        rng=1,
    ).pvalue


def test_intervals_agree_with_scipy():
    first, second, other_corpus = system(1, 120, 0.8), system(2, 120, 0.7), system(3, 80, 0.5)
    ours = score_interval(METRIC, [table(first)], 10_000)
    assert ours == scipy_interval(lambda drawn: macro_f1(first, drawn), 120)
    assert difference_interval(METRIC, [table(first)], [table(second)], 10_000) == scipy_interval(
        lambda drawn: macro_f1(first, drawn) - macro_f1(second, drawn), 120
    )
    assert score_interval(METRIC, [table(first), table(other_corpus)], 10_000) == scipy_interval(
        lambda one, other: (macro_f1(first, one) + macro_f1(other_corpus, other)) / 2, 120, 80
    )


def test_the_interval_of_any_statistic_draws_the_same_documents():
    documents = system(1, 40, 0.8)
    general = interval(documents, lambda totals: spans.summarise(totals)["proportional"]["macro_f1"])
    assert general == pytest.approx(score_interval(METRIC, [table(documents)], 1000))


@pytest.mark.parametrize("size", [2, 5, 9])
def test_few_documents_get_scipys_exact_p_value(size):
    first, others = system(1, size, 0.9), [system(seed, size, 0.4) for seed in (2, 3, 4)]
    ours = p_values(METRIC, [table(first)], [[table(other)] for other in others], 1000)
    assert ours == pytest.approx([scipy_p_value(first, other, np.inf) for other in others])


@pytest.mark.parametrize("quality", [0.75, 0.55])
def test_sampled_p_values_agree_with_scipy(quality):
    first, second = system(1, 60, 0.8), system(2, 60, quality)
    [ours] = p_values(METRIC, [table(first)], [[table(second)]], 20_000)
    # Three standard errors of SciPy's estimate, which doubles a one-sided share.
    assert ours == pytest.approx(scipy_p_value(first, second, 4000), abs=3 * (2 * ours / 4000) ** 0.5 + 0.001)


def test_several_corpora_are_tested_by_their_mean():
    first, second = system(1, 8, 0.9), system(2, 8, 0.4)
    both = first + second

    def mean(indices):
        return (macro_f1(both, indices[:3]) + macro_f1(both, indices[3:])) / 2

    expected = stats.permutation_test(
        (np.arange(8), np.arange(8, 16)), lambda a, b: mean(a) - mean(b), permutation_type="samples"
    )
    ours, theirs = ([table(documents[:3]), table(documents[3:])] for documents in (first, second))
    assert p_values(METRIC, ours, [theirs], 1000) == pytest.approx([expected.pvalue])


@pytest.mark.parametrize("size", [1, 9, 10, 300])
def test_a_system_against_itself_gives_one(size):
    itself = [table(system(1, size, 0.8))]
    assert p_values(METRIC, itself, [itself], 1000) == [1]


def test_equal_systems_are_told_apart_about_once_in_twenty():
    pairs = [([table(system(seed, 50, 0.7))], [table(system(seed + 1000, 50, 0.7))]) for seed in range(200)]
    rejected = sum(p_values(METRIC, first, [second], 500)[0] < 0.05 for first, second in pairs)
    assert stats.binomtest(rejected, 200, 0.05).pvalue > 0.01


tallies = st.tuples(*[st.integers(0, 2)] * 4).map(lambda n: Tally(n[0], n[0] + n[1], n[2], n[2] + n[3]))
COREF_KEYS = [
    "mentions",
    "muc",
    "bcub",
    "ceafm",
    "ceafe",
    "lea",
    "blanc_coref",
    "blanc_noncoref",
    "mor",
    "zero",
]


@given(st.dictionaries(st.sampled_from(COREF_KEYS), tallies), st.sampled_from(["conll", "corefud"]))
def test_every_coreference_metric_is_the_scorers(totals, reference):
    options = {"reference": reference}
    scores = coref.summarise(totals, options)
    for name in metric_names("coref", scores):
        metric = metric_for(name, options)
        assert metric.value([metric.table({"a": totals})]) == pytest.approx(scores[name]["f1"])
