"""Every route and page against every role. A route that is missing from the table fails a test."""

import re
import sqlite3
from contextlib import closing

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from spanwerk.annotation.schemas import CONFIG
from spanwerk.main import create_app
from spanwerk.settings import Settings
from spanwerk.web.session import TOKEN_COOKIE
from tests.api.support import POSTS, populate
from tests.leaderboards.support import add_team, attached, documents, jsonl
from tests.production.support import SCORING
from tests.support import ADMIN, ADMIN_TOKEN

ROLES = ("anonymous", "team", "another team", "admin")


def everyone(status):
    return status, status, status, status


def admin_only(status):
    return 401, 403, 403, status


def teams_only(status):
    return 401, status, status, 403


def any_token(status):
    return 401, status, status, status


def owner_or_admin(status, anonymous=404):
    """Others are not even told that it exists."""
    return anonymous, status, 404, status


def as_json(records):
    return {"json": {"gold": records, "system": records}}


def as_files(records):
    return {"files": attached("gold", jsonl(records)) + attached("system", jsonl(records))}


OPINIONS = [{"sent_id": "1", "text": "Toll", "opinions": []}]
CHAINS = [{"doc_key": "1", "sentences": [["Sie", "mag", "sich"]], "clusters": [[[0, 0], [2, 2]]]}]
BOARD = {"data": {"slug": "new", "task": "spans"}, "files": attached("gold", documents(12))}
CORRECTION = {"files": attached("gold", documents(12, label="SRC"))}
SYSTEM = {"files": attached("system", documents(5))}
TRAINING = {
    "data": {"name": "mine"},
    "files": attached("train", documents(9)) + attached("dev", documents(9)),
}
TASKS = {"json": {"tasks": [{"data": {"text": "Toll"}}], "label_config": CONFIG}}

# The jobs are queued, so 409 means that one may ask for their result.
TABLE = [
    ("GET /", everyone(303)),
    ("GET /health", everyone(200)),
    ("GET /ready", everyone(200)),
    ("GET /metrics", everyone(200)),
    ("GET /openapi.json", everyone(200)),
    ("GET /docs", everyone(200)),
    ("GET /docs/oauth2-redirect", everyone(200)),
    ("GET /static-offline-docs/swagger-ui.css", everyone(200)),
    ("POST /tag", everyone(200), {"json": {"text": "Toll"}}),
    ("GET /models", everyone(200)),
    ("DELETE /models/unknown", admin_only(404)),
    ("POST /score/spans", everyone(200), {"json": SCORING}),
    ("POST /score/spans/files", everyone(200), as_files(documents(3))),
    ("POST /score/opinions", everyone(200), as_json(OPINIONS)),
    ("POST /score/opinions/files", everyone(200), as_files(OPINIONS)),
    ("POST /score/coref", everyone(200), as_json(CHAINS)),
    ("POST /score/coref/files", everyone(200), as_files(CHAINS)),
    ("GET /runs", admin_only(200)),
    ("GET /runs/{run}", everyone(200)),
    ("GET /runs/{team_run}", owner_or_admin(200)),
    ("GET /runs/{run}/compare/{run}", everyone(200)),
    ("GET /runs/{team_run}/compare/{team_run}", owner_or_admin(200)),
    ("GET /runs/{run}/inputs/gold", everyone(200)),
    ("GET /runs/{team_run}/inputs/gold", owner_or_admin(403)),
    ("DELETE /runs/{run}", admin_only(204)),
    ("POST /leaderboards", admin_only(201), BOARD),
    ("GET /leaderboards", everyone(200)),
    ("GET /leaderboards/task", everyone(200)),
    ("GET /leaderboards/task?part=private", (403, 403, 403, 200)),
    ("GET /leaderboards/unlisted", (404, 200, 200, 200)),
    ("PATCH /leaderboards/task", admin_only(200), {"json": {"title": "Neu"}}),
    ("DELETE /leaderboards/task", admin_only(204)),
    ("GET /leaderboards/task/export", everyone(200)),
    ("GET /leaderboards/task/export?part=private", (403, 403, 403, 200)),
    ("GET /leaderboards/unlisted/export", (404, 200, 200, 200)),
    ("GET /leaderboards/task/input", any_token(200)),
    ("POST /leaderboards/task/gold", admin_only(202), CORRECTION),
    ("POST /leaderboards/task/check", any_token(200), SYSTEM),
    ("POST /leaderboards/task/submissions", teams_only(201), SYSTEM),
    ("GET /leaderboards/task/submissions", any_token(200)),
    (
        "PATCH /leaderboards/task/submissions/{submission}",
        owner_or_admin(200, 401),
        {"json": {"status": "withdrawn"}},
    ),
    (
        "PATCH /leaderboards/task/submissions/{submission}",
        (401, 403, 404, 200),
        {"json": {"status": "disqualified"}},
    ),
    ("POST /teams", admin_only(201), {"json": {"name": "Jena"}}),
    ("GET /teams", admin_only(200)),
    ("POST /teams/1/tokens", admin_only(201), {"json": {}}),
    ("DELETE /teams/1/tokens", admin_only(204)),
    ("POST /jobs/tag", everyone(202), {"files": POSTS}),
    ("POST /jobs/train", admin_only(202), TRAINING),
    ("GET /jobs", any_token(200)),
    ("GET /jobs/{job}", everyone(200)),
    ("GET /jobs/{team_job}", owner_or_admin(200)),
    ("GET /jobs/{team_job}/result", owner_or_admin(409)),
    ("POST /jobs/{team_job}/cancel", owner_or_admin(200)),
    ("DELETE /jobs/{team_job}", owner_or_admin(204)),
    ("GET /label-studio/crf/health", everyone(200)),
    ("GET /label-studio/crf/versions", everyone(200)),
    ("POST /label-studio/crf/setup", everyone(200), {"json": {"schema": CONFIG}}),
    ("POST /label-studio/crf/predict", everyone(200), TASKS),
    ("POST /label-studio/crf/webhook", everyone(200), {"json": {"action": "ANNOTATION_CREATED"}}),
    ("GET /ui/static/site.css", everyone(200)),
    ("GET /ui/sign-in", everyone(200)),
    ("POST /ui/sign-in", everyone(303), {"data": {"token": ADMIN_TOKEN}}),
    ("POST /ui/sign-out", everyone(303)),
    ("GET /ui", everyone(200)),
    ("POST /ui", everyone(200), {"data": {"text": "Toll"}}),
    ("GET /ui/posts", everyone(200)),
    ("POST /ui/posts", everyone(303), {"files": POSTS}),
    ("GET /ui/score", everyone(200)),
    ("POST /ui/score", everyone(303), {"data": {"task": "spans"}, **as_files(documents(3))}),
    ("GET /ui/runs/{run}", everyone(200)),
    ("GET /ui/runs/{team_run}", owner_or_admin(200)),
    ("GET /ui/runs/{tagging}/opinions.csv", everyone(200)),
    ("GET /ui/compare?first={run}&second={run}", everyone(200)),
    ("GET /ui/compare?first={team_run}&second={team_run}", owner_or_admin(200)),
    ("GET /ui/boards", everyone(200)),
    ("GET /ui/boards/task", everyone(200)),
    ("GET /ui/boards/task?part=private", (403, 403, 403, 200)),
    ("GET /ui/boards/unlisted", (404, 200, 200, 200)),
    ("GET /ui/boards/task/export", everyone(200)),
    ("GET /ui/boards/task/export?part=private", (403, 403, 403, 200)),
    ("GET /ui/boards/task/input", any_token(200)),
    ("GET /ui/boards/task/submissions", any_token(200)),
    ("POST /ui/boards/task/submissions", any_token(200), SYSTEM),
    ("POST /ui/boards/task/submissions", teams_only(303), {"data": {"action": "submit"}, **SYSTEM}),
    ("GET /ui/boards/task/submissions/{submission}", owner_or_admin(200, 401)),
    (
        "POST /ui/boards/task/submissions/{submission}",
        owner_or_admin(303, 401),
        {"data": {"status": "withdrawn"}},
    ),
    ("GET /ui/new-board", admin_only(200)),
    ("POST /ui/new-board", admin_only(200), BOARD),
    ("GET /ui/boards/task/manage", admin_only(200)),
    ("POST /ui/boards/task/manage", admin_only(200), {"data": {"title": "Neu"}}),
    ("GET /ui/teams", admin_only(200)),
    ("POST /ui/teams", admin_only(200), {"data": {"name": "Jena"}}),
    ("POST /ui/teams/1", admin_only(200)),
    ("GET /ui/jobs", everyone(200)),
    ("POST /ui/jobs/tag", everyone(303), {"files": POSTS}),
    ("POST /ui/jobs/train", admin_only(303), TRAINING),
    ("GET /ui/jobs/{team_job}", owner_or_admin(200)),
    ("GET /ui/jobs/{team_job}/result", owner_or_admin(409)),
    ("POST /ui/jobs/{team_job}/cancel", owner_or_admin(303)),
    ("POST /ui/jobs/{team_job}/delete", owner_or_admin(303)),
]
CASES = [pytest.param(line, expected, *sent or [{}], id=line) for line, expected, *sent in TABLE]

# What neither SPANWERK_REQUIRE_TOKEN closes nor a wrong token is refused by.
ALWAYS_OPEN = re.compile(
    r"/|/health|/ready|/openapi\.json|/docs.*|/static-offline-docs/.*|/label-studio/crf/webhook"
    r"|/ui/static/.*|/ui/sign-(in|out)"
)


class World:
    """Every request meets the same data."""

    def __init__(self, client, database, saved):
        self.client, self.database, self.saved = client, database, saved
        team, self.names = populate(client)
        headers = [team, add_team(client, "Bonn"), ADMIN]
        self.tokens = dict(zip(ROLES, [None, *(h["Authorization"].split()[1] for h in headers)], strict=True))
        database.backup(saved)

    def version(self):
        return self.database.execute("PRAGMA data_version").fetchone()

    def status(self, client, line, sent, token, login=False):
        method, path = line.format(**self.names).split()
        client.cookies.clear()
        if token and path.startswith("/ui"):
            client.cookies.set(TOKEN_COOKIE, token)
        elif token:
            sent = sent | (
                {"auth": ("anyone", token)} if login else {"headers": {"Authorization": f"Bearer {token}"}}
            )
        if method == "POST" and path.startswith("/ui"):
            csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/ui/sign-in").text)[1]
            sent = sent | {"data": sent.get("data", {}) | {"csrf": csrf}}
        before = self.version()
        status = client.request(method, path, **sent).status_code
        if self.version() != before:
            self.saved.backup(self.database)
            assert status < 400, f"{line} was refused and still wrote"
        return status


def start(folder, registry, **changes):
    settings = Settings(
        data_dir=folder, admin_token=ADMIN_TOKEN, default_model="crf", run_worker=False, **changes
    )
    return TestClient(create_app(settings, registry), follow_redirects=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("roles")


@pytest.fixture(scope="module")
def world(folder, registry):
    with (
        start(folder, registry) as client,
        closing(sqlite3.connect(folder / "spanwerk.db")) as database,
        closing(sqlite3.connect(":memory:")) as saved,
    ):
        yield World(client, database, saved)


@pytest.fixture(scope="module")
def closed(folder, registry):
    with start(folder, registry, require_token=True) as client:
        yield client


def test_every_route_is_in_the_table(world):
    unmet = {
        (method, route.path)
        for route in iter_route_contexts(world.client.app.routes)
        for method in set(route.methods or ["GET"]) - {"HEAD"}
    }
    # Only the first route that matches is ever reached.
    for line, *_ in TABLE:
        method, path = line.format(**world.names).partition("?")[0].split()
        reached = next(
            route
            for route in iter_route_contexts(world.client.app.routes)
            if method in (route.methods or ["GET"]) and route.path_regex.match(path)
        )
        unmet.discard((method, reached.path))
    assert unmet == set()


@pytest.mark.parametrize(("line", "expected", "sent"), CASES)
def test_each_role_gets_what_the_table_says(world, closed, line, expected, sent):
    found = {role: world.status(world.client, line, sent, token) for role, token in world.tokens.items()}
    assert found == dict(zip(ROLES, expected, strict=True))
    path = line.split()[1]
    refused = expected[0] if ALWAYS_OPEN.fullmatch(path) else 401
    assert world.status(closed, line, sent, None) == refused
    assert world.status(closed, line, sent, world.tokens["team"]) == expected[1]
    # On a page, a token that no longer holds only signs its holder out.
    assert world.status(world.client, line, sent, "wrong") == (
        expected[0] if path.startswith("/ui") else refused
    )


def test_only_label_studio_takes_a_token_as_password(world, closed):
    for line, _, *sent in TABLE:
        path = line.split()[1]
        if not (ALWAYS_OPEN.fullmatch(path) or path.startswith("/ui")):
            found = [world.status(closed, line, *sent or [{}], t, login=True) for t in (ADMIN_TOKEN, "wrong")]
            assert found == [200 if path.startswith("/label-studio") else 401, 401], line


def test_lists_hold_only_what_the_caller_may_see(world):
    for path, name, roles in [
        ("/jobs", world.names["team_job"], ["team", "admin"]),
        ("/jobs", world.names["job"], ["admin"]),
        ("/leaderboards", "unlisted", ["team", "another team", "admin"]),
        ("/leaderboards/task/submissions", world.names["submission"], ["team", "admin"]),
    ]:
        for address in (path, "/ui" + path.replace("leaderboards", "boards")):
            shown = []
            for role, token in world.tokens.items():
                headers = (
                    {"Authorization": f"Bearer {token}", "Cookie": f"{TOKEN_COOKIE}={token}"} if token else {}
                )
                world.client.cookies.clear()
                if name in world.client.get(address, headers=headers).text:
                    shown.append(role)
            assert shown == roles, address
