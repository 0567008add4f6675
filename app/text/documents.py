"""A text with spans, whichever format it came in, and the carrying of ranges onto its tokens."""

import os.path
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from ..errors import InputError, quoted
from .alignment import Pair, TokenIndex, locate_words, squeeze, squeezed_offsets
from .spans import Span
from .tokenizer import Token, join_words, tokenize

_LEAST_SHARE_FOUND = 0.5


@dataclass
class Document:
    """Has `given_words`, `raw_text` or both.

    `spans` count characters of `text` where `in_characters` is set, and tokens otherwise.
    """

    id: str | None
    place: str
    given_words: list[str] | None = None
    raw_text: str | None = None
    spans: list[Span] = field(default_factory=list)
    in_characters: bool = False
    given_tokens: list[Token] | None = None

    @cached_property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens] if self.given_words is None else self.given_words

    @cached_property
    def text(self) -> str:
        return " ".join(self.words) if self.raw_text is None else self.raw_text

    @cached_property
    def tokens(self) -> list[Token]:
        if self.given_tokens is not None:
            return self.given_tokens
        if self.given_words is None:
            return tokenize(self.text)
        if self.raw_text is None:
            return join_words(self.given_words)[1]
        tokens, share_found = locate_words(self.given_words, self.raw_text)
        if share_found < _LEAST_SHARE_FOUND:
            raise InputError(
                "text_mismatch", f"{self.place}: the tokens do not spell the text. Drop one of them."
            )
        return tokens

    @cached_property
    def index(self) -> TokenIndex:
        return TokenIndex([(token.start, token.end) for token in self.tokens])

    def token_spans(self) -> list[Span]:
        return self.carry_spans(self)[0]

    def carry_spans(self, other: "Document") -> tuple[list[Span], int]:
        """The other's spans over our tokens, and how many of them start or end inside one."""
        ranges = [(span.start, span.end) for span in other.spans]
        carried, cuts = self.carry(other, ranges, other.in_characters)
        pairs = zip(other.spans, carried, strict=True)
        return [Span(span.label, start, end) for span, (start, end) in pairs if start < end], cuts

    def carry(self, other: "Document", ranges: Sequence[Pair], in_characters: bool) -> tuple[list[Pair], int]:
        """Ranges of the other document as ranges of our tokens. Refuses a document with another text."""
        if not in_characters and other.words == self.words:
            return list(ranges), 0
        if in_characters and other.text == self.text:
            if not ranges:
                return [], 0
            index = self.index
        else:
            ours, theirs = self._common_spelling(other, in_characters)
            if not ranges:
                return [], 0
            index = TokenIndex(ours())
            if in_characters:
                offsets = squeezed_offsets(other.text)
                ranges = [(offsets[start], offsets[end]) for start, end in ranges]
            else:
                tokens = theirs()
                ranges = [(tokens[first][0], tokens[last - 1][1]) for first, last in ranges]
        return [index.cover(*pair) for pair in ranges], sum(index.cuts_token(*pair) for pair in ranges)

    def _common_spelling(
        self, other: "Document", in_characters: bool
    ) -> tuple[Callable[[], list[Pair]], Callable[[], list[Pair]]]:
        """A corpus's tokens can differ from its raw text, as "<3" from "&lt;3". Either may match."""
        their_spellings = other._spellings()[-1:] if in_characters else other._spellings()
        for spelling, ours in self._spellings():
            for their_spelling, theirs in their_spellings:
                if spelling == their_spelling:
                    return ours, theirs
        expected, found = squeeze(self.text), squeeze(other.text)
        offset = len(os.path.commonprefix([expected, found]))  # noqa: RUF071
        raise InputError(
            "text_mismatch",
            f"{other.place}: the text differs from gold ({self.place}) in more than spacing: "
            f"{_around(other.text, offset)} where gold has {_around(self.text, offset)}. "
            "Keep the text as gold has it.",
        )

    def _spellings(self) -> list[tuple[str, Callable[[], list[Pair]]]]:
        """Each squeezed spelling with the tokens' ranges in it. That of `text` comes last."""
        spellings: list[tuple[str, Callable[[], list[Pair]]]] = []
        if self.given_words is not None:
            spellings.append((squeeze("".join(self.given_words)), self._ranges_in_words))
        if self.raw_text is not None:
            spellings.append((squeeze(self.raw_text), self._ranges_in_text))
        return spellings

    def _ranges_in_words(self) -> list[Pair]:
        return list(pairwise([0, *accumulate(len(squeeze(word)) for word in self.words)]))

    def _ranges_in_text(self) -> list[Pair]:
        offsets = squeezed_offsets(self.text)
        return [(offsets[token.start], offsets[token.end]) for token in self.tokens]


def _around(text: str, squeezed_offset: int) -> str:
    offset = bisect_left(squeezed_offsets(text), squeezed_offset)
    return quoted(text[max(0, offset - 15) : offset + 25])
