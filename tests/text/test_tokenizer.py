import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwerk import tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @anna_b: #glücklich!!", "RT @anna_b : #glücklich !!"),
        ("Siehe https://t.co/a?b=1&amp;c=2.", "Siehe https://t.co/a?b=1&amp;c=2 ."),
        ("(www.a.de/x_(y)), spiegel.de!", "( www.a.de/x_(y) ) , spiegel.de !"),
        ("an max.de.m+x@post.example.de.", "an max.de.m+x@post.example.de ."),
        ("toll:-))) doof:( xD ^^ &lt;3 -.-", "toll :-))) doof :( xD ^^ &lt;3 -.-"),
        ("Foto:Das 20:15 3,5% 1.000", "Foto : Das 20:15 3,5% 1.000"),
        ("gut👍🏽👨‍👩‍👧🇩🇪🇫🇷1️⃣❤️", "gut 👍🏽 👨‍👩‍👧 🇩🇪 🇫🇷 1️⃣ ❤️"),
        ("Tom&amp;Jerry &#8220;so&#x201D;", "Tom &amp; Jerry &#8220; so &#x201D;"),
        ("scho\u0308n, #u\u0308bel", "scho\u0308n , #u\u0308bel"),
        ("Anti-Euro-Partei, z.B. im Juni usw. ...", "Anti - Euro - Partei , z.B. im Juni usw. ..."),
        ("geht's\r\nLehrer*innen", "geht's Lehrer*innen"),
    ],
)
def test_tokens(text, expected):
    assert [token.text for token in tokenize(text)] == expected.split(" ")


@given(st.text() | st.text(":;-)(<3&amp;#@.x/Dö\u0308\u200d\ufe0f👍🏽🇩 \n\x1c\x85"))
def test_nothing_is_lost_or_changed(text):
    tokens = tokenize(text)
    assert "".join(token.text for token in tokens) == "".join(text.split())
    assert all(token.text == text[token.start : token.end] != "" for token in tokens)
    assert [token.start for token in tokens] == sorted({token.start for token in tokens})
