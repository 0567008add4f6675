"""What a network is to learn from each text: gold, its teachers' output, or a known polarity."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .batching import windows
from .heads import Floats, Words
from .pieces import Pieces, Vocabulary
from .recipe import Course


@dataclass
class Lesson:
    """`targets` has the columns of the heads, and after them any teacher states to imitate."""

    pieces: list[Pieces]
    targets: Floats
    chance: float = 1.0  # of being used in an epoch


@dataclass(frozen=True)
class Diet:
    """The chance that a text is used in an epoch. One with a span or a labelled target always is."""

    neutral: float = 1.0
    polar_post: float = 1.0
    unlabelled: float | None = None  # times the teachers' belief in an opinion there; None takes every text
    lower_case: float = 0.0  # times the text's own chance, for a copy without capitals


def plan_lessons(course: Course, vocabulary: Vocabulary, diet: Diet) -> list[Lesson]:
    lessons = []
    for number, (words, targets, chance) in enumerate(_targets(course, diet)):
        if signs := course.target_signs.get(tuple(words)):
            targets[:, course.heads.polarity], chance = course.heads.restated_polarity(targets, signs), 1.0
        if course.taught:
            targets = np.concatenate([targets, course.taught[number][:, course.heads.width :]], axis=1)
        spellings = [(words, chance)]
        if diet.lower_case:
            spellings.append(([word.lower() for word in words], chance * diet.lower_case))
        for spelled, share in spellings:
            lessons += [
                Lesson(vocabulary.encode(spelled[cut]), targets[cut], share) for cut in windows(words)
            ]
    return lessons


def _targets(course: Course, diet: Diet) -> Iterator[tuple[Words, Floats, float]]:
    """Where teachers have spoken on a training example, they and gold count half each."""
    heads = course.heads
    taught = (heads.soft_targets(columns[:, : heads.width]) for columns in course.taught)
    for example in course.train:
        targets = heads.gold_targets(example)
        if course.taught:
            targets = (targets + next(taught)) / 2
        yield example.words, targets, 1.0 if any(example.labels) else diet.neutral
    for words in course.unlabelled:
        targets = next(taught) if course.taught else np.zeros((len(words), heads.width), np.float32)
        if sign := course.post_signs.get(tuple(words)):
            targets[:, heads.polarity] = heads.post_polarity(sign, len(words))
            yield words, targets, diet.polar_post
        else:
            belief = 1 - float(targets[:, 0].min())
            yield words, targets, 1.0 if diet.unlabelled is None else diet.unlabelled * belief
    for drill in course.drills:
        yield drill.words, heads.drill_targets(drill, next(taught)), 1.0
