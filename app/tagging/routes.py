"""Tagging, and the models that do it."""

from typing import Any

import orjson
from fastapi import APIRouter, Depends

from ..accounts.guards import any_caller
from ..api.dependencies import TheDatabase, TheRegistry, TheSettings
from ..api.problems import problems
from ..api.replies import JsonReply
from ..formats.semeval import semeval_record
from ..runs.service import save_tagging
from .schemas import ModelEntry, ModelList, SemEvalSentence, TagReply, TagRequest
from .service import checked_inputs, tag_results

router = APIRouter(tags=["Tagging"], dependencies=[Depends(any_caller)], responses=problems(401))


@router.post(
    "/tag", response_model=TagReply | list[SemEvalSentence], responses=problems(400, 404, 413, 422, 503)
)
def tag(
    request: TagRequest, registry: TheRegistry, settings: TheSettings, database: TheDatabase
) -> JsonReply:
    """Find sentiments, their sources and their targets, and one opinion per target.

    Offsets point into the text as it was sent. The reply can be scored as it is.
    """
    ids, inputs = checked_inputs(request, settings)
    tagger = registry.get(request.model)
    # As bytes a result takes a tenth of the memory that it takes as objects.
    results, sentences = [], []
    for result in tag_results(tagger, ids, inputs, request):
        results.append(orjson.Fragment(orjson.dumps(result)))
        if request.format == "semeval":
            sentences.append(semeval_record(result))
    threshold = tagger.card.decoder.threshold if request.threshold is None else request.threshold
    reply: dict[str, Any] = {
        "id": None,
        "model": tagger.name,
        "model_version": tagger.card.version,
        "threshold": threshold,
        "offset_unit": request.offset_unit,
        "results": results,
    }
    headers = {}
    if request.store:
        with database.begin() as session:
            run_id = save_tagging(
                session, reply, {"threshold": threshold, "offset_unit": request.offset_unit}
            )
        reply["id"], headers["Location"] = run_id, f"runs/{run_id}"
    return JsonReply(sentences if request.format == "semeval" else reply, headers=headers)


@router.get("/models")
def list_models(registry: TheRegistry) -> ModelList:
    """The shipped models and those in the data directory, each with its card."""
    return ModelList(
        models=[
            ModelEntry(
                name=name, default=name == registry.default, available=not problem, problem=problem, card=card
            )
            for name, card, problem in registry.describe()
        ]
    )
