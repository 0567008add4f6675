import json
import re

import pytest

from spanwerk.scoring.coref import score_coref
from tests.formats.coref.samples import GOLD, SYSTEM, conll, pcc_mmax, pcc_tei
from tests.support import run_command

# The shape of result line that training scripts look for.
RESULT = re.compile(
    r"^(.*): Recall: \(([\d.]+) / ([\d.]+)\) ([\d.]+)%"
    r"\tPrecision: \([\d.]+ / [\d.]+\) ([\d.]+)%\tF1: ([\d.]+)%$",
    re.MULTILINE,
)


@pytest.fixture
def files(tmp_path):
    for name, chains in (("key", GOLD), ("response", SYSTEM)):
        (tmp_path / name).write_text(conll(chains) + conll(name="(b); part 000"), encoding="utf-8")
    return tmp_path / "key", tmp_path / "response"


def test_json_is_the_reply_of_the_function(files):
    done = run_command(
        "score", "coref", *files, "--singletons", "false", "--twinless=transform", "--details", "--json"
    )
    assert json.loads(done.stdout) == score_coref(
        *files, singletons=False, twinless="transform", details=True
    )


def test_details_are_printed_with_their_words(files):
    assert "Anna [0:1], ihren [2:3] | sie [5:6]" in run_command("score", "coref", *files, "--details").stdout


@pytest.mark.parametrize(
    ("command", "extra", "code"),
    [
        (["score", "coref"], ["--match", "head"], "no_heads"),
        (["score", "coref"], ["--singletons", "maybe"], "bad_option"),
        (["scoreference"], ["tei"], "no_documents"),
        (["conll-scorer", "blanca"], [], "bad_option"),
        (["conll-scorer", "muc"], ["(c); part 000"], "bad_option"),
    ],
)
def test_a_refusal_prints_no_score(files, command, extra, code):
    done = run_command(*command, *files, *extra)
    assert (done.returncode, done.stdout) == (1, "")
    assert code in done.stderr


def test_conll_scorer_prints_the_perl_scorers_lines_and_cuts_off_decimals(files):
    output = run_command("conll-scorer", "muc", *files, "(a); part 000").stdout
    assert RESULT.findall(output) == [
        ("Identification of Mentions", "5", "5", "100", "100", "100"),
        ("Coreference", "2", "3", "66.66", "66.66", "66.66"),
    ]


def test_conll_scorer_prints_all_metrics_with_or_without_documents(files):
    totals, verbose = (run_command("conll-scorer", "all", *files, *name).stdout for name in (["none"], []))
    assert re.findall(r"METRIC (\w+):", totals) == ["muc", "bcub", "ceafm", "ceafe", "blanc"]
    assert [line[:3] for line in RESULT.findall(totals)[-3:]] == [
        ("Coreference links", "6", "8"),
        ("Non-coreference links", "10", "12"),
        ("BLANC", "0.791666666666667", "1"),
    ]
    assert RESULT.findall(verbose) == RESULT.findall(totals)
    assert "(b); part 000:" in verbose and "(b); part 000:" not in totals


@pytest.mark.parametrize(("kind", "write"), [("mmax", pcc_mmax), ("tei", pcc_tei)])
def test_scoreference_prints_every_figure_of_the_manual(tmp_path, kind, write):
    for side, chains in (("gold", GOLD), ("system", [GOLD[0]])):
        for path, content in write(chains).items():
            (tmp_path / side / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / side / path).write_text(content, encoding="utf-8")
    output = run_command("scoreference", tmp_path / "gold", tmp_path / "system", kind).stdout
    rows = [line.split() for line in output.splitlines() if line]
    metrics = ["MUC", "B3", "CEAFM", "CEAFE", "BLANC"]
    assert [row[0] for row in rows] == [
        "Mentions",
        "EXACT",
        "HEAD",
        "INTERSECT",
        *metrics,
        "TRANSFORM",
        *metrics,
    ]
    assert [rows[index][2] for index in (1, 4, 10)] == ["0.6000", "1.0000", "0.6667"]
