import pytest

from tests.leaderboards.support import documents, f1
from tests.support import assert_problem


def score(client, right, gold=8, **options):
    body = {"gold": documents(gold, 8), "system": documents(right, 8)}
    return client.post("/score/spans", json=body, params=options).json()["id"]


def test_two_runs_on_one_gold_are_compared(client):
    good, poor = score(client, 8), score(client, 2)
    reply = client.get(f"/runs/{good}/compare/{poor}?metric=exact/target").json()
    assert reply["difference"] == pytest.approx(1 - f1(2, 8))
    # They differ in six documents, and only swapping all or none of those keeps the gap.
    assert (reply["p_value"], reply["significant"]) == (2 / 2**6, True)
    assert client.get(f"/runs/{poor}/compare/{good}").json()["p_value"] == 2 / 2**6
    itself = client.get(f"/runs/{poor}/compare/{poor}").json()
    assert (itself["p_value"], itself["interval"], itself["warnings"]) == (1, [0, 0], [])
    assert client.get(f"/runs/{poor}/compare/{score(client, 2, merge=False)}").json()["warnings"]


def test_runs_on_other_gold_are_refused(client):
    run = score(client, 8)
    assert_problem(client.get(f"/runs/{run}/compare/{score(client, 8, gold=7)}"), 422, "not_comparable")
    assert_problem(client.get(f"/runs/{run}/compare/{run}?metric=muc"), 422, "unknown_metric", "binary")
    assert_problem(client.get(f"/runs/{run}/compare/nothing"), 404, "unknown_run")
