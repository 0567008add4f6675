"""The web application. Settings, database and taggers are built here once and passed in."""

import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Literal

from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel

from .accounts import routes as team_routes
from .accounts.service import create_first_admin_token
from .annotation import routes as annotation_routes
from .api.body_limit import BodyLimit
from .api.problems import install_problems
from .db.engine import Database, close_database, open_database
from .errors import SpanwerkError
from .jobs import routes as job_routes
from .jobs.lifecycle import running_jobs
from .leaderboards import routes as board_routes
from .models.registry import Registry
from .runs import coref_routes, opinion_routes, span_routes
from .runs import routes as run_routes
from .settings import Settings, load_settings
from .tagging import routes as tagging_routes
from .tagging.functions import registry_for
from .web.rendering import error_page
from .web.site import install_pages

_DESCRIPTION = """\
Tags sentiments, sources and targets in German tweets, and scores span, opinion and coreference output as the
official scorers do. Offsets are half-open. Errors are RFC 9457 problem documents with a stable `code`.
"""


class Health(BaseModel):
    status: Literal["ok"]
    version: str


def create_app(settings: Settings | None = None, registry: Registry | None = None) -> FastAPI:
    settings = settings or load_settings()
    registry = registry or registry_for(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.database = prepare_database(settings)
        _warm_up(registry)
        with running_jobs(app):
            yield
        close_database(app.state.database)

    app: FastAPI = FastAPIOffline(
        title="Spanwerk",
        version=version("spanwerk"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.settings, app.state.registry = settings, registry
    app.add_middleware(BodyLimit, settings=settings)
    for routes in (
        tagging_routes,
        span_routes,
        opinion_routes,
        coref_routes,
        run_routes,
        board_routes,
        team_routes,
        job_routes,
        annotation_routes,
    ):
        app.include_router(routes.router)

    @app.get("/health", tags=["Service"])
    async def health() -> Health:
        """Answers once the database is migrated and the default model is loaded. Never needs a token."""
        return Health(status="ok", version=app.version)

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("ui")

    install_pages(app)
    install_problems(app, error_page)
    return app


def prepare_database(settings: Settings) -> Database:
    database = open_database(settings)
    if token := create_first_admin_token(database, settings):
        print(f"Admin token (shown once; `spanwerk token` replaces it): {token}", file=sys.stderr, flush=True)
    return database


def _warm_up(registry: Registry) -> None:
    try:
        registry.get()
    except SpanwerkError as error:
        # Scoring still works, and /tag answers with this error.
        logging.getLogger(__name__).error("The default model cannot be used: %s", error)
