import re

import pytest

from tests.formats.coref.samples import GOLD, WORDS, clusters, conll, read, refusal


def document_of(*rows):
    return read("#begin document a\n" + "\n".join(rows) + "\n#end document\n").documents[0]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\t", "   "),
        lambda text: text.replace("\t", " ", 7),
        lambda text: text.replace("\t-\n", "\t\n"),
        lambda text: text.replace("\t-\n", "\n"),
        lambda text: text.replace("\t-\n", "\t_\n"),
        lambda text: text.replace("\t-\n", "\t\n").replace("\t", " "),
        lambda text: text.replace("\n", "\t\n"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("|", ""),
        lambda text: text.replace("|", " "),
        lambda text: text.replace("a\t0\t3", "# ein Kommentar (0)\na\t0\t3"),
        lambda text: text.replace("a\t0\t3", "## #end document\na\t0\t3"),
        lambda text: text.replace("#begin", "# erzeugt\n# begin"),
        lambda text: re.sub(r"a\t0\t", "", text),
        lambda text: re.sub(r"a\t0\t\d\t", "", text),
        lambda text: re.sub(r"\t(\S+)\n", r"\t(PER)\t\1\n", text).replace("\t-\n", "\t\n"),
    ],
)
def test_layouts_that_tools_and_editors_write(rewrite):
    (document,) = read(rewrite(conll())).documents
    assert (document.id, document.words, clusters(document)) == ("(a); part 000", WORDS, GOLD)


@pytest.mark.parametrize("row", ["a 0 1 (7) -", "a\t0\t1\t(7)\t", "a\t0\t1\t(7)", "a\t0\t1\t(7)\t(7)\t"])
def test_a_word_that_looks_like_a_mention_is_a_word(row):
    document = document_of("a\t0\t0\tSatz\t(1)", row)
    assert (document.words, clusters(document)) == (["Satz", "(7)"], [[(0, 0)]])


@pytest.mark.parametrize("before", ["", "a\t0\t0\t", "7\t", "a\t0\t0\t\t"])
def test_a_file_without_words_keeps_its_mentions(before):
    assert clusters(document_of(*(before + cell for cell in ("(1", "-", "1)", "(1)")))) == [[(0, 2), (3, 3)]]


def test_a_typo_in_a_file_without_words_is_no_word():
    assert "line 3" in refusal("#begin document a\na 0 0 (1)\na 0 1 1\na 0 2 -\n#end document")


def test_a_hashtag_at_the_start_of_a_line_is_a_word():
    document = document_of("#Papst\t(1)", "# ein Kommentar", "er\t(1)")
    assert (document.words, clusters(document)) == (["#Papst", "er"], [[(0, 0), (1, 1)]])


def test_gum_labels():
    document = document_of(
        "0\tder\t(event-1(person-4-Papst_Franz_2",
        "1\tPapst\tperson-4-Papst_Franz_2)event-1)",
        "2\ter\t(person-4)",
    )
    assert clusters(document) == [[(0, 1)], [(0, 1), (2, 2)]]


def test_brackets_open_before_they_close_as_in_the_perl_scorer():
    assert clusters(document_of("a\t(1", "b\t1)|(1", "c\t1)")) == [[(0, 2), (1, 1)]]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("höflich\t-", "höflich\t(9", "unbalanced_bracket: input, line 10"),
        ("traf\t-", "traf\t9)", "unbalanced_bracket: input, line 3"),
        ("sie\t(0)", "sie\t0", "bad_line: input, line 7"),
        ("sie\t(0)", "sie\t(a)", "bad_line: input, line 7"),
        ("sie\t(0)", "sie\t(0))\t", "bad_line: input, line 7"),
        ("#end document", "#begin document b", "bad_line: input, line 12"),
        ("#end document", "#end document\na\t0\t9\tja\t(0)", "bad_line: input, line 13"),
    ],
)
def test_faults_are_refused_with_their_line(old, new, expected):
    assert refusal(conll().replace(old, new)).startswith(expected)


def test_lines_count_on_through_documents():
    assert "line 15" in refusal(conll() + conll(name="b").replace("traf\t-", "traf\t9)"))


def test_a_missing_last_line_is_read_with_a_warning():
    corpus = read(conll().removesuffix("#end document\n"))
    assert clusters(corpus.documents[0]) == GOLD
    assert "#end document" in corpus.warnings[0]
