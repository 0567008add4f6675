"""The recipes of the two networks."""

import torch

from .base_models import DEFAULT_BASE, find_base
from .bilstm import BiLstm, MappedVectors
from .encoder import Encoder, mean_adapter, rank_of
from .fitting import Schedule, fit
from .lessons import Diet, Lesson, plan_lessons
from .recipe import Course
from .vectors import load_vectors

_CHECKPOINT = "checkpoint.safetensors"
_STEPS_AT_LEAST = 20  # per epoch, so that a small file still gets enough updates
# A text costs an encoder much time, and one without an opinion teaches it little.
_ENCODER_DIET = Diet(neutral=0.4, polar_post=0.4, unlabelled=0.9)
# Many posts have no capitals, and a small network cannot tell by itself that "bahn" is "Bahn".
_BILSTM_DIET = Diet(lower_case=0.2)


def train_bilstm(course: Course) -> BiLstm:
    recipe = course.recipe
    torch.manual_seed(recipe.seed)
    if course.start:
        network = BiLstm.read_for_training(*course.start)
    else:
        vocabulary, fixed = load_vectors(recipe.base, recipe.normalize)
        network = BiLstm(vocabulary, course.heads, MappedVectors(fixed))
    lessons = plan_lessons(course, network.vocabulary, _BILSTM_DIET)
    rate = 2.5e-3 / 2 if course.start else 2.5e-3
    schedule = Schedule(
        recipe.epochs or 12, rate, _batch_size(lessons, 32), recipe.seed, state_weight=2.0, masking=0.05
    )
    fit(network, lessons, course.dev, schedule, course.workshop / _CHECKPOINT, course.progress)
    if isinstance(network.vectors, MappedVectors):
        network.vectors = network.vectors.folded()
    return network


def train_encoder(course: Course) -> Encoder:
    recipe = course.recipe
    base = find_base(recipe.base or DEFAULT_BASE)
    torch.manual_seed(recipe.seed)
    if course.start:
        network = Encoder.read_for_training(*course.start, recipe.base)
    else:
        network = Encoder(base, course.heads, recipe.normalize)
    network.use_half_precision()
    lessons = plan_lessons(course, network.vocabulary, _ENCODER_DIET)
    rate = 7e-4 * min(1, 768 / network.state_size)  # the same step moves a wider layer further
    if course.start:
        rate /= 2  # so that it keeps what it knows
    start, ends = network.trained_weights(), []
    for run in range(recipe.runs):
        network.load_state_dict(start, strict=False)
        schedule = Schedule(
            recipe.epochs or 5,
            rate,
            _batch_size(lessons, 16),
            recipe.seed + run,
            state_weight=1.0,
            masking=0.06,
        )
        fit(network, lessons, course.dev, schedule, course.workshop / f"{run}-{_CHECKPOINT}", course.progress)
        ends.append(network.trained_weights())
    # Runs from one start end close together, so the mean of their weights is a model too.
    mean = mean_adapter(ends)
    network = Encoder(base, course.heads, recipe.normalize, rank_of(mean))
    network.load_state_dict(mean, strict=False)
    return network


def _batch_size(lessons: list[Lesson], most: int) -> int:
    return max(1, min(most, len(lessons) // _STEPS_AT_LEAST))
