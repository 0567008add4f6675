"""Keeps the server answering under load: heavy requests take turns, and those past a limit are refused."""

import asyncio
from collections.abc import Callable

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..db.faults import overloaded
from ..settings import Settings
from .paths import PROBES, is_job_upload, is_under
from .problems import refusal

SMALL_BODY = 4096  # bytes; tagging this much waits for a batch instead of a turn

# Submissions are not here: a deadline must not pass while one waits.
_ALWAYS_HEAVY = ("/score", "/ui/score", "/ui/posts")
_HEAVY_UNLESS_SMALL = ("/tag", "/label-studio")
_LARGEST_BODIES_HELD = 8
_FREE_BYTES = 2**20  # of each body, so that a few large ones cannot shut out all others


class Turns:
    """Each thread that computes delays the event loop, and none makes the others faster.

    So one request computes at a time. Only when it takes long may the next start beside it.
    """

    def __init__(self, patience: float = 0.5, most_at_once: int = 4) -> None:
        self._patience = patience
        self._newest = asyncio.Semaphore(1)
        self._running = asyncio.Semaphore(most_at_once)

    async def take(self) -> Callable[[], None]:
        """Gives the function that ends the turn."""
        await self._newest.acquire()
        try:
            await self._running.acquire()
        except asyncio.CancelledError:
            self._newest.release()
            raise
        is_newest = True

        def make_way() -> None:
            nonlocal is_newest
            if is_newest:
                is_newest = False
                self._newest.release()

        def end() -> None:
            timer.cancel()
            make_way()
            self._running.release()

        timer = asyncio.get_running_loop().call_later(self._patience, make_way)
        return end


class OverloadGuard:
    """Counts a request until its reply starts, but not while we wait for its body.

    Slow uploads and downloads therefore take nobody's place. The bytes of a body count as they arrive.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self.max_requests = settings.max_requests
        self.turns = Turns()
        self.room = _LARGEST_BODIES_HELD * settings.max_body_bytes
        self.at_work: set[object] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or is_under(scope, *PROBES):
            return await self.app(scope, receive, send)
        if len(self.at_work) >= self.max_requests:
            return await refusal(Request(scope), overloaded())(scope, receive, send)
        visit = _Visit(self, scope, receive, send)
        self.at_work.add(visit)
        try:
            await self.app(scope, visit.receive, visit.send)
        finally:
            visit.leave()


class _Visit:
    def __init__(self, guard: OverloadGuard, scope: Scope, receive: Receive, send: Send) -> None:
        self._guard, self._scope, self._receive, self._send = guard, scope, receive, send
        self._size = self._held = 0
        # Reading a body comes before the reply. Later, `receive` only listens for a disconnect.
        self._is_arriving = scope["method"] != "GET"
        self._end_turn: Callable[[], None] | None = None

    async def receive(self) -> Message:
        if not self._is_arriving:
            return await self._receive()
        self._guard.at_work.discard(self)
        message = await self._receive()
        self._size += len(message.get("body", b""))
        self._hold_bytes()
        if message["type"] == "http.request" and not message.get("more_body"):
            self._is_arriving = False
            await self._start_work()
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.leave()
        await self._send(message)

    def leave(self) -> None:
        self._is_arriving = False
        self._guard.at_work.discard(self)
        self._guard.room += self._held
        self._held = 0
        if self._end_turn:
            self._end_turn()
            self._end_turn = None

    def _hold_bytes(self) -> None:
        more = self._size - _FREE_BYTES - self._held
        # The upload of a job goes to disk.
        if more <= 0 or is_job_upload(self._scope):
            return
        if more > self._guard.room:
            raise overloaded()
        self._guard.room -= more
        self._held += more

    async def _start_work(self) -> None:
        """The body's last part is held back until its turn, since parsing it is part of the work."""
        guard = self._guard
        if len(guard.at_work) >= guard.max_requests:
            raise overloaded()
        guard.at_work.add(self)
        if is_under(self._scope, *_ALWAYS_HEAVY) or (
            self._size > SMALL_BODY and is_under(self._scope, *_HEAVY_UNLESS_SMALL)
        ):
            self._end_turn = await guard.turns.take()
