"""One opinion per target, from a text's spans and its probabilities."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ..text.opinions import NEGATIVE, POSITIVE, Opinion, Ranges, ranges_of
from ..text.spans import SOURCE, TARGET, Span
from .decoding import ScoredSpan
from .heads import Floats, Heads

_POLAR_TERM_CUTOFF = 0.4
_TERM_WEIGHT = 2.0
_NEARNESS = np.exp(-np.arange(1, 41) / 8)  # by distance in words
_CONTEXT = 6  # words either side in which to look for a polar term, where the statement has only a target


def build_opinions(
    spans: Sequence[ScoredSpan], probabilities: Floats, heads: Heads, has_polarity: bool
) -> list[Opinion]:
    scores = dict(spans)
    opinions = []
    for statement in _statements([span for span, _ in spans]):
        extent = ranges_of(position for span in statement for position in range(span.start, span.end))
        sources = [span for span in statement if span.label == SOURCE]
        targets = [span for span in statement if span.label == TARGET]
        terms = _polar_terms(statement, 1 - probabilities[:, heads.polar_term.start]) if has_polarity else ()
        for target in targets:
            source = min(sources, key=lambda span: abs(span.start - target.start), default=None)
            polarity = polarity_of(probabilities, heads, target.start, target.end) if has_polarity else None
            opinions.append(
                Opinion(
                    extent, (source[1:],) if source else (), (target[1:],), terms, polarity, scores[target]
                )
            )
    return opinions


def polarity_of(probabilities: Floats, heads: Heads, start: int, end: int) -> str:
    """Of the opinion on the words from `start` to `end`."""
    return POSITIVE if polarity_evidence(probabilities, heads, start, end) >= 0 else NEGATIVE


def polarity_evidence(probabilities: Floats, heads: Heads, start: int, end: int) -> float:
    """The log odds of "positive" at the target, plus the balance of the polar terms around it.

    A corpus marks far more polar terms than opinions, so their head knows words that the other does not.
    """
    positive = float(probabilities[start:end, heads.polarity.start].mean())
    evidence = math.log((positive + 1e-3) / (1 - positive + 1e-3))
    for side in (probabilities[:start][::-1], probabilities[end:]):
        terms = side[: len(_NEARNESS), heads.polar_term]
        evidence += _TERM_WEIGHT * float((terms[:, 1] - terms[:, 2]) @ _NEARNESS[: len(terms)])
    return evidence


def _statements(spans: Sequence[Span]) -> list[list[Span]]:
    """Spans that adjoin form a statement. One without a target joins the nearest that has one."""
    groups: list[list[Span]] = []
    for span in spans:
        if groups and groups[-1][-1].end == span.start:
            groups[-1].append(span)
        else:
            groups.append([span])
    anchored = [group for group in groups if any(span.label == TARGET for span in group)]
    bounds = [(group[0].start, group[-1].end) for group in anchored]
    for group in (
        [group for group in groups if all(span.label != TARGET for span in group)] if anchored else []
    ):
        start, end = group[0].start, group[-1].end
        after = bisect_left(bounds, (start, end))
        neighbours = [index for index in (after - 1, after) if 0 <= index < len(bounds)]
        anchored[min(neighbours, key=lambda i: max(bounds[i][0] - end, start - bounds[i][1]))] += group
    return [sorted(group, key=lambda span: span.start) for group in anchored]


def _polar_terms(statement: Sequence[Span], chances: Floats) -> Ranges:
    """The likely polar terms of a statement, or else its likeliest word: an opinion always has one."""
    positions = [position for span in statement for position in range(span.start, span.end)]
    if len(statement) == 1:
        positions = list(
            range(max(0, positions[0] - _CONTEXT), min(len(chances), positions[-1] + 1 + _CONTEXT))
        )
    rated = list(zip(chances[positions].tolist(), positions, strict=True))
    return ranges_of(
        [position for chance, position in rated if chance >= _POLAR_TERM_CUTOFF] or [max(rated)[1]]
    )
