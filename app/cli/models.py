"""`spanwerk train` and `spanwerk evaluate`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from .report import GoldPath, JsonFlag, print_reply
from .score import IgnorePunctuation, print_span_scores


def train(
    system: Literal["crf", "bilstm", "encoder"],
    train: Annotated[Path, typer.Option(help="Span documents in any format that `score spans` reads.")],
    dev: Annotated[
        Path, typer.Option(help="Held-out documents, on which the epoch and the decoder are chosen.")
    ],
    out: Annotated[
        Path, typer.Option(help="The model folder. An existing model is replaced only at the end.")
    ],
    epochs: Annotated[int | None, typer.Option(min=1, help="Iterations, for a CRF.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 1,
    order: Annotated[int, typer.Option(help="Of the label chain. These systems have order 1.")] = 1,
    normalize: Annotated[bool, typer.Option(help="Normalise spellings, links and smileys.")] = True,
    second: Annotated[
        Path | None, typer.Option(help="A second annotation of the training documents.")
    ] = None,
    teacher: Annotated[
        list[str] | None, typer.Option(help="A model to learn from. Several are averaged.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, typer.Option(help="Posts, one a line, for the teachers to label.")
    ] = None,
    lexicon: Annotated[Path | None, typer.Option(help="For crf. Default: SPANWERK_LEXICON.")] = None,
    base: Annotated[
        str | None,
        typer.Option(
            help="A BERT model, by name or folder: the encoder to adapt, or the bilstm's first vectors."
        ),
    ] = None,
) -> None:
    """Train a tagger. Run the same command again to resume after a stop."""
    from ..errors import InputError
    from ..models.progress import Progress
    from ..models.recipe import Recipe
    from ..models.training import train_model
    from ..settings import load_settings
    from ..tagging.functions import registry_for

    if order != 1:
        raise InputError("bad_recipe", f"{system} has order 1, not {order}.")
    settings = load_settings()
    recipe = Recipe(
        system=system,
        train=train,
        dev=dev,
        epochs=epochs,
        seed=seed,
        normalize=normalize,
        second=second,
        teachers=tuple(teacher or ()),
        unlabelled=tuple(unlabelled or ()),
        lexicon=lexicon or settings.lexicon,
        base=base or (settings.base_model if system == "encoder" else None),
    )
    command = shlex.join(["spanwerk", *sys.argv[1:]])
    card = train_model(recipe, out, registry_for(settings), settings.data_dir / "cache", command, Progress())
    print(f"Saved {out}: macro F1 {card.scores['dev']['macro_f1']:.4f} on dev.")


def evaluate(
    model: Annotated[str, typer.Argument(help="A name or a folder.")],
    gold: GoldPath,
    as_json: JsonFlag = False,
    ignore_punctuation: IgnorePunctuation = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Tag each document's text instead of its tokens.")
    ] = False,
    threshold: Annotated[float | None, typer.Option(min=0, max=1, help="The least score of a span.")] = None,
) -> None:
    """Tag gold's documents and score the result, as `score spans` does."""
    from ..formats.span_files import read_span_upload
    from ..formats.upload import open_path
    from ..models.evaluation import score_tagger
    from ..scoring.spans import SpanOptions
    from ..settings import load_settings
    from ..tagging.functions import registry_for

    corpus = read_span_upload(open_path(gold))
    tagger = registry_for(load_settings()).get_name_or_folder(model)
    scoring = score_tagger(tagger, corpus, SpanOptions(ignore_punctuation), raw=raw, threshold=threshold)
    print_reply(scoring.reply(), as_json, print_span_scores)
