"""`spanwerk corpus`."""

from pathlib import Path
from typing import Annotated, Literal

import orjson
import typer

from .report import print_warnings

corpus_app = typer.Typer(help="Get the training inputs and import PotTS.", no_args_is_help=True)


@corpus_app.command()
def fetch(
    out: Annotated[Path, typer.Option(help="Where to put them.")] = Path("data"),
    mirror: Annotated[str, typer.Option(help="A server with GitHub's paths.")] = "https://github.com",
) -> None:
    """Download PotTS, the Zurich lexicon and further tweets: pinned, and checked by their SHA-256."""
    from ..corpus.fetch import fetch_inputs

    for line in fetch_inputs(out, mirror):
        print(line, flush=True)


@corpus_app.command("import")
def import_(
    folder: Annotated[Path, typer.Argument(help="The PotTS corpus.")] = Path("data/potts"),
    out: Annotated[Path, typer.Option(help="Gets train.jsonl, dev.jsonl and test.jsonl.")] = Path("data"),
    scheme: Annotated[
        Literal["broad", "narrow"], typer.Option(help="narrow tags polar terms in place of whole sentiments.")
    ] = "broad",
    annotator: Annotated[int, typer.Option(min=1, max=2, help="2 is the gold standard.")] = 2,
) -> None:
    """Convert PotTS from MMAX2 to JSON lines, in the split of the thesis."""
    from ..corpus.potts import import_potts

    warnings: list[str] = []
    parts = import_potts(folder, scheme, annotator, warnings)
    print_warnings(warnings)
    out.mkdir(parents=True, exist_ok=True)
    for part, records in parts.items():
        path = out / f"{part}.jsonl"
        path.write_bytes(
            b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
        )
        print(f"{path}: {len(records):,} tweets")
