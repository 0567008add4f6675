"""The one number that systems are ranked by, computed for many resamples of the documents at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, LimitError, listed, quoted
from .result import Tally
from .spans import MODES

Floats = NDArray[np.float64]
CountsById = Mapping[str, Mapping[str, Sequence[float]]]

DEFAULT_METRICS = {"spans": "proportional", "opinions": "sentiment_graph", "coref": "conll"}
MAX_TALLIES = 5_000_000  # documents times labels

_TITLES = {
    "sentiment_graph": "Sentiment Graph",
    "conll": "CoNLL",
    "mentions": "Mention",
    "muc": "MUC",
    "bcub": "B³",
    "ceafm": "CEAFm",
    "ceafe": "CEAFe",
    "blanc": "BLANC",
    "lea": "LEA",
    "mor": "Mention overlap",
    "zero": "Zero anaphora",
}


class CountTable(NamedTuple):
    """One corpus's counts. The axes of `tallies` are document, key, and the four numbers of a tally."""

    keys: list[str]
    tallies: Floats

    def over(self, keys: Sequence[str]) -> Floats:
        """The tallies in the order of `keys`, which holds all of ours."""
        if keys == self.keys:
            return self.tallies
        columns = {key: column for column, key in enumerate(keys)}
        widened = np.zeros((len(self.tallies), len(keys), len(Tally._fields)))
        widened[:, [columns[key] for key in self.keys]] = self.tallies
        return widened


@dataclass(frozen=True)
class Metric:
    """The mean F1 of some counts. Where `keys` is empty, of those of every label in the mode `name`."""

    name: str
    keys: tuple[str, ...] = ()
    counted: Literal["always", "if_either_has", "if_gold_has"] = "always"

    def table(self, counts: CountsById) -> CountTable:
        """Documents are sorted by id, so that their order in a file cannot change a seeded result."""
        present = {key for document in counts.values() for key in document}
        keys = list(self.keys) or sorted(key for key in present if key.startswith(f"{self.name}/"))
        if len(counts) * len(keys) > MAX_TALLIES:
            raise LimitError(
                "too_many_labels",
                f"{len(counts):,} documents times {len(keys):,} labels are more than {MAX_TALLIES:,}. "
                "Choose the metric of one label.",
            )
        columns = {key: column for column, key in enumerate(keys)}
        tallies = np.zeros((len(counts), len(keys), len(Tally._fields)))
        for row, document_id in enumerate(sorted(counts)):
            for key, tally in counts[document_id].items():
                if key in columns:
                    tallies[row, columns[key]] = tally
        return CountTable(keys, tallies)

    def values(self, totals: Floats) -> Floats:
        """From pooled tallies with the axes (..., key, 4) to scores with the axes (...)."""
        precision, recall = _ratio(totals[..., 0], totals[..., 1]), _ratio(totals[..., 2], totals[..., 3])
        f1 = _ratio(2 * precision * recall, precision + recall)
        counted = (totals[..., 3] > 0) | (self.counted == "always")
        if self.counted == "if_either_has":
            counted |= totals[..., 1] > 0
        return _ratio((f1 * counted).sum(-1), counted.sum(-1))

    def value(self, corpora: Iterable[CountTable]) -> float:
        """The mean over corpora."""
        return float(np.mean([self.values(table.tallies.sum(0)) for table in corpora]))


def metric_names(task: str, scores: Mapping[str, Any]) -> list[str]:
    """What a scoring with these `scores` can be ranked by."""
    if task != "spans":
        return list(scores)
    return [*MODES, *(f"{mode}/{label}" for mode in MODES for label in scores[mode]["labels"])]


def choose_metric(task: str, name: str | None, options: Mapping[str, Any], names: Sequence[str]) -> Metric:
    if name is not None and name not in names:
        raise InputError("unknown_metric", f"There is no metric {quoted(name)}. Use {listed(names, 30)}.")
    return metric_for(name or DEFAULT_METRICS[task], options)


def metric_for(name: str, options: Mapping[str, Any]) -> Metric:
    if name in MODES:
        return Metric(name, counted="if_either_has")
    if name == "conll":
        return Metric(name, ("muc", "bcub", "ceafe"))
    if name == "blanc":
        is_corefud = options.get("reference") == "corefud"
        return Metric(
            name, ("blanc_coref", "blanc_noncoref"), "if_either_has" if is_corefud else "if_gold_has"
        )
    return Metric(name, (name,))


def metric_title(name: str) -> str:
    mode, _, label = name.partition("/")
    if mode in MODES:
        return f"{mode.capitalize()} F1 of {label}" if label else f"{mode.capitalize()} macro F1"
    return f"{_TITLES.get(name, name)} F1"


def _ratio(numerator: Floats, denominator: NDArray[Any]) -> Floats:
    """A mean over nothing is 0."""
    result: Floats = np.divide(
        numerator, denominator, out=np.zeros(np.shape(numerator)), where=denominator != 0
    )
    return result
