"""The recipes of the two networks."""

import numpy as np
import torch

from .batching import windows
from .bilstm import BiLstm, MappedVectors
from .encoder import DEFAULT_BASE, Encoder, find_base
from .fitting import Lesson, Schedule, fit
from .heads import Floats, Words
from .neural import NeuralNetwork
from .recipe import Course
from .vectors import load_vectors

_CHECKPOINT = "checkpoint.safetensors"
_STEPS_AT_LEAST = 20  # per epoch, so that a small file still gets enough updates


def train_bilstm(course: Course) -> BiLstm:
    recipe = course.recipe
    torch.manual_seed(recipe.seed)
    vocabulary, fixed = load_vectors(recipe.base, recipe.normalize)
    vectors = MappedVectors(fixed)
    network = BiLstm(vocabulary, course.heads, vectors)
    lessons = _lessons(course, network, neutral_chance=1.0, with_states=True)
    schedule = Schedule(recipe.epochs or 12, 2.5e-3, _batch_size(lessons, 32), recipe.seed, state_weight=2.0)
    fit(network, lessons, course.dev, schedule, course.workshop / _CHECKPOINT, course.progress)
    network.vectors = vectors.folded()
    return network


def train_encoder(course: Course) -> Encoder:
    recipe = course.recipe
    base = find_base(recipe.base or DEFAULT_BASE)
    torch.manual_seed(recipe.seed)
    network = Encoder(base, course.heads, recipe.normalize)
    network.use_half_precision()
    # Most tweets hold no opinion; using half of them per epoch saves a third of the time.
    lessons = _lessons(course, network, neutral_chance=0.5, with_states=False)
    start, ends = network.trained_weights(), []
    for run in range(recipe.runs):
        network.load_state_dict(start, strict=False)
        schedule = Schedule(recipe.epochs or 5, 7e-4, _batch_size(lessons, 16), recipe.seed + run)
        fit(network, lessons, course.dev, schedule, course.workshop / f"{run}-{_CHECKPOINT}", course.progress)
        ends.append(network.trained_weights())
    # Runs from one start end close together, so the mean of their weights is a model too.
    mean = {name: torch.stack([end[name] for end in ends]).mean(0) for name in start}
    network.load_state_dict(mean, strict=False)
    return network


def _lessons(
    course: Course, network: NeuralNetwork, neutral_chance: float, with_states: bool
) -> list[Lesson]:
    """Where teachers have spoken on a training example, they and gold count half each."""
    heads = course.heads
    texts: list[Words] = [*(example.words for example in course.train), *course.unlabelled]
    lessons = []
    for number, words in enumerate(texts):
        example = course.train[number] if number < len(course.train) else None
        views: list[Floats] = [heads.gold_targets(example)] if example else []
        if course.taught:
            views.append(heads.soft_targets(course.taught[number][:, : heads.width]))
        targets = np.mean(views, axis=0)
        if course.taught and with_states:
            targets = np.concatenate([targets, course.taught[number][:, heads.width :]], axis=1)
        chance = 1.0 if example and any(example.labels) else neutral_chance
        lessons += [
            Lesson(network.vocabulary.encode(words[cut]), targets[cut], chance) for cut in windows(words)
        ]
    return lessons


def _batch_size(lessons: list[Lesson], most: int) -> int:
    return max(1, min(most, len(lessons) // _STEPS_AT_LEAST))
