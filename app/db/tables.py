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
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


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


class RunInput(Base):
    """What was scored, as a zip."""

    __tablename__ = "run_inputs"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    side: Mapped[str] = mapped_column(String(16), primary_key=True)
    archive: Mapped[bytes] = mapped_column(LargeBinary)
