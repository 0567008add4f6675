"""What tests need from outside: skipped with a reason on a user's machine, required in CI."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
ADMIN_TOKEN = "the-admin-token"
ADMIN = {"Authorization": f"Bearer {ADMIN_TOKEN}"}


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


@contextmanager
def running_server(log_path, *arguments, env=None):
    """`spanwerk serve` in a process of its own, on a free loopback port. Yields its URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "spanwerk", "serve", "--port", str(port), *arguments]
    with log_path.open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, **(env or {})})
    try:
        for _ in range(1200):
            assert server.poll() is None, log_path.read_text()
            with suppress(httpx.TransportError):
                httpx.get(f"{url}/health", timeout=120)
                break
            time.sleep(0.1)
        yield url
    finally:
        server.terminate()
        server.wait()


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()
