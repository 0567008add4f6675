"""Jobs in the life of a server."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import FastAPI


@contextmanager
def running_jobs(app: FastAPI) -> Iterator[None]:
    """Entered once `app.state` has the settings, the registry and the database."""
    yield
