"""The tables. A change here needs a migration; a test compares the two."""

import zlib
from datetime import UTC, datetime
from typing import Any

import orjson
from sqlalchemy import (
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    LargeBinary,
    MetaData,
    String,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


class PackedJson(TypeDecorator[Any]):
    """Compressed JSON. Unlike Postgres's text and JSON types it can hold a NUL, as SQLite's can."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        # Named tuples are the one type in our values that orjson does not write by itself.
        return None if value is None else zlib.compress(orjson.dumps(value, default=list), 1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else orjson.loads(zlib.decompress(value))


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so both databases hold UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def _owned_by(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )


class AdminToken(Base):
    """One row."""

    __tablename__ = "admin_token"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    token_hash: Mapped[str] = mapped_column(String(64))


class Run(Base):
    __tablename__ = "runs"
    __table_args__ = (Index(None, "task", "created_at"),)

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    task: Mapped[str] = mapped_column(String(16))
    created_at: Mapped[datetime] = mapped_column(UtcDateTime, default=now, index=True)
    signature: Mapped[str] = mapped_column(Text, index=True)
    model: Mapped[str | None] = mapped_column(Text)
    document_count: Mapped[int]
    score: Mapped[float | None] = mapped_column(Double)
    options: Mapped[dict[str, Any]] = mapped_column(PackedJson, deferred=True)
    reply: Mapped[dict[str, Any]] = mapped_column(PackedJson, deferred=True)
    counts: Mapped[dict[str, dict[str, list[float]]] | None] = mapped_column(PackedJson, deferred=True)
    # Made without a token, so retention may delete it.
    anonymous: Mapped[bool] = mapped_column(server_default=false())
    # Set where a leaderboard made the run. It then holds the public part alone, and has no inputs.
    # No foreign keys: SQLite adds one only by rebuilding the table, which would cascade to `run_inputs`.
    submission_id: Mapped[str | None] = mapped_column(String(32))
    revision_id: Mapped[int | None] = mapped_column(index=True)


class RunInput(Base):
    """What was scored, as a zip."""

    __tablename__ = "run_inputs"

    run_id: Mapped[str] = mapped_column(_owned_by("runs.id"), primary_key=True)
    side: Mapped[str] = mapped_column(String(16), primary_key=True)
    archive: Mapped[bytes] = mapped_column(LargeBinary)


class Team(Base):
    __tablename__ = "teams"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(Text)
    name_key: Mapped[str] = mapped_column(Text, unique=True)  # alike for names that only look different
    created_at: Mapped[datetime] = mapped_column(UtcDateTime, default=now)


class TeamToken(Base):
    __tablename__ = "team_tokens"

    team_id: Mapped[int] = mapped_column(_owned_by("teams.id"), primary_key=True)
    member: Mapped[str] = mapped_column(Text, primary_key=True)
    token_hash: Mapped[str] = mapped_column(String(64), unique=True)


class Board(Base):
    __tablename__ = "boards"

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    slug: Mapped[str] = mapped_column(String(64), unique=True)
    title: Mapped[str] = mapped_column(Text)
    description: Mapped[str] = mapped_column(Text)
    created_at: Mapped[datetime] = mapped_column(UtcDateTime, default=now)
    task: Mapped[str] = mapped_column(String(16))
    options: Mapped[dict[str, Any]] = mapped_column(PackedJson)
    metric: Mapped[str] = mapped_column(Text)
    rank_by: Mapped[str] = mapped_column(String(16))
    visibility: Mapped[str] = mapped_column(String(16))
    time_zone: Mapped[str] = mapped_column(Text)
    opens_at: Mapped[datetime | None] = mapped_column(UtcDateTime)
    closes_at: Mapped[datetime | None] = mapped_column(UtcDateTime)
    daily_quota: Mapped[int | None]
    total_quota: Mapped[int | None]
    has_private_part: Mapped[bool]
    revision: Mapped[int]  # the number of the gold in force


class GoldRevision(Base):
    __tablename__ = "gold_revisions"
    # SQLite would otherwise give the id of an abandoned revision to the next one.
    __table_args__ = (UniqueConstraint("board_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    board_id: Mapped[str] = mapped_column(_owned_by("boards.id"))
    number: Mapped[int | None]  # None, and so unseen, until every submission is rescored
    note: Mapped[str] = mapped_column(Text)
    created_at: Mapped[datetime] = mapped_column(UtcDateTime, default=now)


class GoldFile(Base):
    __tablename__ = "gold_files"

    revision_id: Mapped[int] = mapped_column(_owned_by("gold_revisions.id"), primary_key=True)
    name: Mapped[str] = mapped_column(Text, primary_key=True)
    signature: Mapped[str] = mapped_column(Text)
    document_count: Mapped[int]
    private_ids: Mapped[list[str]] = mapped_column(PackedJson, deferred=True)
    archive: Mapped[bytes] = mapped_column(LargeBinary, deferred=True)


class Submission(Base):
    __tablename__ = "submissions"
    __table_args__ = (Index(None, "board_id", "team_id", "received_at"),)

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    board_id: Mapped[str] = mapped_column(_owned_by("boards.id"))
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    member: Mapped[str] = mapped_column(Text)
    name: Mapped[str] = mapped_column(Text)
    received_at: Mapped[datetime] = mapped_column(UtcDateTime)
    status: Mapped[str] = mapped_column(String(16))
    reason: Mapped[str] = mapped_column(Text)

    team: Mapped[Team] = relationship(lazy="joined", innerjoin=True)


class SubmissionFile(Base):
    """A system's answer to the gold file `name`, as a zip."""

    __tablename__ = "submission_files"

    submission_id: Mapped[str] = mapped_column(_owned_by("submissions.id"), primary_key=True)
    name: Mapped[str] = mapped_column(Text, primary_key=True)
    archive: Mapped[bytes] = mapped_column(LargeBinary)


class _OfOnePart:
    """The key of what is known of a submission on the public or the private part of one gold revision."""

    revision_id: Mapped[int] = mapped_column(_owned_by("gold_revisions.id"), primary_key=True, sort_order=-1)
    part: Mapped[str] = mapped_column(String(16), primary_key=True, sort_order=-1)
    submission_id: Mapped[str] = mapped_column(
        _owned_by("submissions.id"), primary_key=True, index=True, sort_order=-1
    )


class PartScore(_OfOnePart, Base):
    """Kept narrow, since ranking a board reads all its rows."""

    __tablename__ = "part_scores"

    score: Mapped[float] = mapped_column(Double)
    low: Mapped[float] = mapped_column(Double)
    high: Mapped[float] = mapped_column(Double)


class PartDetail(_OfOnePart, Base):
    __tablename__ = "part_details"

    files: Mapped[list[dict[str, Any]]] = mapped_column(PackedJson)  # scores by gold file
    counts: Mapped[bytes] = mapped_column(LargeBinary, deferred=True)  # of the ranking metric, as .npz


class PairedTest(_OfOnePart, Base):
    """Only saves time: a missing row is computed again."""

    __tablename__ = "paired_tests"

    leader_id: Mapped[str] = mapped_column(_owned_by("submissions.id"), primary_key=True, index=True)
    p_value: Mapped[float] = mapped_column(Double)


class Job(Base):
    """The truth about a job. DBOS's tables only say who works on what, and may be lost."""

    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    kind: Mapped[str] = mapped_column(String(16))
    status: Mapped[str] = mapped_column(String(16), index=True)
    owner: Mapped[str] = mapped_column(String(16))  # anonymous, team or admin
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))
    subject: Mapped[str] = mapped_column(Text)
    created_at: Mapped[datetime] = mapped_column(UtcDateTime, default=now, index=True)
    started_at: Mapped[datetime | None] = mapped_column(UtcDateTime)
    finished_at: Mapped[datetime | None] = mapped_column(UtcDateTime)
    stage: Mapped[str] = mapped_column(Text, default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int | None]
    options: Mapped[dict[str, Any]] = mapped_column(PackedJson)
    plan: Mapped[dict[str, Any]] = mapped_column(PackedJson, default=dict)  # for its steps, never shown
    warnings: Mapped[list[str]] = mapped_column(PackedJson, default=list)
    result: Mapped[dict[str, Any] | None] = mapped_column(PackedJson)
    error: Mapped[dict[str, str] | None] = mapped_column(PackedJson)


class JobBlock(Base):
    """A compressed piece of an uploaded file."""

    __tablename__ = "job_blocks"

    job_id: Mapped[str] = mapped_column(_owned_by("jobs.id"), primary_key=True)
    field: Mapped[str] = mapped_column(String(16), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes] = mapped_column(LargeBinary)


class JobChunk(Base):
    """Posts that wait to be tagged, as compressed JSON lines."""

    __tablename__ = "job_chunks"

    job_id: Mapped[str] = mapped_column(_owned_by("jobs.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes] = mapped_column(LargeBinary)


class JobOutput(Base):
    """What a chunk adds to the download in one format, compressed."""

    __tablename__ = "job_outputs"

    job_id: Mapped[str] = mapped_column(_owned_by("jobs.id"), primary_key=True)
    format: Mapped[str] = mapped_column(String(16), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    size: Mapped[int]  # unpacked
    content: Mapped[bytes] = mapped_column(LargeBinary)


class JobWorker(Base):
    __tablename__ = "job_workers"

    id: Mapped[str] = mapped_column(String(32), primary_key=True)  # its executor id in DBOS
    host: Mapped[str] = mapped_column(Text)
    seen_at: Mapped[datetime] = mapped_column(UtcDateTime)  # by its own clock


class StoredModel(Base):
    __tablename__ = "stored_models"

    id: Mapped[str] = mapped_column(String(32), primary_key=True)  # of the job that trained it
    name: Mapped[str] = mapped_column(Text, unique=True)
    created_at: Mapped[datetime] = mapped_column(UtcDateTime, default=now)


class StoredModelBlock(Base):
    """A piece of the model's folder as a zip."""

    __tablename__ = "stored_model_blocks"

    model_id: Mapped[str] = mapped_column(_owned_by("stored_models.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes] = mapped_column(LargeBinary)
