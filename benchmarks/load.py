"""Many clients at once on loopback, beside a plain FastAPI wrapper. Needs Linux and an idle machine.

python benchmarks/load.py ../shared/potts [--seconds 60]

The wrapper calls the same model once per request. Both servers are one uvicorn process with this one's
environment, so OMP_NUM_THREADS applies to both, and SPANWERK_DATABASE_URL chooses Spanwerk's database.
"""

import argparse
import asyncio
import gc
import json
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import uvloop
from fastapi import FastAPI
from processes import Server, serving
from pydantic import BaseModel

from spanwerk.corpus.potts import import_potts
from spanwerk.models.registry import Registry

CLIENTS = 64
FLOOD = 512  # twice the default of SPANWERK_MAX_REQUESTS
TWEETS_SCORED = 100
TWEETS_IN_BULK = 100

WRAPPER = ["uvicorn", "load:plain_wrapper", "--factory", "--app-dir", str(Path(__file__).parent)]

_LENGTH = re.compile(rb"content-length: (\d+)")
_RETRY = re.compile(rb"retry-after: (\d+)")

Plan = tuple[str, Iterator[bytes]]  # what a client's requests are called, and the requests


class Tweet(BaseModel):
    text: str


def plain_wrapper() -> FastAPI:
    app = FastAPI()
    with tempfile.TemporaryDirectory() as empty:
        tagger = Registry(Path(empty)).get()

    @app.post("/tag")
    def tag(tweet: Tweet):
        return {"results": list(tagger.tag([tweet.text]))}

    @app.get("/health")
    async def health():
        return {"status": "ok"}

    return app


def post(path: str, body: object) -> bytes:
    content = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


@dataclass
class Outcome:
    seconds: float = 0
    cpu_seconds: float = 0
    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    statuses: dict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))

    def rate(self, name: str) -> float:
        return len(self.times[name]) / self.seconds

    def cpu_ms(self, name: str) -> float:
        return 1000 * self.cpu_seconds / len(self.times[name])


async def client(server: Server, plan: Plan, until: float, outcome: Outcome, pause: float = 0) -> None:
    """Bare sockets, since an HTTP library would take more of the machine than the server does."""
    name, requests = plan
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    while (start := time.perf_counter()) < until:
        writer.write(next(requests))
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(_LENGTH.search(head)[1]))
        status = int(head[9:12])
        row = "Refused" if status in (429, 503) else name
        outcome.times[row].append(time.perf_counter() - start)
        outcome.statuses[row][status] += 1
        if retry := _RETRY.search(head):
            await asyncio.sleep(int(retry[1]) * random.uniform(1, 1.5))
        elif pause:
            await asyncio.sleep(pause)
    writer.close()


async def load(server: Server, plans: list[Plan], seconds: float) -> Outcome:
    """Each client sends its next request as soon as it has a reply. One more asks for /health."""
    outcome, start, cpu = Outcome(), time.perf_counter(), server.cpu_seconds()
    health = "`/health`", cycle([b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"])
    async with asyncio.timeout(seconds + 300):
        await asyncio.gather(
            client(server, health, start + seconds, outcome, pause=0.05),
            *(client(server, plan, start + seconds, outcome) for plan in plans),
        )
    outcome.seconds, outcome.cpu_seconds = time.perf_counter() - start, server.cpu_seconds() - cpu
    return outcome


def measure(title: str, server: Server, plans: list[Plan], seconds: float) -> Outcome:
    """Prints the rows of one load, after a second of it to warm up."""
    uvloop.run(load(server, plans[:CLIENTS], 1))
    outcome = uvloop.run(load(server, plans, seconds))
    for name, times in sorted(outcome.times.items(), reverse=True):
        ordered = sorted(times)
        ms = (f"{1000 * ordered[round(share * (len(ordered) - 1))]:,.0f} ms" for share in (0.5, 0.99, 1))
        statuses = ", ".join(f"{n:,} × {status}" for status, n in sorted(outcome.statuses[name].items()))
        print(f"| {title} | {name} | {outcome.rate(name):,.0f} | {' | '.join(ms)} | {statuses} |", flush=True)
        title = ""
    return outcome


def plans_from(potts: Path) -> tuple[Plan, Plan, Plan]:
    """Single tweets, tweets in bulk, and scoring the one annotator against the other."""
    gold, other = (import_potts(potts, "broad", annotator, []) for annotator in (2, 1))
    texts = [record["text"] for part in gold.values() for record in part]
    random.shuffle(texts)
    second = {record["id"]: record for part in other.values() for record in part}
    pairs = [(record, second[record["id"]]) for record in gold["test"] if record["id"] in second]
    scorings = [
        {
            side: [{key: pair[n][key] for key in ("id", "tokens", "tags")} for pair in some]
            for n, side in enumerate(("gold", "system"))
        }
        for some in (random.sample(pairs, TWEETS_SCORED) for _ in range(20))
    ]
    bulks = [random.sample(texts, TWEETS_IN_BULK) for _ in range(50)]
    return (
        ("Tag one tweet", cycle([post("/tag", {"text": text}) for text in texts])),
        (f"Tag {TWEETS_IN_BULK} tweets", cycle([post("/tag", {"texts": some}) for some in bulks])),
        (f"Score {TWEETS_SCORED} tweets", cycle([post("/score/spans", body) for body in scorings])),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("potts", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="the length of each of the four loads")
    arguments = parser.parse_args()
    random.seed(1)
    single, bulk, scoring = plans_from(arguments.potts)
    seconds = arguments.seconds
    # A pause of the clients would count as the server's.
    gc.collect()
    gc.disable()

    print("| Load | Request | A second | Median | 99% | Slowest | Replies |\n|---|---|--:|--:|--:|--:|---|")
    with serving(WRAPPER) as server:
        plain = measure(f"Plain wrapper, {CLIENTS} clients", server, [single] * CLIENTS, seconds)
    with serving() as server:
        ours = measure(f"Spanwerk, {CLIENTS} clients", server, [single] * CLIENTS, seconds)
        mixture = [single] * 5 + [bulk] + [scoring] * 2
        measure(f"Mixed, {CLIENTS} clients", server, mixture * (CLIENTS // len(mixture)), seconds)
        measure(
            f"Overload, {FLOOD} clients", server, [single, scoring, scoring, scoring] * (FLOOD // 4), seconds
        )
    name = single[0]
    print(
        f"\nSpanwerk tags {ours.rate(name) / plain.rate(name):.1f} times as many tweets as the wrapper, "
        f"with {ours.cpu_ms(name):.2f} ms of CPU time each against {plain.cpu_ms(name):.2f} ms."
    )


if __name__ == "__main__":
    main()
