import pytest


@pytest.fixture
def client(make_client):
    """Jobs stay queued until the test works them off or starts a worker."""
    return make_client(run_worker=False)
