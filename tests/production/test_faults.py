"""Real servers that are killed, stopped, started twice, and left without their database or their disk."""

import json
import re
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.leaderboards.support import add_team, bearer, create, documents, submit
from tests.production.support import (
    SCORING,
    client_of,
    environment,
    log_entries,
    own_postgres,
    read_reply,
    small_disk,
    started_post,
    whole_runs,
)
from tests.support import assert_problem, running_server, server_process, wait_until


def test_every_acknowledged_run_outlives_kill_9(database_url, make_client, tmp_path):
    acknowledged = {}

    def score_until_the_end(url):
        with client_of(url) as client, suppress(httpx.TransportError):
            while True:
                reply = client.post("/score/spans", json=SCORING).raise_for_status().json()
                acknowledged[reply["id"]] = reply["scores"]

    with (
        ThreadPoolExecutor(8) as pool,
        server_process(tmp_path / "log", env=environment(database_url)) as (url, server),
    ):
        clients = [pool.submit(score_until_the_end, url) for _ in range(8)]
        wait_until(lambda: len(acknowledged) >= 30 or any(client.done() for client in clients))
        server.kill()
        for client in clients:
            client.result()
    restarted = make_client()
    assert len(acknowledged) >= 30
    assert whole_runs(restarted) >= acknowledged.keys()
    assert {key: restarted.get(f"/runs/{key}").json()["scores"] for key in acknowledged} == acknowledged


def test_sigterm_finishes_the_requests_in_flight(database_url, make_client, tmp_path):
    body = json.dumps(SCORING).encode()
    head = ("Content-Type: application/json", f"Content-Length: {len(body)}", "Expect: 100-continue")

    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) != 0

    with (
        server_process(tmp_path / "log", env=environment(database_url)) as (url, server),
        ExitStack() as stack,
    ):
        requests = [stack.enter_context(started_post(url, "/score/spans", *head)) for _ in range(3)]
        assert [read_reply(replies).status_code for _, replies in requests] == [100] * 3
        server.terminate()
        wait_until(refuses_connections)
        for connection, _ in requests:
            connection.sendall(body)
        ids = {read_reply(replies).json()["id"] for _, replies in requests}
        server.wait(120)
    assert len(ids) == 3
    assert whole_runs(make_client()) == ids


def test_replicas_that_start_at_once_share_one_new_database(database_url, tmp_path):
    logs, env = [tmp_path / "first", tmp_path / "second"], environment(database_url, admin_token="")
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda log: stack.enter_context(running_server(log, env=env)), logs)
        [token] = re.findall(r"spw_\S+", "".join(log.read_text() for log in logs))
        run = httpx.post(f"{first}/score/spans", json=SCORING, timeout=120).json()
        listed = httpx.get(f"{second}/runs", headers=bearer(token), timeout=120).json()
    assert [entry["id"] for entry in listed["runs"]] == [run["id"]]


def test_the_server_outlives_a_restart_of_postgres(tmp_path):
    with (
        own_postgres() as postgres,
        running_server(tmp_path / "log", env=environment(postgres.url, default_model="crf")) as url,
        client_of(url) as client,
    ):
        team = add_team(client)
        ids = {client.post("/score/spans", json=SCORING).json()["id"]}
        for mode in ("fast", "immediate"):
            postgres.stop(mode)
            for reply in (
                client.post("/score/spans", json=SCORING),
                client.post("/tag", json={"text": "Toll"}, headers=team),
                client.get("/ready"),
            ):
                assert_problem(reply, 503, "database_unavailable")
                assert int(reply.headers["retry-after"]) > 0
            assert client.get("/ui/boards").status_code == 503
            assert client.get("/health").status_code == 200
            assert client.post("/tag", json={"text": "Toll"}).status_code == 200
            postgres.start()
            assert client.get("/ready").status_code == 200
            ids.add(client.post("/score/spans", json=SCORING, headers=team).json()["id"])
        assert whole_runs(client) == ids
    assert 500 not in {entry.get("status") for entry in log_entries(tmp_path / "log")}


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_full_disk_gives_a_clear_error_and_no_half_written_run(kind, tmp_path):
    # Does not compress, so the run's row may still fit where its inputs do not.
    bulky = [document | {"note": secrets.token_hex(100_000)} for document in documents(12)]
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk(128 if kind == "postgres" else 16))
        database_url = stack.enter_context(own_postgres(disk)).url if kind == "postgres" else ""
        env = environment(database_url, data_dir=disk.folder) | {"TMPDIR": str(disk.folder)}
        url, _ = stack.enter_context(server_process(tmp_path / "log", env=env, wrapper=disk.wrapper))
        client = stack.enter_context(client_of(url))
        create(client, total_quota=1)
        team = add_team(client)
        first = client.post("/score/spans", json=SCORING).json()["id"]

        disk.fill()
        # The first fails in the database, and the second while its upload is still being received.
        for reply in (
            client.post("/score/spans", json=SCORING | {"gold": bulky}),
            submit(client, team, bulky),
        ):
            assert_problem(reply, 503, "disk_full", "nothing was stored")
            assert int(reply.headers["retry-after"]) > 0
        assert whole_runs(client) == {first}

        disk.make_room()
        second = client.post("/score/spans", json=SCORING | {"gold": bulky}).json()["id"]
        assert whole_runs(client) == {first, second}
        assert submit(client, team, bulky).status_code == 201
