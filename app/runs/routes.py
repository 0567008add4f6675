"""Stored runs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response

from ..accounts.guards import Admin, AnyCaller
from ..api.dependencies import TheDatabase
from ..api.problems import problems
from ..api.replies import JsonReply
from . import service
from .schemas import RunDetail, RunFilter, RunPage, RunSummary

router = APIRouter(prefix="/runs", tags=["Runs"], responses=problems(401, 422, 503))

RunId = Annotated[str, Path(description="The `id` of a scoring or tagging reply.")]


@router.get("")
def list_runs(filters: Annotated[RunFilter, Query()], caller: Admin, database: TheDatabase) -> RunPage:
    """Runs that match all filters, newest first. Needs the admin token."""
    with database() as session:
        runs, total = service.list_runs(session, caller, **filters.model_dump())
    summaries = [RunSummary.model_validate(run) for run in runs]
    return RunPage(runs=summaries, total=total, limit=filters.limit, offset=filters.offset)


@router.get("/{id}", response_model=RunDetail, responses=problems(404))
def read_run(id: RunId, caller: AnyCaller, database: TheDatabase) -> JsonReply:
    """The reply that the request got, with its options and its counts per document."""
    with database() as session:
        run = service.get_run(session, caller, id)
        summary = RunSummary.model_validate(run).model_dump(mode="json")
        return JsonReply({**run.reply, **summary, "options": run.options, "counts": run.counts})


@router.get(
    "/{id}/inputs/{side}",
    response_class=Response,
    responses={200: {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}}
    | problems(404),
)
def download_input(
    id: RunId, side: Literal["gold", "system"], caller: AnyCaller, database: TheDatabase
) -> Response:
    """What was scored, as a zip that can be scored again."""
    with database() as session:
        archive = service.get_input(session, caller, id, side)
    headers = {"Content-Disposition": f'attachment; filename="{side}.zip"'}
    return Response(archive, media_type="application/zip", headers=headers)


@router.delete("/{id}", status_code=204, responses=problems(404))
def delete_run(id: RunId, caller: Admin, database: TheDatabase) -> None:
    """Delete a run with its inputs. Needs the admin token."""
    with database.begin() as session:
        service.delete_run(session, caller, id)
