"""Markdown tables of our scores, with the published ones in brackets."""

from collections.abc import Iterable, Sequence
from statistics import mean, stdev
from typing import NamedTuple

from ..text.spans import SENTIMENT, SOURCE, TARGET
from .laboratory import Laboratory, Run, Scores
from .published import Figures

LABELS = (SENTIMENT, SOURCE, TARGET)
NOT_RUN = "not run"


class Row(NamedTuple):
    name: str
    run: Run
    part: str = "dev"
    published: Figures | None = None


def compare(laboratory: Laboratory, rows: Sequence[Row]) -> str:
    """F1; and precision and recall too, if the thesis gives them for every row."""
    f1_cells, detail_cells = [], []
    for name, run, part, published in rows:
        runs, planned = laboratory.scores(run, part), len(laboratory.repeats(run))
        if 0 < len(runs) < planned:
            name = f"{name} ({len(runs)} of {planned} seeds)"
        macro = [scores["macro_f1"] for scores in runs]
        gap = f"{mean(macro) - published.macro_f1:+.3f}" if macro and published else ""
        f1s = _by_label(runs, "f1", published)
        f1_cells.append([name, part, *f1s, cell(macro, published.macro_f1 if published else None), gap])
        if published and published.precision:
            pairs = zip(
                _by_label(runs, "precision", published), _by_label(runs, "recall", published), strict=True
            )
            detail_cells.append([name, part, *(value for pair in pairs for value in pair)])
    tables = [markdown(["System", "Part", *(f"{x.title()} F1" for x in LABELS), "Macro F1", "Gap"], f1_cells)]
    if len(detail_cells) == len(rows):
        header = ["System", "Part", *(f"{label.title()} {measure}" for label in LABELS for measure in "PR")]
        tables.append(markdown(header, detail_cells))
    return "\n\n".join(tables)


def cell(values: Sequence[float], published: float | None = None) -> str:
    """The mean, and the sample standard deviation of several."""
    ours = f"{mean(values):.3f}" if values else NOT_RUN
    ours += f" ±{stdev(values):.3f}" if len(values) > 1 else ""
    return ours if published is None else f"{ours} ({published:g})"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[text.replace("|", r"\|") for text in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _by_label(runs: Sequence[Scores], measure: str, published: Figures | None) -> list[str]:
    theirs = getattr(published, measure) if published else (None,) * len(LABELS)
    return [
        cell([scores["labels"].get(label, {}).get(measure, 0.0) for scores in runs], figure)
        for label, figure in zip(LABELS, theirs, strict=True)
    ]
