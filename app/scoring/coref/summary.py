"""From summed counts to scores."""

from collections.abc import Mapping
from typing import Any

from ..result import Counts, Scores, Tally

_NOTHING = Tally()


def summarise(totals: Counts, options: Mapping[str, Any]) -> Scores:
    """The `scores` of a reply, from pooled `Scoring.counts` and `Scoring.options`."""
    is_corefud = options.get("reference") == "corefud"
    scores = {"mentions": totals.get("mentions", _NOTHING).scores(), **chain_scores(totals, is_corefud)}
    if is_corefud:
        scores |= {metric: totals.get(metric, _NOTHING).scores() for metric in ("mor", "zero")}
    return scores


def chain_scores(totals: Counts, is_corefud: bool = False) -> Scores:
    scores = {metric: totals.get(metric, _NOTHING).scores() for metric in ("muc", "bcub", "ceafm", "ceafe")}
    scores["blanc"] = _blanc(totals, is_corefud)
    scores["lea"] = totals.get("lea", _NOTHING).scores()
    scores["conll"] = {"f1": sum(scores[metric]["f1"] for metric in ("muc", "bcub", "ceafe")) / 3}
    return scores


def _blanc(totals: Counts, is_corefud: bool) -> dict[str, float]:
    """The mean over the kinds of link that gold has; for the CorefUD scorer, that either side has."""
    kinds = (totals.get(kind, _NOTHING) for kind in ("blanc_coref", "blanc_noncoref"))
    halves = [kind.scores() for kind in kinds if kind.recall_total or (is_corefud and kind.precision_total)]
    return {
        key: sum(half[key] for half in halves) / max(1, len(halves)) for key in ("precision", "recall", "f1")
    }
