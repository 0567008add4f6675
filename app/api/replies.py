"""JSON replies."""

from typing import Any

import orjson
from fastapi.responses import JSONResponse


class JsonReply(JSONResponse):
    """Skips the validation of a route's reply model, which takes longer than tagging. Tests do it instead."""

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content)
