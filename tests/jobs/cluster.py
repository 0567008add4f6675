"""A Postgres of a test's own, which it may stop."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import require


@contextmanager
def own_postgres():
    """Yields its URL, and a function that takes the arguments of `pg_ctl`."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    require(found, "needs Postgres's pg_ctl")
    user = "postgres" if os.geteuid() == 0 else None  # Postgres refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        env = os.environ | {"PGDATA": f"{folder}/data", "PGPORT": str(port)}

        def control(*arguments, check=True):
            command = [found, "--silent", "--timeout", "300", "--log", "log", *arguments]
            subprocess.run(command, cwd=folder, user=user, env=env, check=check)

        control("initdb", "-o", "--auth trust --encoding UTF8 --no-locale --no-sync --username postgres")
        with Path(folder, "data/postgresql.conf").open("a") as settings:
            settings.write("listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\nfsync = off\n")
        try:
            control("start")
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres", control
        finally:
            control("stop", "--mode", "immediate", check=False)
