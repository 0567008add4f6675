import os
from collections import Counter

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from spanwerk.main import create_app
from spanwerk.models.registry import Registry
from spanwerk.settings import Settings
from tests.support import ADMIN_TOKEN, empty_database

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Of tests that share an id, xdist silently runs only one."""
    if shared := [name for name, count in Counter(item.nodeid for item in items).items() if count > 1]:
        raise pytest.UsageError(f"Several tests have the id {shared[0]}")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test reads the developer's settings or writes to their data directory."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SPANWERK_")]:
            patch.delenv(name)
        patch.setenv("SPANWERK_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    with empty_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    return Registry(tmp_path_factory.mktemp("no-models"))


@pytest.fixture
def make_client(database_url, tmp_path, registry):
    """Starts the real application, once per kind of database, with any settings changed."""
    clients = []

    def start(**changes):
        settings = Settings(
            **{"data_dir": tmp_path, "database_url": database_url, "admin_token": ADMIN_TOKEN, **changes}
        )
        clients.append(TestClient(create_app(settings, None if "data_dir" in changes else registry)))
        return clients[-1].__enter__()

    yield start
    for client in clients:
        client.__exit__(None, None, None)


@pytest.fixture
def client(make_client):
    return make_client()
