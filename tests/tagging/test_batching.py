import asyncio
from types import SimpleNamespace

import pytest

from spanwerk.errors import NotFoundError
from spanwerk.tagging.batching import Batcher

SHORT, LONG = (
    "Der Film nervt",
    "Ich finde den neuen Papst wirklich sympathisch, aber die Bahn ist eine Katastrophe",
)


def together(registry, orders):
    """Each order's results or error, and the number of requests in each batch."""
    sizes = []

    async def run():
        batcher = Batcher(registry, lambda _model, requests, _texts: sizes.append(requests))
        outcomes = await asyncio.gather(*(batcher.tag(*order) for order in orders), return_exceptions=True)
        batcher.close()
        return [outcome if isinstance(outcome, Exception) else outcome[1] for outcome in outcomes]

    return asyncio.run(run()), sizes


def echoing(calls):
    def tag(inputs, _threshold):
        calls.append(list(inputs))
        if "poison" in inputs:
            raise ValueError("poison")
        return inputs

    card = SimpleNamespace(system="crf")
    return SimpleNamespace(default="echo", get=lambda name: SimpleNamespace(name=name, card=card, tag=tag))


def test_requests_share_calls_and_get_what_they_would_get_alone(registry):
    orders = [
        (model, inputs, threshold)
        for inputs in ([SHORT], [LONG, "", SHORT], [LONG.split()], [])
        for model in (None, "crf")
        for threshold in (None, 0.9)
    ]
    outcomes, sizes = together(registry, orders)
    assert outcomes == [list(registry.get(model).tag(inputs, t)) for model, inputs, t in orders]
    assert sizes == [4] * 4


def test_a_batch_holds_requests_of_like_length():
    calls = []
    together(echoing(calls), [(None, [text], None) for text in [LONG, SHORT] * 24])
    # Both are full, so they run side by side.
    assert sorted(calls) == [[SHORT] * 24, [LONG] * 24]


def test_a_fault_fails_only_its_own_request():
    outcomes, _ = together(echoing([]), [(None, [text], None) for text in ("a", "poison", "b")])
    assert (outcomes[0], type(outcomes[1]), outcomes[2]) == (["a"], ValueError, ["b"])


def test_an_unknown_model_does_not_hold_up_a_known_one(registry):
    outcomes, sizes = together(registry, [("absent", [SHORT], None)] * 2 + [("crf", [SHORT], None)])
    assert ([type(outcome) for outcome in outcomes], sizes) == ([NotFoundError, NotFoundError, list], [1])


def test_a_request_that_gives_up_does_not_harm_its_batch():
    async def run():
        batcher = Batcher(echoing([]), lambda *_: None)
        first, second = (asyncio.create_task(batcher.tag(None, [text], None)) for text in "ab")
        await asyncio.sleep(0)
        first.cancel()
        assert (await second)[1] == ["b"]
        with pytest.raises(asyncio.CancelledError):
            await first
        batcher.close()

    asyncio.run(run())
