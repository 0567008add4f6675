"""Requests drawn from our OpenAPI document, valid and invalid, get only the replies that it describes."""

import os

import httpx
import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, seed, settings
from schemathesis import checks

from spanwerk.main import create_app
from spanwerk.settings import Settings
from tests.api.support import populate
from tests.production.support import environment
from tests.support import ADMIN, empty_database, running_server

checks.load_all_checks()
# Not that every valid request succeeds: a schema cannot say that two files must hold the same documents.
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]

schema = schemathesis.openapi.from_dict(create_app(Settings()).openapi())
schema.config.seed = 1


# Without a parameter, schemathesis gives all operations one test id, and xdist then runs only one of them.
@pytest.fixture(scope="module", params=["postgres" if os.getenv("TEST_POSTGRES_URL") else "sqlite"])
def server(request, tmp_path_factory):
    """On Postgres where there is one, since it refuses more values than SQLite does."""
    folder = tmp_path_factory.mktemp("fuzzed")
    with empty_database(request.param, folder) as database_url, requests.Session() as session:
        env = environment(database_url, default_model="crf", run_worker=False)
        with running_server(folder / "log", env=env) as url:
            with httpx.Client(base_url=url, timeout=120) as client:
                team, names = populate(client)
            session.trust_env = False
            yield url, session, team, names


def existing(path, names):
    """Drawn names lead no further than a 404."""
    ids = {"runs": names["run"], "leaderboards": names["submission"], "teams": 1, "jobs": names["job"]}
    # Drawn rules would close the board that the other routes are tried on.
    slug = "unlisted" if path == "/leaderboards/{slug}" else "task"
    return {"id": ids.get(path.split("/")[1]), "other": names["run"], "slug": slug, "model": "crf"}


@schema.parametrize()
@seed(1)
@settings(max_examples=10, suppress_health_check=list(HealthCheck), phases=[Phase.explicit, Phase.generate])
def test_replies_match_the_document(case, server):
    url, session, team, names = server
    caller = team if case.operation.label == "POST /leaderboards/{slug}/submissions" else ADMIN

    def call():
        case.call_and_validate(url, session, headers=caller, checks=CHECKS, timeout=120)

    call()
    real = {name: value for name, value in existing(case.path, names).items() if f"{{{name}}}" in case.path}
    if real and case.method.upper() != "DELETE":
        case.path_parameters |= real
        call()
