"""Workers as real processes, with DBOS."""

import json
import os
import signal

import httpx
import pytest
from filelock import FileLock
from sqlalchemy import func, select, text

from spanwerk.db.tables import JobWorker
from spanwerk.jobs import bulk
from tests.jobs.cluster import own_postgres
from tests.jobs.support import (
    TEXTS,
    assert_each_post_once,
    environment,
    posts,
    read,
    running_worker,
    send,
    send_training,
    until,
    until_ended,
    workplace,
)
from tests.support import ADMIN, run_command, running_server

COUNT = 4000
NO_TIMEOUT = {"worker_timeout": 3600}
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def start_job(client, monkeypatch):
    """Split here, into small chunks, so that a short job is in its middle for long.

    Workers then find a running job that DBOS has never heard of, as after a move to another database.
    """
    monkeypatch.setattr(bulk, "CHUNK_POSTS", 200)
    job = send(client, posts(COUNT)).json()
    bulk.split_file(workplace(client), job["id"])
    return job


def done(client, job):
    return read(client, job)["progress"]["done"]


def ask(client, query):
    with client.app.state.database() as session:
        return session.scalars(text(query) if isinstance(query, str) else query).all()


def test_another_worker_finishes_the_job_of_one_that_was_killed(client, database_url, tmp_path, monkeypatch):
    job = start_job(client, monkeypatch)
    with running_worker(database_url, tmp_path / "first") as first:
        until(lambda: done(client, job))
        first.kill()
    assert done(client, job) < COUNT
    assert ask(client, "SELECT 1 FROM workflow_status WHERE status = 'PENDING'")
    assert ask(client, "SELECT DISTINCT serialization FROM workflow_status") == ["portable_json"]
    assert ask(client, "SELECT DISTINCT application_version FROM workflow_status") == ["1"]
    with running_worker(database_url, tmp_path / "second"):
        until_ended(client, job)
        until(lambda: not ask(client, "SELECT 1 FROM workflow_status"))
        assert ask(client, select(func.count(JobWorker.id))) == [1]
    assert_each_post_once(client, job, COUNT)
    log = (tmp_path / "second/log").read_text()
    assert ("Took over" in log, job["id"] in log, TEXTS[0] in log) == (True, False, False)


def test_sigterm_hands_a_job_on_without_the_timeout(client, database_url, tmp_path, monkeypatch):
    job = start_job(client, monkeypatch)
    with running_worker(database_url, tmp_path / "first", **NO_TIMEOUT) as first:
        until(lambda: done(client, job))
        first.terminate()
        assert first.wait(120) == 0
    assert done(client, job) < COUNT
    with running_worker(database_url, tmp_path / "second", **NO_TIMEOUT):
        until_ended(client, job)
    assert_each_post_once(client, job, COUNT)


class TestOwnPostgres:
    @pytest.fixture
    def postgres(self):
        with own_postgres() as cluster:
            yield cluster

    @pytest.fixture
    def database_url(self, postgres):
        return postgres[0]

    def test_two_workers_outlive_its_crash(self, client, postgres, tmp_path, monkeypatch):
        url, control = postgres
        logs = [tmp_path / "first/log", tmp_path / "second/log"]
        with running_worker(url, logs[0].parent) as first, running_worker(url, logs[1].parent) as second:
            until(lambda: all("is ready" in log.read_text() for log in logs))
            job = start_job(client, monkeypatch)
            until(lambda: done(client, job))
            control("stop", "--mode", "immediate")
            until(lambda: all("The database failed" in log.read_text() for log in logs))
            assert read(client, job)["code"] == "database_unavailable"
            control("start")
            until_ended(client, job)
            assert (first.poll(), second.poll()) == (None, None)
        assert_each_post_once(client, job, COUNT)


@on_sqlite
def test_a_trainer_ends_with_its_worker_and_a_job_that_keeps_killing_workers_fails(
    client, database_url, tmp_path
):
    job, env = (
        send_training(client, system="bilstm", epochs=100_000).json(),
        environment(database_url, tmp_path),
    )
    with running_worker(database_url, tmp_path / "first"):
        until(lambda: read(client, job)["progress"]["stage"] not in ("", "Starting"))
        lock = FileLock(tmp_path / "first/cache/training" / job["id"] / "model/.lock")
        assert run_command("worker", "--check", env=env | {"SPANWERK_WORKER_TIMEOUT": "600"}).returncode == 0
    with lock.acquire(timeout=120), client.app.state.database.begin() as session:
        session.execute(text("UPDATE workflow_status SET recovery_attempts = 100"))
    with running_worker(database_url, tmp_path / "first") as second:
        assert until_ended(client, job)["error"]["code"] == "worker_lost"
        until(lambda: not list(tmp_path.glob("first/cache/training/*")))
        second.terminate()
        second.wait(120)
    assert run_command("worker", "--check", env=env).returncode == 1


@on_sqlite
def test_a_server_starts_its_worker_for_a_job_and_again_after_a_crash(database_url, tmp_path):
    def workers():
        lines = [line for line in (tmp_path / "log").read_text().splitlines() if "worker is ready" in line]
        return [json.loads(line)["process"] for line in lines]

    with (
        running_server(tmp_path / "log", env=environment(database_url, tmp_path)) as url,
        httpx.Client(base_url=url, timeout=120) as client,
    ):
        job = send(client, posts(1500), headers=ADMIN).json()
        os.kill(until(workers)[0], signal.SIGKILL)
        until_ended(client, job)
        assert_each_post_once(client, job, 1500)
    with pytest.raises(ProcessLookupError):
        os.kill(workers()[1], 0)
