"""Things that a test may break: a Postgres and a disk of its own."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.leaderboards.support import documents
from tests.support import ADMIN, ADMIN_TOKEN, free_port, require

SCORING = {"gold": documents(12), "system": documents(6)}


def environment(database_url, **settings):
    """Without a default model, which would only slow the start."""
    values = {"database_url": database_url, "admin_token": ADMIN_TOKEN, "default_model": "none", **settings}
    return {f"SPANWERK_{name.upper()}": str(value) for name, value in values.items()}


def client_of(url):
    return httpx.Client(base_url=url, timeout=120)


def whole_runs(client):
    """The ids of all runs, each of which must have both its inputs."""
    ids = {run["id"] for run in client.get("/runs?limit=1000", headers=ADMIN).json()["runs"]}
    for run_id in ids:
        for side in ("gold", "system"):
            assert client.get(f"/runs/{run_id}/inputs/{side}").status_code == 200
    return ids


def log_entries(log_path):
    return [json.loads(line) for line in log_path.read_text().splitlines()]


@contextmanager
def started_post(url, path, *headers):
    """A connection with a request's head sent, and a stream of the replies."""
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=120) as connection:
        connection.sendall(
            "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()
        )
        with connection.makefile("rb") as replies:
            yield connection, replies


def read_reply(replies):
    status, headers = int(replies.readline().split()[1]), {}
    while line := replies.readline().strip():
        name, _, value = line.decode().partition(": ")
        headers[name] = value
    return httpx.Response(
        status, headers=headers, content=replies.read(int(headers.get("content-length", 0)))
    )


@dataclass(frozen=True)
class Disk:
    """Only commands that start with `wrapper` find it at `folder`."""

    folder: Path
    wrapper: tuple[str, ...]
    ballast: Path

    def fill(self):
        with self.ballast.open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(2**16))

    def make_room(self):
        self.ballast.unlink()


@contextmanager
def small_disk(megabytes):
    """Mounted in a namespace of its own, so that it cannot outlive the test."""
    reason = "needs root and `unshare` to mount a small disk"
    require(shutil.which("unshare") and os.geteuid() == 0, reason)
    script = f'mount -t tmpfs -o size={megabytes}m disk "$0" && echo mounted && exec cat'
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", script, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as holder,
    ):
        require(holder.stdout.readline(), reason)
        wrapper = ("nsenter", "--mount", f"--target={holder.pid}")
        yield Disk(Path(folder), wrapper, Path(f"/proc/{holder.pid}/root{folder}/ballast"))


def postgres_program(name):
    debian = os.pathsep.join(map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))
    found = shutil.which(name, path=debian) or shutil.which(name)
    require(found, f"needs Postgres's {name}")
    return found


class Postgres:
    def __init__(self, folder, user, disk):
        self.port = free_port()
        self.url = f"postgresql://{user}@127.0.0.1:{self.port}/postgres"
        self._folder = folder
        self._data = (disk.folder if disk else folder) / "postgres"
        self._wrapper = disk.wrapper if disk else ()
        if os.name == "posix" and os.geteuid() == 0:
            shutil.chown(folder, "nobody")  # Postgres refuses to run as root
            self._wrapper += ("runuser", "-u", "nobody", "--")

    def run(self, program, *arguments, check=True):
        command = [*self._wrapper, postgres_program(program), "-D", self._data, *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, check=False)
        assert not (check and done.returncode), done.stderr

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder}"
        self.run("pg_ctl", "start", "--timeout=180", "-l", self._folder / "log", "-o", options)

    def stop(self, mode, check=True):
        self.run("pg_ctl", "stop", "--timeout=180", "--mode", mode, check=check)


@contextmanager
def own_postgres(disk=None, user="postgres", password=None):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        postgres, login = Postgres(folder, user, disk), ["--auth=trust"]
        if password:
            (folder / "password").write_text(password)
            login = ["--auth=scram-sha-256", f"--pwfile={folder / 'password'}"]
        postgres.run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", f"--username={user}", *login)
        try:
            postgres.start()
            yield postgres
        finally:
            postgres.stop("immediate", check=False)
