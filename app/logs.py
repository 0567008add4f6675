"""One line per event, as JSON or for a terminal. Users' texts, tokens and unguessable ids stay out."""

import logging
import re
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import orjson

from .settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# Libraries name the job that they work on, and its id is all that it takes to read it.
_SECRET = re.compile(r"spw_[\w-]{20,}|(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
_HIDDEN = "[hidden]"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return orjson.dumps(_entry(record), default=str).decode()


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        del entry["logger"], entry["process"]
        errors = entry.pop("errors", [])
        start = [entry.pop("time")[11:19], entry.pop("level").upper(), entry.pop("message")]
        line = " ".join([*start, *(f"{name}={value}" for name, value in entry.items())])
        return "\n".join([line, *("\n    ".join([f"  {e['type']}", *e["stack"]]) for e in errors)])


def configure_logging(settings: Settings) -> None:
    """For a process that runs for long: the server or a worker."""
    is_text = settings.log_format == "text" or (settings.log_format is None and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(TextFormatter() if is_text else JsonFormatter())
    handler.setLevel(settings.log_level.upper())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in ("spanwerk", "uvicorn.error"):
        logging.getLogger(name).setLevel(handler.level)
    # Finding no handler, DBOS would install one that prints the messages of exceptions.
    workflows = logging.getLogger("dbos")
    workflows.handlers, workflows.propagate = [handler], False


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    """A record's `fields` are taken as they are: whoever passes them vouches for them."""
    errors = _chain(record.exc_info[1] if record.exc_info else None)
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "process": record.process,
        "message": _message(record, errors),
    }
    if current := request_id.get():
        entry["request_id"] = current
    entry |= getattr(record, "fields", {})
    return entry | {"errors": list(map(_without_message, errors))} if errors else entry


def _message(record: logging.LogRecord, errors: list[BaseException]) -> str:
    message = record.getMessage().strip()
    # Whoever logs while handling an exception tends to quote it.
    for error in (*errors, *_chain(sys.exception())):
        if quote := str(error).strip():
            message = message.replace(quote, type(error).__name__)
    return _SECRET.sub(_HIDDEN, message).encode(errors="backslashreplace").decode()


def _chain(error: BaseException | None) -> list[BaseException]:
    """An exception, its causes, and the members of any group among them."""
    found: list[BaseException] = []
    pending = [error]
    while pending:
        if (error := pending.pop()) is not None and error not in found:
            found.append(error)
            pending.append(error.__cause__ or error.__context__)
            pending.extend(error.exceptions if isinstance(error, BaseExceptionGroup) else ())
    return found


def _without_message(error: BaseException) -> dict[str, Any]:
    """A message such as that of a KeyError quotes the input. The place is enough to find the fault."""
    frames = traceback.walk_tb(error.__traceback__)
    stack = [f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}" for frame, line in frames]
    return {"type": type(error).__name__, "stack": stack}
