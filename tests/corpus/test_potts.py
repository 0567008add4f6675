import json
from collections import Counter

import pytest

from tests.support import run_command, shared

PARTS = ("train", "dev", "test")


def imported(folder, *flags):
    result = run_command("corpus", "import", shared("potts", "corpus"), "--out", folder, *flags)
    assert result.returncode == 0, result.stderr
    return {
        part: list(map(json.loads, (folder / f"{part}.jsonl").read_bytes().splitlines())) for part in PARTS
    }


@pytest.fixture(scope="module")
def broad(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("potts"))


def test_the_split_of_the_thesis(broad):
    assert [len(broad[part]) for part in PARTS] == [5616, 792, 1584]
    assert sum(len(record["tokens"]) for part in PARTS for record in broad[part]) == 145_505


def test_tags_equal_the_reference(broad):
    ours = {record["id"]: record["tags"] for record in broad["dev"]}
    for record in map(json.loads, shared("spans", "gold.jsonl").read_bytes().splitlines()):
        assert ours[record["id"]] == record["tags"]


def test_opinions_point_into_the_raw_text(broad):
    polarities = Counter()
    for record in broad["train"]:
        for opinion in record["opinions"]:
            polarities[opinion["polarity"]] += 1
            for role in ("sentiment", "source", "target", "polar_terms"):
                assert all(record["text"][f["start"] : f["end"]] == f["text"] for f in opinion[role])
    assert [polarity for polarity, _ in polarities.most_common()] == ["positive", "negative", "comparison"]
    assert any("&lt;3" in record["text"] and "<3" in record["tokens"] for record in broad["train"])


def test_the_narrow_scheme_tags_polar_terms(broad, tmp_path):
    narrow = imported(tmp_path, "--scheme", "narrow")["dev"]
    for wide, record in zip(broad["dev"], narrow, strict=True):
        assert [t for t in wide["tags"] if t in ("SRC", "TRG")] == [
            t for t in record["tags"] if t in ("SRC", "TRG")
        ]
        terms = "".join(term["text"] for term in record["polar_terms"])
        marked = [word for word, tag in zip(record["tokens"], record["tags"], strict=True) if tag == "SNT"]
        assert all(word in terms for word in marked if word.isalpha())
    assert sum("SNT" in record["tags"] for record in narrow) > sum("SNT" in r["tags"] for r in broad["dev"])
