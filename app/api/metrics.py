"""Prometheus metrics. Workers share theirs through files in the folder that `FOLDER_VARIABLE` names."""

import os
from functools import cache
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    """No label takes a value that a caller chose, so their number is bounded."""

    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        requests = Counter(
            "spanwerk_requests", "Requests answered.", ["method", "route", "status"], registry=own
        )
        seconds = Histogram(
            "spanwerk_request_seconds",
            "From a request's first byte to its reply's last.",
            ["method", "route"],
            buckets=_SECONDS,
            registry=own,
        )
        # Looking up labels takes several times as long as counting.
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._errors = Counter("spanwerk_errors", "Refusals and faults.", ["code"], registry=own)
        self._texts = Counter("spanwerk_tagged_texts", "Texts tagged by /tag.", ["model"], registry=own)
        self._batches = Histogram(
            "spanwerk_batch_requests",
            "Requests to /tag that shared one call of a model.",
            buckets=(1, 2, 4, 8, 16, 32, 64),
            registry=own,
        )
        self.in_flight = Gauge(
            "spanwerk_requests_in_flight", "Requests under way.", multiprocess_mode="livesum", registry=own
        )

    def count_request(self, method: str, route: str, status: int, seconds: float, code: str | None) -> None:
        self._requests(method, route, status).inc()
        self._seconds(method, route).observe(seconds)
        if code:
            self._errors.labels(code).inc()

    def count_batch(self, model: str, requests: int, texts: int) -> None:
        self._batches.observe(requests)
        self._texts.labels(model).inc(texts)

    def exposition(self) -> bytes:
        folder = os.environ.get(FOLDER_VARIABLE)
        if not folder:
            return generate_latest(self._registry)
        _forget_dead_workers(Path(folder))
        shared = CollectorRegistry()
        multiprocess.MultiProcessCollector(shared, folder)  # type: ignore[no-untyped-call]
        return generate_latest(shared)


def _forget_dead_workers(folder: Path) -> None:
    """Their counts stay, but the requests that they had in flight are gone."""
    # On Windows, signal 0 is Ctrl-C.
    for file in folder.glob("gauge_livesum_*.db") if os.name == "posix" else ():
        try:
            os.kill(int(file.stem.rpartition("_")[2]), 0)
        except (ProcessLookupError, PermissionError):
            file.unlink(missing_ok=True)
