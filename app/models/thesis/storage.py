"""The two files of a model, and files that must never be seen half written."""

import uuid
from pathlib import Path
from typing import Any

import orjson
from numpy.typing import NDArray
from safetensors.numpy import load, save

Arrays = dict[str, NDArray[Any]]

_TABLES, _WEIGHTS = "tables.json", "weights.safetensors"


def write_model(folder: Path, tables: dict[str, Any], weights: Arrays) -> None:
    (folder / _TABLES).write_bytes(orjson.dumps(tables, default=tuple))
    (folder / _WEIGHTS).write_bytes(save(weights))


def read_model(folder: Path) -> tuple[dict[str, Any], Arrays]:
    return orjson.loads((folder / _TABLES).read_bytes()), load((folder / _WEIGHTS).read_bytes())


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
