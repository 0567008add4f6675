"""MUC, B³, CEAF, BLANC and LEA from the overlap table. Definitions: Pradhan et al. (2014)."""

from collections.abc import Iterable
from math import fsum

from ..result import Counts, Tally
from .assignment import Weights, best_pairs
from .overlaps import OverlapTable


def count_chains(table: OverlapTable) -> Counts:
    coreferent, non_coreferent = _blanc(table)
    return {
        "muc": _muc(table),
        "bcub": _b_cubed(table),
        "ceafm": _ceaf_mentions(table),
        "ceafe": _ceaf_entities(table),
        "blanc_coref": coreferent,
        "blanc_noncoref": non_coreferent,
        "lea": _lea(table),
    }


def _muc(table: OverlapTable) -> Tally:
    links = sum(table.shared.values()) - len(table.shared)
    gold, system = (sum(sizes) - _chain_count(sizes) for sizes in (table.gold_sizes, table.system_sizes))
    return Tally(links, system, links, gold)


def _b_cubed(table: OverlapTable) -> Tally:
    cells = table.shared.items()
    return Tally(
        fsum(count * count / table.system_sizes[column] for (_, column), count in cells),
        sum(table.system_sizes),
        fsum(count * count / table.gold_sizes[row] for (row, _), count in cells),
        sum(table.gold_sizes),
    )


def _ceaf_mentions(table: OverlapTable) -> Tally:
    total = _best_total(table.shared)
    return Tally(total, sum(table.system_sizes), total, sum(table.gold_sizes))


def _ceaf_entities(table: OverlapTable) -> Tally:
    total = _best_total(
        {
            (row, column): 2 * count / (table.gold_sizes[row] + table.system_sizes[column])
            for (row, column), count in table.shared.items()
        }
    )
    return Tally(total, _chain_count(table.system_sizes), total, _chain_count(table.gold_sizes))


def _blanc(table: OverlapTable) -> tuple[Tally, Tally]:
    """Links within chains and links between chains (Luo et al., 2014), counted without listing them."""
    gold_found, system_found = table.margins()
    together = _links(table.shared.values())
    apart = _links([sum(gold_found)]) - _links(gold_found) - _links(system_found) + together
    gold, system = _links(table.gold_sizes), _links(table.system_sizes)
    return (
        Tally(together, system, together, gold),
        Tally(
            apart, _links([sum(table.system_sizes)]) - system, apart, _links([sum(table.gold_sizes)]) - gold
        ),
    )


def _lea(table: OverlapTable) -> Tally:
    """Moosavi and Strube (2016). A singleton has one link, to itself, which only a singleton can match."""
    precision: list[float] = []
    recall: list[float] = []
    for (row, column), count in table.shared.items():
        gold_size, system_size = table.gold_sizes[row], table.system_sizes[column]
        if count > 1:
            precision.append(count * (count - 1) / (system_size - 1))
            recall.append(count * (count - 1) / (gold_size - 1))
        elif gold_size == system_size == 1:
            precision.append(1)
            recall.append(1)
    return Tally(fsum(precision), sum(table.system_sizes), fsum(recall), sum(table.gold_sizes))


def _best_total(weights: Weights) -> float:
    return fsum(weights[pair] for pair in best_pairs(weights))


def _chain_count(sizes: list[int]) -> int:
    return len(sizes) - sizes.count(0)


def _links(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) for size in sizes) // 2
