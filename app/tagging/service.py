"""A tagging request: its limits, and its reply."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import InputError, LimitError, quoted
from ..formats.offsets import UTF16, require_unicode
from ..formats.results import in_utf16
from ..models.tagger import Input, Tagger
from ..settings import Settings
from .limits import check_text
from .schemas import TagRequest


def checked_inputs(request: TagRequest, settings: Settings) -> tuple[Sequence[str | int], Sequence[Input]]:
    """Ids and texts. All are checked before any is tagged."""
    inputs: Sequence[Input] = (
        request.tokens or request.texts or ([] if request.text is None else [request.text])
    )
    if len(inputs) > settings.max_texts:
        raise LimitError(
            "too_many_texts",
            f"{len(inputs):,} texts are more than the {settings.max_texts:,} that one request may hold "
            "(SPANWERK_MAX_TEXTS). Send several requests.",
        )
    for number, given in enumerate(inputs, 1):
        check_text(given if isinstance(given, str) else " ".join(given), f"Text {number}", settings)
    if request.ids is None:
        return [str(number) for number in range(1, len(inputs) + 1)], inputs
    if len(request.ids) != len(inputs):
        raise InputError(
            "bad_request", f"{len(request.ids)} ids for {len(inputs)} texts. Give one id per text."
        )
    for key, count in Counter(map(str, request.ids)).items():
        require_unicode(key, "An id")
        if count > 1:
            raise InputError(
                "repeated_id", f"The id {quoted(key)} occurs {count} times. Give each text its own."
            )
    # JSON integers past 64 bits cannot be written back as such.
    return [str(key) if isinstance(key, int) and abs(key) >= 2**63 else key for key in request.ids], inputs


def tag_results(
    tagger: Tagger, ids: Sequence[str | int], inputs: Sequence[Input], request: TagRequest
) -> Iterator[dict[str, Any]]:
    for key, result in zip(ids, tagger.tag(inputs, request.threshold), strict=True):
        yield {"id": key, **(in_utf16(result) if request.offset_unit == UTF16 else result)}
