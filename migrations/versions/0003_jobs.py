"""Jobs, their workers, the models that they train, and which runs may expire."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.String(32)
_WORD = sa.String(16)


def upgrade() -> None:
    op.add_column("runs", _required("anonymous", sa.Boolean, server_default=sa.false()))
    op.create_table(
        "jobs",
        _required("id", _ID, primary_key=True),
        *(_required(name, _WORD) for name in ("kind", "owner")),
        _required("status", _WORD, index=True),
        sa.Column("team_id", sa.Integer, sa.ForeignKey("teams.id")),
        *(_required(name, sa.Text) for name in ("subject", "stage")),
        _required("created_at", sa.DateTime, index=True),
        *(sa.Column(name, sa.DateTime) for name in ("started_at", "finished_at")),
        _required("done", sa.Integer),
        sa.Column("total", sa.Integer),
        *(_required(name, sa.LargeBinary) for name in ("options", "plan", "warnings")),
        *(sa.Column(name, sa.LargeBinary) for name in ("result", "error")),
    )
    op.create_table(
        "job_workers",
        _required("id", _ID, primary_key=True),
        _required("host", sa.Text),
        _required("seen_at", sa.DateTime),
    )
    op.create_table(
        "stored_models",
        _required("id", _ID, primary_key=True),
        _required("name", sa.Text, unique=True),
        _required("created_at", sa.DateTime),
    )
    _create_pieces("job_blocks", "job_id", "jobs", _required("field", _WORD, primary_key=True))
    _create_pieces("job_chunks", "job_id", "jobs")
    _create_pieces(
        "job_outputs",
        "job_id",
        "jobs",
        _required("format", _WORD, primary_key=True),
        _required("size", sa.Integer),
    )
    _create_pieces("stored_model_blocks", "model_id", "stored_models")


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _create_pieces(table: str, key: str, owner: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column(key, _ID, sa.ForeignKey(f"{owner}.id", ondelete="CASCADE"), primary_key=True),
        *columns,
        _required("number", sa.Integer, primary_key=True),
        _required("content", sa.LargeBinary),
    )
