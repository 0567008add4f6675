"""Refuses a body as soon as it is known to be too large, also while it is still arriving."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class BodyTooLargeError(HTTPException):
    """FastAPI turns any other exception from reading a body into a bare 400."""

    code = "body_too_large"

    def __init__(self, limit: int) -> None:
        super().__init__(
            413, f"The body is larger than {limit:,} bytes (SPANWERK_MAX_BODY_BYTES). Split or compress it."
        )


class BodyLimit:
    def __init__(self, app: ASGIApp, limit: int) -> None:
        self.app = app
        self.limit = limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if int(Headers(scope=scope).get("content-length", 0)) > self.limit:
                raise BodyTooLargeError(self.limit)
            message = await receive()
            received += len(message.get("body", b""))
            if received > self.limit:
                raise BodyTooLargeError(self.limit)
            return message

        await self.app(scope, receive_within_limit if scope["type"] == "http" else receive, send)
