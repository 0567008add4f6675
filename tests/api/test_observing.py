"""Logs, request ids, metrics and probes."""

import json
import logging
import re

import httpx
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from spanwerk.logs import JsonFormatter, TextFormatter
from spanwerk.main import _warm_up
from spanwerk.tagging import routes as tagging_routes
from tests.leaderboards.support import add_team
from tests.production.support import SCORING, environment, log_entries
from tests.support import ADMIN, ADMIN_TOKEN, ROOT, assert_problem, on_sqlite, running_server, wait_until

SECRET = "Geheimfilm"


def samples(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    found = [s for family in families for s in family.samples if s.name == name]
    return sum(sample.value for sample in found if labels.items() <= sample.labels.items())


def test_two_workers_log_and_count_every_request_and_quote_none(tmp_path):
    env, log = environment(f"sqlite:///{tmp_path}/spanwerk.db", default_model="crf"), tmp_path / "log"
    fresh = httpx.Limits(max_keepalive_connections=0)
    with (
        running_server(log, "--workers", "2", env=env) as url,
        httpx.Client(base_url=url, timeout=120, limits=fresh) as client,
    ):
        team = add_team(client)
        run = client.post("/score/spans", json=SCORING, headers=team | {"X-Request-ID": "from-proxy"}).json()
        replies = [
            client.get(f"/runs/{run['id']}", headers=ADMIN),
            client.get("/ui", params={"text": SECRET}),
            client.post("/tag", json={"text": SECRET, "model": SECRET}),
            client.post("/tag", json={"texts": SECRET}, headers={"Authorization": f"Bearer {SECRET}"}),
            client.get(f"/{SECRET}", headers={"X-Request-ID": f'"{SECRET}"'}),
        ]

        def tagging_processes():
            client.post("/tag", json={"text": SECRET}).raise_for_status()
            return [
                e["process"] for e in log_entries(log) if (e.get("route"), e.get("status")) == ("/tag", 200)
            ]

        tagged = len(wait_until(lambda: len(set(found := tagging_processes())) == 2 and found))
        assert samples(client, "spanwerk_requests_total", route="/tag", status="200") == tagged
        assert samples(client, "spanwerk_tagged_texts_total", model="crf") == tagged
        assert samples(client, "spanwerk_errors_total", code="unknown_model") == 1
        assert samples(client, "spanwerk_requests_in_flight") == 1
        public = log.read_text() + client.get("/metrics").text
    for secret in (SECRET, ADMIN_TOKEN, team["Authorization"].split()[1], run["id"]):
        assert secret not in public
    entries = {entry.get("request_id"): entry for entry in log_entries(log)}
    assert entries["from-proxy"]["caller"] == "team 1"
    logged = [entries[reply.headers["x-request-id"]] for reply in replies]
    assert [(entry["route"], entry["status"], entry.get("code")) for entry in logged] == [
        ("/runs/{id}", 200, None),
        ("/ui", 200, None),
        ("/tag", 404, "unknown_model"),
        ("/tag", 401, "bad_token"),
        ("other", 404, "not_found"),
    ]


@on_sqlite
def test_a_fault_names_its_request_and_hides_its_message(client, monkeypatch):
    monkeypatch.setattr(tagging_routes, "size_of", lambda body: {}[body.text])
    reply = TestClient(client.app, raise_server_exceptions=False).post("/tag", json={"text": SECRET})
    assert_problem(reply, 500, "internal_error", reply.headers["x-request-id"])
    assert SECRET not in reply.text
    assert samples(client, "spanwerk_errors_total", code="internal_error") == 1
    assert samples(client, "spanwerk_requests_in_flight") == 1


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
def test_an_exception_is_logged_by_its_type_and_place(formatter, caplog):
    token, job = "spw_" + "x" * 43, "a" * 32
    try:
        try:
            {}[SECRET]
        except KeyError as error:
            raise ExceptionGroup("several", [ValueError(f"bad {SECRET}")]) from error
    except ExceptionGroup as group:
        logging.getLogger("library").exception("Job %s of %s failed: %s", job, token, group.exceptions[0])
    line = formatter.format(caplog.records[0])
    assert [secret for secret in (SECRET, token, job) if secret in line] == []
    assert all(part in line for part in ("KeyError", "ValueError", "test_observing.py:"))
    if isinstance(formatter, JsonFormatter):
        assert json.loads(line)["level"] == "error"


@on_sqlite
def test_a_server_without_its_model_is_alive_but_not_ready(make_client, tmp_path):
    assert make_client().get("/ready").json() == {"status": "ready"}
    client = make_client(data_dir=tmp_path, default_model="absent")
    assert client.get("/health").status_code == 200
    assert_problem(client.get("/ready"), 503, "unknown_model")


@on_sqlite
def test_every_metric_is_documented(client):
    names = re.findall(r"^# TYPE (\w+)(?<!_created) ", client.get("/metrics").text, re.MULTILINE)
    page = (ROOT / "docs" / "operations.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\| `(spanwerk_\w+)`", page, re.MULTILINE)) == sorted(names)


def test_a_failed_start_logs_its_cause(registry, monkeypatch, caplog):
    def fail():
        raise ImportError("cannot import name 'WordPiece'")

    monkeypatch.setattr(registry, "get", fail)
    with pytest.raises(ImportError):
        _warm_up(registry)
    entry = json.loads(JsonFormatter().format(caplog.records[-1]))
    assert entry["cause"] == "ImportError: cannot import name 'WordPiece'"
