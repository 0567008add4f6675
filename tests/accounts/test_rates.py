import pytest
from fastapi.testclient import TestClient

from spanwerk.accounts.rates import Allowance
from spanwerk.errors import RateError
from tests.leaderboards.support import add_team, bearer
from tests.support import ADMIN, ADMIN_TOKEN, assert_problem, on_sqlite


def granted(allowance, key="a"):
    for count in range(100):
        try:
            allowance.spend(key)
        except RateError as error:
            return count, error.retry_after
    return None


def test_a_minutes_requests_may_come_at_once_and_are_earned_back_evenly():
    now = 1000.0
    allowance = Allowance(6, "SETTING", lambda: now)
    assert granted(allowance) == granted(allowance, "b") == (6, 10)
    now += 25
    assert granted(allowance) == (2, 5)
    now += 3600
    assert granted(allowance) == (6, 10)
    assert granted(Allowance(None, "SETTING")) is None


def test_only_the_latest_callers_are_remembered():
    allowance = Allowance(1, "SETTING", lambda: 0, most_keys=2)
    assert [granted(allowance, key)[0] for key in "abcca"] == [1, 1, 1, 0, 1]


@pytest.fixture
def limited(make_client, monkeypatch):
    # Nothing is earned back during a test, however slow the machine.
    monkeypatch.setattr("spanwerk.accounts.rates._MINUTE", 1e6)
    return make_client(rate_limit=2, team_rate_limit=3)


def statuses(client, count, path="/leaderboards", **request):
    return [client.get(path, **request).status_code for _ in range(count)]


@on_sqlite
def test_addresses_and_teams_have_their_own_limits_and_the_admin_has_none(limited):
    team, other = add_team(limited), add_team(limited, "Bonn")
    member = bearer(limited.post("/teams/1/tokens", json={"member": "b"}, headers=ADMIN).json()["token"])
    assert statuses(limited, 3) == [200, 200, 429]
    refused = limited.post("/tag", json={"text": "Toll"})
    assert_problem(refused, 429, "rate_limited", "SPANWERK_RATE_LIMIT")
    assert int(refused.headers["retry-after"]) > 0
    page = limited.get("/ui")
    assert (page.status_code, page.headers["content-type"][:9]) == (429, "text/html")
    assert statuses(limited, 2, headers=team) + statuses(limited, 2, headers=member) == [200, 200, 200, 429]
    assert statuses(limited, 1, headers=other) == [200]
    assert statuses(limited, 5, headers=ADMIN) == [200] * 5
    assert statuses(limited, 1, "/label-studio/crf/health", auth=("anyone", ADMIN_TOKEN)) == [200]
    assert statuses(limited, 1, "/ui/teams", headers={"Cookie": f"spanwerk_token={ADMIN_TOKEN}"}) == [200]
    for path in ("/health", "/ready", "/ui/static/site.css"):
        assert statuses(limited, 1, path) == [200]


@on_sqlite
def test_guessing_tokens_stops_paying(limited):
    assert statuses(limited, 3, headers=bearer("guess")) == [401, 401, 429]
    assert statuses(limited, 1, headers=ADMIN) == [429]


@on_sqlite
def test_an_ipv6_network_counts_as_one_address(limited):
    hosts = [
        "2001:db8::1",
        "2001:db8::2",
        "2001:db8::3",
        "2001:db8:1::1",
        "::ffff:192.0.2.1",
        "192.0.2.1",
        "192.0.2.1",
    ]
    found = [TestClient(limited.app, client=(host, 1)).get("/leaderboards").status_code for host in hosts]
    assert found == [200, 200, 429, 200, 200, 200, 429]
