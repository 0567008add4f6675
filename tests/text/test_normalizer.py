import pytest

from spanwerk import normalize, tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # The examples of the thesis.
        ("#glücklich", "glücklich"),
        (":) :-( :-O", "%PosSmiley %NegSmiley %Smiley"),
        ("zuguckn Tach", "zugucken Tag"),
        ("n bissl iwie nix", "ein bisschen irgendwie nichts"),
        ("RT @anna: Hallo @ben a@b.de http://t.co/x http://t.co/y", "Hallo %Username %Email"),
        ("Mehr auf http://t.co/x", "Mehr auf %URI"),
        ("http://t.co/x ist toll", "%URI ist toll"),
        ("😍 👎🏿 🚲 &lt;3 🤦‍♀️", "%PosSmiley %NegSmiley %Smiley %PosSmiley %NegSmiley"),
        ("sooooo tolllll scho\u0308n &amp; gibts", "so toll schön & gibt es"),
        ("Schifffahrt Kaffeeersatz IS III gern zehn Bahn", "Schifffahrt Kaffeeersatz IS III gern zehn Bahn"),
    ],
)
def test_normal_forms(text, expected):
    words = [token.text for token in tokenize(text)]
    forms = normalize(words)
    assert len(forms) == len(words)
    assert " ".join(filter(None, forms)) == expected
