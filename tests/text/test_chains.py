from hypothesis import given
from hypothesis import strategies as st

from spanwerk.text.chains import mention_of

positions = st.sets(st.integers(0, 15), min_size=1)


@given(positions, positions)
def test_a_mention_behaves_as_the_set_of_its_words(one, other):
    mention = mention_of(one)
    assert (mention.first, mention.last, mention.size) == (min(one), max(one), len(one))
    assert {position for position in range(16) if mention.covers(position)} == one
    assert mention.overlap(mention_of(other)) == len(one & other)
    assert (mention == mention_of(other)) == (one == other)
