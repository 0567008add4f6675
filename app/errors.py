"""Errors that a user can act on. Each has a stable code; the message names the cause and the way out."""

from collections.abc import Iterable


class SpanwerkError(Exception):
    """Base of every refusal. `status` is the HTTP status that a route answers with."""

    status = 400

    def __init__(self, code: str, message: str, *, retry_after: int | None = None) -> None:
        super().__init__(code, message)
        self.code = code
        self.retry_after = retry_after
        # Messages quote input, and a lone surrogate could be neither printed nor sent.
        self.message = message.encode("utf-8", "backslashreplace").decode()

    def __str__(self) -> str:
        return self.message


class InputError(SpanwerkError, ValueError):
    """The input is malformed or contradicts itself."""

    status = 422


class LimitError(SpanwerkError, ValueError):
    """The input is past a stated limit."""

    status = 413


class NotFoundError(SpanwerkError, LookupError):
    status = 404


class UnauthorizedError(SpanwerkError):
    status = 401


class ForbiddenError(SpanwerkError):
    status = 403


class ConflictError(SpanwerkError):
    status = 409


class RateError(SpanwerkError):
    status = 429


class UnavailableError(SpanwerkError):
    """Something that the request needs is damaged, not installed or out of reach."""

    status = 503


def quoted(value: object, width: int = 60) -> str:
    """A user's value, short enough for a message."""
    shown = repr(value)
    return shown if len(shown) <= width else shown[: width - 1] + "…"


def listed(values: Iterable[object], most: int = 10) -> str:
    """The first few of a user's values, and how many more there are."""
    items = list(values)
    shown = ", ".join(quoted(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"
