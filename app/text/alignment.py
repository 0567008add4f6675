"""Carry annotation from one tokenisation of a text to another."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate
from unicodedata import normalize

from ..errors import LimitError
from .normalizer import unescape
from .tokenizer import ENTITY, Token

MAX_ALIGNMENT_CELLS = 4_000_000

Pair = tuple[int, int]

_UNIT = re.compile(rf"{ENTITY}|\S")


def needleman_wunsch(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[Pair]:
    """Index pairs of a best global alignment: a match scores 1, a mismatch or a gap -1."""
    shortest = min(len(left), len(right))
    head = next((i for i in range(shortest) if left[i] != right[i]), shortest)
    tail = next((i for i in range(shortest - head) if left[-1 - i] != right[-1 - i]), shortest - head)
    middle = _align(left[head : len(left) - tail], right[head : len(right) - tail])
    return [
        *((i, i) for i in range(head)),
        *((head + i, head + j) for i, j in middle),
        *((len(left) - i, len(right) - i) for i in range(tail, 0, -1)),
    ]


def _align(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[Pair]:
    if not left or not right:
        return []
    if len(left) * len(right) > MAX_ALIGNMENT_CELLS:
        raise LimitError(
            "alignment_too_large",
            f"Tokens and text differ over {len(left):,} and {len(right):,} characters, and at most 2,000 "
            "by 2,000 are aligned. Give tokens that spell the text, or shorter documents.",
        )
    import numpy as np  # only texts that differ pay for the import

    codes: dict[Hashable, int] = {}
    rows, columns = (np.array([codes.setdefault(x, len(codes)) for x in side]) for side in (left, right))
    steps = np.arange(len(columns) + 1)
    best = np.empty((len(rows) + 1, len(columns) + 1), dtype=np.int32)
    best[0] = -steps
    for i, code in enumerate(rows, 1):
        best[i, 0] = -i
        best[i, 1:] = np.maximum(best[i - 1, :-1] + np.where(columns == code, 1, -1), best[i - 1, 1:] - 1)
        # A run of gaps along the row is a running maximum once each cell is credited with its distance.
        best[i] = np.maximum.accumulate(best[i] + steps) - steps
    pairs = []
    i, j = len(rows), len(columns)
    while i and j:
        if best[i, j] == best[i - 1, j - 1] + (1 if rows[i - 1] == columns[j - 1] else -1):
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif best[i, j] == best[i - 1, j] - 1:
            i -= 1
        else:
            j -= 1
    return pairs[::-1]


def locate_words(words: Sequence[str], text: str) -> tuple[list[Token], float]:
    """Find another tokeniser's words in the raw text, though it may have changed some characters.

    Also returns the share of the words' characters that were found. A word with no counterpart gets an
    empty range.
    """
    if exact := _find_verbatim(words, text):
        return exact, 1.0
    units = [(unescape(match[0]), *match.span()) for match in _UNIT.finditer(text)]
    owned = [(unescape(unit), owner) for owner, word in enumerate(words) for unit in _UNIT.findall(word)]
    ranges: dict[int, Pair] = {}
    found = 0
    for i, j in needleman_wunsch([unit for unit, _ in owned], [unit for unit, _, _ in units]):
        (ours, owner), (theirs, start, end) = owned[i], units[j]
        ranges[owner] = (ranges.get(owner, (start, end))[0], end)
        found += ours == theirs
    tokens, end = [], 0
    for owner, word in enumerate(words):
        start, end = ranges.get(owner, (end, end))
        tokens.append(Token(word, start, end))
    return tokens, found / len(owned) if owned else 1.0


def _find_verbatim(words: Sequence[str], text: str) -> list[Token] | None:
    """The usual case, in which the words differ from the text in spacing alone."""
    if "".join(cores := [word.strip() for word in words]) != "".join(text.split()):
        return None
    tokens, end = [], 0
    for word, core in zip(words, cores, strict=True):
        if (start := text.find(core, end)) < 0 or text[end:start].strip():
            return None
        end = start + len(core)
        tokens.append(Token(word, start, end))
    return tokens


def squeeze(text: str) -> str:
    """The characters that two tokenisations of one text have in common, however its umlauts are composed."""
    return "".join(normalize("NFD", text).split())


def squeezed_offsets(text: str) -> list[int]:
    """For each offset into `text`, the matching offset into `squeeze(text)`."""
    return [
        0,
        *accumulate(0 if character.isspace() else len(normalize("NFD", character)) for character in text),
    ]


class TokenIndex:
    """Finds the tokens that a range of characters touches."""

    def __init__(self, ranges: Sequence[Pair]) -> None:
        self.starts = [start for start, _ in ranges]
        self.ends = [end for _, end in ranges]

    def cover(self, start: int, end: int) -> Pair:
        """Half-open token positions; empty where the range holds only white space."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def cuts_token(self, start: int, end: int) -> bool:
        first, last = self.cover(start, end)
        return first < last and (self.starts[first] < start or self.ends[last - 1] > end)
