"""What tests need from outside: skipped with a reason on a user's machine, required in CI."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest
from sqlalchemy import make_url

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
ADMIN_TOKEN = "the-admin-token"
ADMIN = {"Authorization": f"Bearer {ADMIN_TOKEN}"}

# For tests in which the kind of database plays no part.
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def require(available, reason):
    if available:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}")
    pytest.skip(reason, allow_module_level=True)


def shared(*parts):
    path = SHARED.joinpath(*parts)
    require(path.exists(), f"needs the reference data in ../shared/{'/'.join(parts)}")
    return path


@contextmanager
def empty_database(kind, folder):
    """Its URL. On Postgres it is a schema, which is much quicker to make."""
    if kind == "sqlite":
        yield f"sqlite:///{folder}/spanwerk.db"
        return
    server = os.environ.get("TEST_POSTGRES_URL")
    require(server, "needs Postgres: set TEST_POSTGRES_URL")
    schema = f"test_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        url = make_url(server).update_query_dict({"options": f"-csearch_path={schema}"})
        yield url.render_as_string(hide_password=False)
        connection.execute(f"DROP SCHEMA {schema} CASCADE")


def run_command(*arguments, stdin=None, env=None):
    """Run `spanwerk` in a process of its own, as a user would."""
    return subprocess.run(
        [sys.executable, "-m", "spanwerk", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        check=False,
    )


def assert_problem(response, status, code, *mentions):
    """The one shape of every error."""
    problem = response.json()
    assert (response.status_code, problem["status"], problem["code"]) == (status, status, code), problem
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["title"]
    for mention in mentions:
        assert mention in problem["detail"]


def wait_until(condition, seconds=180):
    """Its first true value. The time is a bound for a busy machine, not a measurement."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_process(log_path, command, env=None):
    with log_path.open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, **(env or {})})
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(120)
        finally:
            process.kill()


def wait_for_server(url, process, log_path):
    def answers():
        assert process.poll() is None, log_path.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", timeout=120, verify=False)  # loading certificates is slow

    wait_until(answers)


@contextmanager
def server_process(log_path, *arguments, env=None, wrapper=()):
    """`spanwerk serve` in a process of its own, on a free loopback port. Yields its URL and the process."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*wrapper, sys.executable, "-m", "spanwerk", "serve", "--port", str(port), *arguments]
    with running_process(log_path, command, env) as process:
        wait_for_server(url, process, log_path)
        yield url, process


@contextmanager
def running_server(log_path, *arguments, env=None):
    with server_process(log_path, *arguments, env=env) as (url, _):
        yield url


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()
