"""docker-compose.yml as Compose reads it, and its commands and settings as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from spanwerk.settings import Settings
from tests.api.support import POSTS
from tests.production.support import SCORING, client_of, own_postgres, postgres_program
from tests.support import (
    ADMIN,
    ADMIN_TOKEN,
    ROOT,
    free_port,
    require,
    running_process,
    wait_for_server,
    wait_until,
)

SECRETS = {"POSTGRES_PASSWORD": "p@ss/word:#1", "SPANWERK_ADMIN_TOKEN": ADMIN_TOKEN}


def compose_command():
    """Docker can be installed without Compose, and before 2.24 Compose knows no optional env_file."""
    for command in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(command[0]):
            answer = subprocess.run([*command, "version"], capture_output=True, text=True, check=False)
            version = re.search(r"(\d+)\.(\d+)\.\d", answer.stdout)
            too_old = version and tuple(map(int, version.groups())) < (2, 24)  # conda-forge's says only "dev"
            if answer.returncode == 0 and not too_old:
                return command
    return None


def configure(folder, variables):
    """In a folder of its own, where no .env of the developer's is."""
    command = compose_command()
    require(command, "needs Docker Compose 2.24 or later on PATH")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}='{value}'\n" for name, value in variables.items()))
    env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    arguments = [*command, "config", "--format", "json"]
    return subprocess.run(arguments, cwd=folder, env=env, capture_output=True, text=True, check=False)


@pytest.fixture
def services(tmp_path):
    configured = configure(tmp_path, SECRETS | {"SPANWERK_DEFAULT_MODEL": "crf"})
    assert (configured.returncode, configured.stderr) == (0, "")
    return json.loads(configured.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_there_is_no_default_secret(tmp_path, missing):
    refused = configure(tmp_path, SECRETS | {missing: ""})
    assert refused.returncode != 0
    assert f"{missing} is missing" in refused.stderr


def test_the_services_are_closed_limited_and_keep_their_data(services):
    assert {
        name: [port["host_ip"] for port in service.get("ports", [])] for name, service in services.items()
    } == {
        "postgres": [],
        "api": ["127.0.0.1"],
        "worker": [],
    }
    assert all(
        [volume["type"] for volume in service["volumes"]] == ["volume"] for service in services.values()
    )
    assert services["postgres"]["user"] == "postgres"
    assert int(re.findall(r"^USER (\d+)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[-1]) > 0
    given = {
        name.removeprefix("SPANWERK_").lower(): value
        for name, value in services["api"]["environment"].items()
        if name.startswith("SPANWERK_")
    }
    settings = Settings(**given)  # refuses a name that is no setting
    assert (settings.rate_limit, settings.team_rate_limit, settings.retention_days) == (120, 1200, 30)
    assert settings.default_model == "crf"


def test_the_commands_and_health_checks_work_together(services, tmp_path):
    port, login = free_port(), services["postgres"]["environment"]
    with ExitStack() as stack:
        postgres = stack.enter_context(own_postgres(None, login["POSTGRES_USER"], login["POSTGRES_PASSWORD"]))
        # All that differs from the containers: addresses, the database's name, and where the programs are.
        changes = {"postgres:5432/spanwerk": f"127.0.0.1:{postgres.port}/postgres", "0.0.0.0": "127.0.0.1"}
        changes |= {
            "5432": str(postgres.port),
            "8000": str(port),
            "pg_isready": postgres_program("pg_isready"),
        }
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

        def here(text):
            return re.sub("|".join(map(re.escape, changes)), lambda match: changes[match[0]], text)

        def environment(name):
            return {key: here(value) for key, value in services[name]["environment"].items()} | {"PATH": path}

        def is_healthy(name):
            check = [here(part) for part in services[name]["healthcheck"]["test"][1:]]
            env = os.environ | environment(name)
            return subprocess.run(check, env=env, capture_output=True, check=False).returncode == 0

        def start(name):
            command = [here(part) for part in services[name]["command"]]
            return stack.enter_context(running_process(tmp_path / name, command, environment(name)))

        assert is_healthy("postgres")
        assert not is_healthy("api")
        url = f"http://127.0.0.1:{port}"
        wait_for_server(url, start("api"), tmp_path / "api")
        assert is_healthy("api")
        client = stack.enter_context(client_of(url))
        assert client.post("/score/spans", json=SCORING).status_code == 200
        assert client.get("/runs", headers=ADMIN).json()["total"] == 1
        job = client.post("/jobs/tag", files=POSTS).headers["location"]

        assert not is_healthy("worker")
        assert client.get(job).json()["status"] == "queued"
        worker = start("worker")
        wait_until(lambda: worker.poll() is not None or client.get(job, headers=ADMIN).json()["finished_at"])
        assert client.get(f"{job}/result").json()["text"] == "Der Film war toll"
        assert is_healthy("worker")
        worker.terminate()
        assert worker.wait(120) == 0

        postgres.stop("fast")
        assert not is_healthy("postgres")
        assert not is_healthy("api")
    logs = (tmp_path / "api").read_text() + (tmp_path / "worker").read_text()
    assert [secret for secret in (*SECRETS.values(), "Der Film") if secret in logs] == []
