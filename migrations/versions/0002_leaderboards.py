"""Teams, leaderboards and their submissions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sa.String(32)
_WORD = sa.String(16)


def upgrade() -> None:
    _create_teams()
    _create_boards()
    _create_submissions()
    for column, kind in (("submission_id", _ID), ("revision_id", sa.Integer)):
        op.add_column("runs", sa.Column(column, kind))
    op.create_index("ix_runs_revision_id", "runs", ["revision_id"])


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _owner(name: str, kind: Any, table: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)


def _create_teams() -> None:
    op.create_table(
        "teams",
        _required("id", sa.Integer, primary_key=True),
        _required("name", sa.Text),
        _required("name_key", sa.Text, unique=True),
        _required("created_at", sa.DateTime),
    )
    op.create_table(
        "team_tokens",
        _owner("team_id", sa.Integer, "teams", primary_key=True),
        _required("member", sa.Text, primary_key=True),
        _required("token_hash", sa.String(64), unique=True),
    )


def _create_boards() -> None:
    op.create_table(
        "boards",
        _required("id", _ID, primary_key=True),
        _required("slug", sa.String(64), unique=True),
        *(_required(name, sa.Text) for name in ("title", "description", "metric", "time_zone")),
        *(_required(name, _WORD) for name in ("task", "rank_by", "visibility")),
        _required("created_at", sa.DateTime),
        _required("options", sa.LargeBinary),
        sa.Column("opens_at", sa.DateTime),
        sa.Column("closes_at", sa.DateTime),
        sa.Column("daily_quota", sa.Integer),
        sa.Column("total_quota", sa.Integer),
        _required("has_private_part", sa.Boolean),
        _required("revision", sa.Integer),
    )
    op.create_table(
        "gold_revisions",
        _required("id", sa.Integer, primary_key=True),
        _owner("board_id", _ID, "boards"),
        sa.Column("number", sa.Integer),
        _required("note", sa.Text),
        _required("created_at", sa.DateTime),
        sa.UniqueConstraint("board_id", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "gold_files",
        _owner("revision_id", sa.Integer, "gold_revisions", primary_key=True),
        _required("name", sa.Text, primary_key=True),
        _required("signature", sa.Text),
        _required("document_count", sa.Integer),
        _required("private_ids", sa.LargeBinary),
        _required("archive", sa.LargeBinary),
    )


def _create_submissions() -> None:
    op.create_table(
        "submissions",
        _required("id", _ID, primary_key=True),
        _owner("board_id", _ID, "boards"),
        sa.Column("team_id", sa.Integer, sa.ForeignKey("teams.id"), nullable=False),
        *(_required(name, sa.Text) for name in ("member", "name", "reason")),
        _required("received_at", sa.DateTime),
        _required("status", _WORD),
        sa.Index("ix_submissions_board_id_team_id_received_at", "board_id", "team_id", "received_at"),
    )
    op.create_table(
        "submission_files",
        _owner("submission_id", _ID, "submissions", primary_key=True),
        _required("name", sa.Text, primary_key=True),
        _required("archive", sa.LargeBinary),
    )
    for table, columns in {
        "part_scores": [_required(name, sa.Double) for name in ("score", "low", "high")],
        "part_details": [_required(name, sa.LargeBinary) for name in ("files", "counts")],
        "paired_tests": [
            _owner("leader_id", _ID, "submissions", primary_key=True, index=True),
            _required("p_value", sa.Double),
        ],
    }.items():
        op.create_table(
            table,
            _owner("revision_id", sa.Integer, "gold_revisions", primary_key=True),
            _required("part", _WORD, primary_key=True),
            _owner("submission_id", _ID, "submissions", primary_key=True, index=True),
            *columns,
        )
