import pytest

from spanwerk.leaderboards import corrections, submissions
from tests.leaderboards.support import BOARD, add_team, correct, create, documents, entry, f1, ranking, submit
from tests.support import ADMIN, assert_problem

BEFORE = [entry(1, "Potsdam", 1), entry(2, "Bonn", f1(6))]
AFTER = [entry(1, "Bonn", 1), entry(2, "Potsdam", f1(6))]


@pytest.fixture
def teams(client):
    create(client)
    teams = add_team(client), add_team(client, "Bonn")
    for team, right in zip(teams, (12, 6), strict=True):
        submit(client, team, documents(right))
    return teams


def interrupt_once(monkeypatch, module, action):
    """Runs `action` while the module is in the middle of scoring."""
    grade = module.grade

    def interrupted(*arguments, **keywords):
        monkeypatch.setattr(module, "grade", grade)
        action()
        return grade(*arguments, **keywords)

    monkeypatch.setattr(module, "grade", interrupted)


def test_every_submission_is_rescored_and_earlier_scores_stay(client, teams):
    reply = correct(client, documents(6), note="Sechs Ziele gestrichen").json()
    assert (reply["revision"], reply["rescored"]) == (2, 2)
    assert (ranking(client), ranking(client, revision=1)) == (AFTER, BEFORE)
    assert client.get(BOARD).json()["revisions"][1]["note"] == "Sechs Ziele gestrichen"
    submit(client, teams[0], documents(1))
    earlier = client.get(f"{BOARD}/submissions?revision=1", headers=teams[0]).json()["submissions"]
    assert [s["score"] for s in earlier] == [1]
    assert_problem(client.get(f"{BOARD}?revision=3"), 404, "unknown_revision")


def test_readers_see_the_old_board_until_all_is_rescored(client, teams, monkeypatch):
    def meanwhile():
        assert ranking(client) == BEFORE
        assert submit(client, add_team(client, "Celle"), documents(3)).json()["score"] == pytest.approx(f1(3))

    interrupt_once(monkeypatch, corrections, meanwhile)
    assert correct(client, documents(6)).json()["rescored"] == 3
    assert ranking(client) == [*AFTER, entry(2, "Celle", f1(3, 6))]


def test_a_submission_that_a_correction_overtakes_is_scored_on_the_new_gold(client, teams, monkeypatch):
    interrupt_once(monkeypatch, submissions, lambda: correct(client, documents(6)))
    receipt = submit(client, teams[0], documents(3)).json()
    assert (receipt["revision"], receipt["score"]) == (2, pytest.approx(f1(3, 6)))


def test_of_two_corrections_at_once_one_wins_whole(client, teams, monkeypatch):
    interrupt_once(monkeypatch, corrections, lambda: correct(client, documents(6)))
    assert_problem(correct(client, documents(2)), 409, "gold_changed")
    assert ranking(client) == AFTER


def test_a_correction_that_cannot_be_applied_changes_nothing(client, teams):
    other_text = [{**document, "tokens": ["Ein", "Hund", "bellt"]} for document in documents(6)]
    assert_problem(correct(client, other_text), 409, "gold_incompatible", "Hund")
    assert_problem(correct(client, documents(13, 13)), 409, "gold_incompatible", "d12")
    assert_problem(correct(client, documents(12)[::-1]), 409, "same_gold")
    assert_problem(correct(client, documents(0)), 422, "empty_gold")
    assert ranking(client) == BEFORE
    assert client.get("/runs", headers=ADMIN).json()["total"] == 2


def test_one_of_several_files_is_corrected_and_documents_keep_their_part(client):
    both = {"de.jsonl": documents(12), "nl.jsonl": documents(12)}
    create(client, both, private_ids=["d0", "d11"])
    submit(client, add_team(client), {"de.jsonl": documents(12), "nl.jsonl": documents(6)})
    assert_problem(correct(client, {"fr.jsonl": documents(6)}), 422, "wrong_files")
    correct(client, {"nl.jsonl": documents(8, 8)})
    assert ranking(client) == [entry(1, "Potsdam", (1 + f1(5, 7)) / 2)]
    assert ranking(client, ADMIN, part="private") == [entry(1, "Potsdam", 1)]
