"""A document's chains as a partition: every mention once, in one chain."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from ...text.chains import Chain, Mention


@dataclass
class Partition:
    """Mentions and chains are known by their index here."""

    mentions: list[Mention] = field(default_factory=list)
    chain_of: list[int] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)  # of each chain
    repeated_within: list[Mention] = field(default_factory=list)
    repeated_across: list[Mention] = field(default_factory=list)

    def chains(self) -> list[list[int]]:
        """The mentions of each chain, in text order."""
        chains: list[list[int]] = [[] for _ in self.sizes]
        for index in self.in_text_order(range(len(self.mentions))):
            chains[self.chain_of[index]].append(index)
        return chains

    def in_text_order(self, indices: Iterable[int]) -> list[int]:
        def place(index: int) -> tuple[float, float, int]:
            mention = self.mentions[index]
            return mention.first, mention.last, mention.size

        return sorted(indices, key=place)


def identity(mention: Mention, with_head: bool) -> Hashable:
    return mention if with_head else mention[:2]


def partition(chains: list[Chain], *, singletons: bool = True, with_heads: bool = False) -> Partition:
    """A repeated mention stays where it first occurs: in the chain that comes first in the file."""
    result = Partition()
    first_chain: dict[Hashable, int] = {}
    for number, chain in enumerate(chains):
        kept = []
        for mention in chain:
            key = identity(mention, with_heads)
            if key not in first_chain:
                first_chain[key] = number
                kept.append(mention)
            elif first_chain[key] == number:
                result.repeated_within.append(mention)
            else:
                result.repeated_across.append(mention)
        if len(kept) > (0 if singletons else 1):
            result.mentions += kept
            result.chain_of += [len(result.sizes)] * len(kept)
            result.sizes.append(len(kept))
    return result
