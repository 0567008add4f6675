"""Every error leaves as an RFC 9457 problem document with a stable `code`."""

import logging
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from ..errors import InputError, SpanwerkError
from .replies import JsonReply

MEDIA_TYPE = "application/problem+json"

ErrorPage = Callable[[Request, int, str, str], Response | None]

_MEANINGS = {
    400: "The body could not be parsed.",
    401: "A token is needed, or the one sent is not valid.",
    403: "The token does not allow this.",
    404: "There is nothing by that name.",
    409: "This conflicts with what is stored.",
    413: "The input is past a limit.",
    422: "The input is malformed. Nothing was stored.",
    429: "The quota is used up.",
    503: "The database or a model is not available.",
}
_log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = Field(examples=["about:blank"])
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(description="Stable: programs may branch on it.", examples=["bad_document"])
    detail: str = Field(
        description="The cause and the way out.",
        examples=["gold, document 1: 4 tokens but 3 tags. Give one tag per token."],
    )


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def problem_reply(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> JsonReply:
    problem = Problem(
        type="about:blank", title=HTTPStatus(status).phrase, status=status, code=code, detail=detail
    )
    return JsonReply(problem.model_dump(), status, headers, MEDIA_TYPE)


def install_problems(app: FastAPI, error_page: ErrorPage) -> None:
    """Call this once the routes are in place. `error_page` may answer with a page instead."""
    app.openapi()["components"]["schemas"]["Problem"] = Problem.model_json_schema()

    def reply(
        request: Request, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
    ) -> Response:
        return error_page(request, status, code, detail) or problem_reply(status, code, detail, headers)

    @app.exception_handler(SpanwerkError)
    async def refused(request: Request, error: SpanwerkError) -> Response:
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else getattr(error, "headers", None)
        return reply(request, error.status, error.code, error.message, headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return await refused(request, InputError("bad_request", describe_faults(error.errors())))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        code = getattr(error, "code", HTTPStatus(error.status_code).name.lower())
        return reply(request, error.status_code, code, error.detail, error.headers)

    @app.exception_handler(OperationalError)
    async def database_down(request: Request, error: OperationalError) -> Response:
        _log.error("The database failed: %s", error.orig)
        detail = "The database is not available. Try again shortly."
        return reply(request, 503, "database_unavailable", detail, {"Retry-After": "5"})

    @app.exception_handler(Exception)
    async def crashed(request: Request, error: Exception) -> Response:
        return reply(
            request, 500, "internal_error", "This is a fault in Spanwerk. The server's log has the details."
        )


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    return " ".join(map(_describe, faults[:10]))


def _describe(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON at character {fault['loc'][-1]}: {fault['ctx']['error']}."
    if isinstance(fault.get("input"), bytes):
        return "Send the body as JSON, with the header `Content-Type: application/json`."
    place = ".".join(str(part)[:60] for part in fault["loc"]) or "The form"
    if fault["type"] == "string_unicode":
        return f"{place}: a lone surrogate, as left by cutting an emoji in half. Remove it."
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}."
