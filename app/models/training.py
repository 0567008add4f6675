"""From a recipe to a finished model folder."""

import hashlib
import shutil
from dataclasses import astuple
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import ConflictError, InputError, listed
from ..formats.span_files import read_span_upload
from ..formats.upload import open_path
from ..scoring.spans import SpanOptions
from .card import CARD_FILE, Card, write_card
from .evaluation import card_entry, polarity_accuracy, score_tagger
from .examples import add_second_annotation, read_examples, read_unlabelled
from .heads import Heads
from .progress import Progress
from .recipe import Course, Recipe
from .registry import Registry, load_network, require_extra
from .tagger import Tagger
from .tuning import tune_decoder

MAX_LABELS = 50


def train_model(
    recipe: Recipe, out: Path, registry: Registry, cache: Path, command: str, progress: Progress
) -> Card:
    """Work happens in a hidden folder beside `out`, which takes its place only when the model is complete."""
    out = out.resolve()
    if out.exists() and not (out / CARD_FILE).is_file() and (out.is_file() or any(out.iterdir())):
        raise InputError("bad_recipe", f"{out} exists and is no model folder. Choose another --out.")
    course = _prepare(recipe, out.with_name(f".{out.name}.training"), progress)
    teachers = [registry.get_name_or_folder(name) for name in recipe.teachers]
    home = course.workshop
    home.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(home / "lock").acquire(blocking=False)
    except Timeout:
        raise ConflictError("already_training", f"Another process is training {out}.") from None
    with lock:
        # Checkpoints of another recipe, or of other data, are never picked up.
        course.workshop = home / _identity(course, teachers)
        course.workshop.mkdir(exist_ok=True)
        if teachers:
            from .teaching import consult

            texts = [*(example.words for example in course.train), *course.unlabelled]
            course.taught = consult(teachers, course.heads, texts, cache, progress)
        draft = course.workshop / out.name
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        card = _train(course, draft, command)
        _finish(course, draft, card)
        if out.exists():
            shutil.rmtree(home / "replaced", ignore_errors=True)
            out.replace(home / "replaced")
        draft.replace(out)
    shutil.rmtree(home)
    return card


def _prepare(recipe: Recipe, workshop: Path, progress: Progress) -> Course:
    """Everything that can be wrong with the inputs shows here, before any training."""
    if recipe.unlabelled and not recipe.teachers:
        raise InputError("bad_recipe", "--unlabelled needs a --teacher to label the posts.")
    if recipe.system == "crf" and (recipe.second or (recipe.teachers and not recipe.unlabelled)):
        raise InputError("bad_recipe", "A CRF takes no --second, and a --teacher only with --unlabelled.")
    if recipe.system == "encoder":
        require_extra()
    warnings: list[str] = []
    train, dev = read_examples(recipe.train, warnings), read_examples(recipe.dev, warnings)
    if recipe.second:
        add_second_annotation(train, read_examples(recipe.second, warnings))
    labels, dev_labels = ({label for e in part for label in e.labels if label} for part in (train, dev))
    if len(labels) > MAX_LABELS:
        raise InputError(
            "bad_recipe", f"{recipe.train.name} has {len(labels)} labels; the limit is {MAX_LABELS}."
        )
    if not labels & dev_labels:
        raise InputError(
            "bad_recipe",
            f"Train has the labels {listed(sorted(labels))}, and dev has {listed(sorted(dev_labels))}.",
        )
    progress.warn(warnings)
    progress.note(f"Training {recipe.system} on {len(train):,} documents, with {len(dev):,} for dev.")
    heads = Heads(tuple(sorted(labels)))
    return Course(recipe, heads, train, dev, workshop, progress, list(read_unlabelled(recipe.unlabelled)))


def _identity(course: Course, teachers: list[Tagger]) -> str:
    lexicon = course.recipe.lexicon and open_path(course.recipe.lexicon).files
    inputs = (
        course.train,
        course.dev,
        course.unlabelled,
        lexicon,
        [teacher.card.version for teacher in teachers],
    )
    return hashlib.sha256(repr((astuple(course.recipe), inputs)).encode()).hexdigest()[:16]


def _train(course: Course, folder: Path, command: str) -> Card:
    recipe = course.recipe
    card = Card(
        system=recipe.system,
        seed=recipe.seed,
        labels=list(course.heads.labels),
        normalize=recipe.normalize,
        has_polarity=any(sign for example in course.train for sign, _ in example.signs()),
        data=[
            f"{recipe.train.name}: {len(course.train):,} documents",
            *(path.name for path in recipe.unlabelled),
        ],
        commands=[command],
    )
    if recipe.system == "crf":
        from .crf_training import train_crf

        train_crf(course).write(folder)
    elif recipe.system == "bilstm":
        from .neural_training import train_bilstm

        train_bilstm(course).write(folder)
    else:
        from .encoder import DEFAULT_BASE
        from .neural_training import train_encoder

        encoder = train_encoder(course)
        encoder.write(folder)
        card.base_model, card.base_fingerprint = recipe.base or DEFAULT_BASE, encoder.fingerprint()
    write_card(folder, card)
    return card


def _finish(course: Course, folder: Path, card: Card) -> None:
    """Tunes and measures the model as it was saved, so the card describes what users will get."""
    course.progress.note("Tuning the decoder on dev.")
    tagger = Tagger(folder.name, card, load_network(folder, card, None))
    card.decoder = tune_decoder(tagger.probabilities([e.words for e in course.dev]), course.dev, card.labels)
    entry = card_entry(score_tagger(tagger, read_span_upload(open_path(course.recipe.dev)), SpanOptions()))
    right, total = polarity_accuracy(tagger, course.dev) if card.has_polarity else (0, 0)
    card.scores["dev"] = {**entry, "polarity_accuracy": round(right / total, 4)} if total else entry
    write_card(folder, card)
