"""Which submission stands for each team, and in what order."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, func, or_, select
from sqlalchemy.orm import Session, aliased

from ..db.tables import Board, PartScore, Submission, Team
from .forms import Part

# Scores that are equal as fractions can differ in the last digits of their floats.
_DIGITS = 12


class Ranked(NamedTuple):
    rank: int
    submission_id: str
    team_id: int
    team: str
    name: str
    received_at: datetime
    submission_count: int
    score: float
    low: float
    high: float


def rank_teams(session: Session, board: Board, revision_id: int, part: Part) -> list[Ranked]:
    """The public score picks a team's best, or many tries would pay off on the private part too."""
    order = (
        (PartScore.score.desc(), Submission.received_at)
        if board.rank_by == "best"
        else (Submission.received_at.desc(),)
    )
    of_team: dict[str, Any] = {"partition_by": Submission.team_id, "order_by": (*order, Submission.id)}
    numbered = _accepted(
        revision_id,
        Submission.id,
        func.row_number().over(**of_team).label("place"),
        func.count().over(**of_team, rows=(None, None)).label("tries"),
    ).subquery()
    shown = aliased(PartScore)
    rows = session.execute(
        select(
            *(Submission.id, Team.id, Team.name, Submission.name, Submission.received_at, numbered.c.tries),
            *(shown.score, shown.low, shown.high),
        )
        .select_from(numbered)
        .join(Submission, Submission.id == numbered.c.id)
        .join(Team)
        .join(shown, shown.submission_id == Submission.id)
        .where(numbered.c.place == 1, shown.revision_id == revision_id, shown.part == part)
    )
    entries = sorted(
        (Ranked(0, *row) for row in rows),
        key=lambda entry: (-round(entry.score, _DIGITS), entry.received_at, entry.submission_id),
    )
    ranks: dict[float, int] = {}
    return [
        entry._replace(rank=ranks.setdefault(round(entry.score, _DIGITS), position))
        for position, entry in enumerate(entries, 1)
    ]


def records(session: Session, revision_id: int) -> list[tuple[datetime, str, float]]:
    """Time, team and score of each submission that beat all before it on the public part."""
    best_before = func.max(PartScore.score).over(order_by=Submission.received_at, rows=(None, -1))
    timeline = _accepted(
        revision_id,
        Submission.received_at,
        Submission.team_id,
        PartScore.score,
        best_before.label("best"),
    ).subquery()
    rows = session.execute(
        select(timeline.c.received_at, Team.name, timeline.c.score)
        .join(Team, Team.id == timeline.c.team_id)
        .where(or_(timeline.c.best.is_(None), timeline.c.score > timeline.c.best + 10**-_DIGITS))
        .order_by(timeline.c.received_at)
    )
    return [(received_at, team, score) for received_at, team, score in rows]


def _accepted(revision_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .select_from(PartScore)
        .join(Submission)
        .where(PartScore.revision_id == revision_id, PartScore.part == "public")
        .where(Submission.status == "accepted")
    )
