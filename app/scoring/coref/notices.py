"""Warnings about what was scored: one for each kind of oddity, with its first few places."""

from collections.abc import Iterable
from itertools import islice

from ...errors import quoted
from ...text.chains import Document, Mention
from .alignment import Alignment, zero_dependencies
from .details import mention_text
from .options import Rules
from .partition import identity

_SHOWN_PLACES = 5


class Notices:
    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._places: dict[str, list[str]] = {}

    def add(self, kind: str, count: int, places: Iterable[str]) -> None:
        """`places` is read only as far as it is shown."""
        if count:
            self._counts[kind] = self._counts.get(kind, 0) + count
            shown = self._places.setdefault(kind, [])
            shown += islice(places, _SHOWN_PLACES - len(shown))

    def add_mentions(self, kind: str, mentions: list[Mention], document: Document) -> None:
        self.add(kind, len(mentions), (locate_mention(mention, document) for mention in mentions))

    def warnings(self) -> list[str]:
        return [
            f"{kind} ({count}): {'; '.join(self._places[kind])}{'; …' if count > _SHOWN_PLACES else '.'}"
            for kind, count in self._counts.items()
        ]


def locate_mention(mention: Mention, document: Document) -> str:
    text = mention_text(mention, document, document.words or [])
    return (
        f"{document.locate(mention.first)} ({quoted(text, 40)})" if text else document.locate(mention.first)
    )


def note_alignment(notices: Notices, alignment: Alignment, rules: Rules) -> None:
    for name, side, document in (
        ("Gold", alignment.gold, alignment.gold_document),
        ("System", alignment.system, alignment.system_document),
    ):
        notices.add_mentions(
            f"{name} mentions repeated within a chain, counted once", side.repeated_within, document
        )
        notices.add_mentions(
            f"{name} mentions in more than one chain, kept in the chain that comes first in the file",
            side.repeated_across,
            document,
        )
        if rules.zeros == "dependent" and document.empty_nodes and rules.reference == "corefud":
            bare = [
                side.mentions[index]
                for index, found in zero_dependencies(document, side).items()
                if not found
            ]
            notices.add_mentions(f"{name} zeros without DEPS, aligned by position", bare, document)
    if alignment.gold_document.empty_nodes and alignment.system_document.empty_nodes:
        notices.add_mentions(
            "Gold zeros whose partner stands where gold has another zero; they are aligned by dependency, "
            "whereas the CorefUD scorer confuses the two and may give other values",
            _clashing_zeros(alignment, rules),
            alignment.gold_document,
        )
    notices.add(
        "Documents too large to break ties between mentions in the order of the CorefUD scorer",
        alignment.unbroken_ties and rules.reference == "corefud",
        [alignment.gold_document.place],
    )


def _clashing_zeros(alignment: Alignment, rules: Rules) -> list[Mention]:
    gold, system = (
        [identity(mention, rules.tells_heads_apart) for mention in side.mentions]
        for side in (alignment.gold, alignment.system)
    )
    in_gold = set(gold)
    return [
        alignment.gold.mentions[row]
        for row, column in sorted(alignment.partners.items())
        if gold[row] != system[column] and system[column] in in_gold
    ]
