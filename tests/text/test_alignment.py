from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwerk.errors import LimitError
from spanwerk.text.alignment import locate_words, needleman_wunsch


@cache
def best_score(left, right):
    if not left or not right:
        return -len(left + right)
    paired = best_score(left[1:], right[1:]) + (1 if left[0] == right[0] else -1)
    return max(paired, best_score(left[1:], right) - 1, best_score(left, right[1:]) - 1)


@given(st.text("abc", max_size=8), st.text("abc", max_size=8))
def test_the_alignment_is_a_best_one(left, right):
    pairs = needleman_wunsch(left, right)
    for side in zip(*pairs, strict=True):
        assert list(side) == sorted(set(side))
    gaps = len(left) + len(right) - 2 * len(pairs)
    assert sum(1 if left[i] == right[j] else -1 for i, j in pairs) - gaps == best_score(left, right)


def test_words_are_found_though_their_characters_differ():
    text = "Ich  &lt;3 Tach aus."
    tokens, _ = locate_words(["Ich", "<3", "Tag ", "", "aus."], text)
    assert [text[token.start : token.end] for token in tokens] == ["Ich", "&lt;3", "Tach", "", "aus."]


def test_a_huge_difference_is_refused():
    with pytest.raises(LimitError):
        needleman_wunsch("a" * 3000, "b" * 3000)
