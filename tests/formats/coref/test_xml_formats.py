import pytest

from tests.formats.coref.samples import (
    GOLD,
    clusters,
    edited,
    markables_xml,
    mmax2,
    pcc_mmax,
    pcc_tei,
    read,
    refusal,
    set_markables,
)

INCLUDE = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more.xml"/>'
TEI_WORDS, TEI_MENTIONS, TEI_CHAINS = (
    f"a/ann_{layer}.xml" for layer in ("morphosyntax", "mentions", "coreference")
)


def without(files, path):
    return {name: content for name, content in files.items() if name != path}


def pointing(*antecedents):
    return [f'span="word_{at}" anaphor_antecedent="{target}"' for at, target in enumerate(antecedents)]


def test_pcc_mmax_heads_are_word_forms():
    markables = markables_xml(
        'span="word_0,word_2..word_3" mention_group="empty" mention_head="Bruder" near_identity="markable_1"',
        'span="word_4..word_5" mention_group="empty" mention_head="Sie,"',
        'span="word_6..word_7" mention_group="empty" mention_head="Papst"',
    )
    corpus = read(pcc_mmax() | {"a_mentions.xml": markables})
    found = [(mention.ranges, mention.head) for (mention,) in corpus.documents[0].chains]
    assert found == [(((0, 1), (2, 4)), 3), (((4, 6),), 5), (((6, 8),), 6)]
    assert corpus.guessed_heads == ["input/a_mentions.xml, markable_2"]


def test_pcc_documents_are_named_without_their_folders():
    mmax = {f"short/{path}": content for path, content in pcc_mmax().items()} | {"common_paths.xml": "<c/>"}
    for files in (mmax, pcc_tei(name="short/a")):
        assert [document.id for document in read(files).documents] == ["a"]


def test_only_tei_identity_makes_a_chain():
    (document,) = read(edited(pcc_tei(), TEI_CHAINS, '"ident"', '"near-ident"')).documents
    assert clusters(document) == [[(0, 0)], [(2, 2)], [(2, 3), (7, 7)], [(5, 5)]]


def test_tei_without_chains_is_mention_detection():
    corpus = read(without(pcc_tei(), TEI_CHAINS))
    assert [len(chain) for chain in corpus.documents[0].chains] == [1] * 5
    assert "ann_coreference.xml" in corpus.warnings[0]


def test_tei_may_repeat_an_id_that_nothing_points_at():
    assert clusters(read(edited(pcc_tei(), TEI_WORDS, '"w4"', '"w1"')).documents[0]) == GOLD


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (edited(pcc_tei(), TEI_WORDS, '"w1"', '"w0"'), "bad_mention"),
        (edited(pcc_tei(), TEI_MENTIONS, "#w5", "#w55"), "bad_mention"),
        (edited(pcc_tei(), TEI_CHAINS, "#m0-0", "#m9"), "bad_mention"),
        (edited(pcc_tei(), TEI_MENTIONS, "<body>", f"<body>{INCLUDE}"), "bad_xml"),
        (edited(pcc_tei(), TEI_WORDS, "PCC_header.xml", "/outside.xml"), "bad_xml"),
        (edited(pcc_tei(), TEI_CHAINS, "</teiCorpus>", ""), "bad_xml"),
        (pcc_tei() | {TEI_CHAINS: "<html/>"}, "bad_document"),
        (without(pcc_tei(), TEI_MENTIONS), "missing_file"),
        (edited(pcc_mmax(), "a_mentions.xml", "word_3", "word_33"), "bad_mention"),
        (edited(pcc_mmax(), "a_words.xml", "Anna", INCLUDE), "bad_xml"),
        (edited(pcc_mmax(), "a_words.xml", 'SYSTEM "words.dtd"', '[<!ENTITY x "Anna">]'), "bad_xml"),
        (pcc_mmax() | {"a_mentions.xml": "<html/>"}, "bad_document"),
        (without(pcc_mmax(), "a_words.xml"), "missing_file"),
        (without(pcc_mmax(), "a_mentions.xml"), "missing_file"),
        (mmax2(np=pointing("empty", "markable_7")), "bad_mention"),
        (mmax2(coref=['span="word_77" coref_class="set_1"']), "bad_mention"),
        (mmax2(np=['span="word_0" entity="anna"']), "unknown_chain_attribute"),
    ],
)
def test_faults_are_refused(files, code):
    assert refusal(files).startswith(f"{code}: input")


def test_mmax2_pointers_connect_in_either_direction_and_across_levels():
    files = mmax2(
        primary=pointing("markable_2", "empty", "empty", "markable_2", "secondary:markable_0"),
        secondary=['span="word_7" anaphor_antecedent="empty"', 'span="word_8" anaphor_antecedent="empty"'],
        sentence=['span="word_0..word_99"'],
    )
    assert clusters(read(files).documents[0]) == [[(0, 0), (2, 2), (3, 3)], [(1, 1)], [(4, 4), (7, 7)]]


def test_mmax2_prefers_the_usual_attribute_even_where_it_links_nothing():
    markables = [f'span="word_{at}" coref_class="empty" bridging="markable_0"' for at in (0, 1)]
    assert clusters(read(mmax2(coref=markables)).documents[0]) == [[(0, 0)], [(1, 1)]]


def test_mmax2_names_an_unusual_attribute_that_it_takes():
    corpus = read(mmax2(np=set_markables(GOLD, "kette")))
    assert clusters(corpus.documents[0]) == GOLD
    assert "np:kette" in corpus.warnings[0]


def test_mmax2_asks_where_two_attributes_could_hold_the_chains():
    files = mmax2(np=set_markables(GOLD, "kette"), topic=set_markables(GOLD[:1], "thema"))
    assert "'np:kette', 'topic:thema'" in refusal(files)
    assert clusters(read(files, None, "kette").documents[0]) == GOLD
    assert clusters(read(files, None, "topic:thema").documents[0]) == GOLD[:1]
    assert "'typo'" in refusal(files, None, "typo")


def test_an_mmax2_response_may_be_empty():
    assert read(mmax2(sentence=['span="word_0..word_8"'], coref=[])).documents[0].chains == []
