"""The figures of the Scoreference manual: always exact mentions, singletons included."""

from dataclasses import replace

from ...text.chains import Document
from ..result import Counts, Scores
from .alignment import align
from .chain_metrics import count_chains
from .mention_metrics import count_heads, count_mentions
from .options import Rules, Twinless
from .overlaps import overlap_table
from .summary import chain_scores

_TREATMENTS: tuple[Twinless, ...] = ("intersect", "transform")


def count_scoreference(gold: Document, system: Document, rules: Rules, with_heads: bool) -> Counts:
    alignment = align(gold, system, replace(rules, match="exact", singletons=True))
    counts = {"exact": count_mentions(alignment)}
    if with_heads:
        counts["head"] = count_heads(alignment, rules.heads)
    for treatment in _TREATMENTS:
        for metric, tally in count_chains(overlap_table(alignment, treatment)).items():
            counts[f"{treatment}.{metric}"] = tally
    return counts


def summarise_scoreference(totals: Counts) -> Scores:
    scores: Scores = {name: totals[name].scores() for name in ("exact", "head") if name in totals}
    for treatment in _TREATMENTS:
        prefix = f"{treatment}."
        scores[treatment] = chain_scores(
            {name.removeprefix(prefix): tally for name, tally in totals.items() if name.startswith(prefix)}
        )
    return scores
