"""The sparse table of how many mentions each gold chain shares with each system chain."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from .alignment import Alignment
from .assignment import Pair
from .options import Twinless


@dataclass(frozen=True)
class OverlapTable:
    """Rows are gold chains and columns system chains. A chain of size 0 does not count."""

    gold_sizes: list[int]
    system_sizes: list[int]
    shared: Mapping[Pair, int]

    def margins(self) -> tuple[list[int], list[int]]:
        """How many mentions of each gold chain, and of each system chain, have a partner."""
        gold, system = [0] * len(self.gold_sizes), [0] * len(self.system_sizes)
        for (row, column), count in self.shared.items():
            gold[row] += count
            system[column] += count
        return gold, system


def overlap_table(alignment: Alignment, twinless: Twinless) -> OverlapTable:
    gold, system = alignment.gold, alignment.system
    shared = Counter(
        (gold.chain_of[row], system.chain_of[column]) for row, column in alignment.partners.items()
    )
    table = OverlapTable(gold.sizes, system.sizes, shared)
    if twinless == "intersect":
        return OverlapTable(*table.margins(), shared)
    return _transformed(table) if twinless == "transform" else table


def _transformed(table: OverlapTable) -> OverlapTable:
    """The three steps of Màrquez et al. (2012), as the Scoreference manual gives them."""
    gold_sizes, system_sizes, shared = list(table.gold_sizes), list(table.system_sizes), dict(table.shared)
    gold_found, system_found = table.margins()
    for row, size in enumerate(table.gold_sizes):
        for _ in range(size - gold_found[row]):
            shared[row, len(system_sizes)] = 1
            system_sizes.append(1)
    for column, size in enumerate(table.system_sizes):
        if size == 1:
            system_sizes[column] = system_found[column]
            continue
        for _ in range(size - system_found[column]):
            shared[len(gold_sizes), column] = 1
            gold_sizes.append(1)
    return OverlapTable(gold_sizes, system_sizes, shared)
