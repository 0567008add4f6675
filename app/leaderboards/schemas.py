"""The replies of the leaderboard routes. Pages, commands and exports render these same objects."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from ..runs.schemas import Interval
from .forms import BoardTask, Part, RankBy, Status, Visibility

Phase = Literal["upcoming", "open", "closed"]


class BoardInfo(BaseModel):
    slug: str
    title: str
    description: str
    task: BoardTask
    metric: str
    metric_title: str
    options: dict[str, Any]
    rank_by: RankBy
    visibility: Visibility
    phase: Phase
    time_zone: str
    opens_at: datetime | None
    closes_at: datetime | None
    daily_quota: int | None
    total_quota: int | None
    has_private_part: bool
    revision: int = Field(description="The gold in force, counted from 1.")


class BoardList(BaseModel):
    leaderboards: list[BoardInfo]


class GoldFileInfo(BaseModel):
    name: str = Field(description="`all` where the board has one gold file.")
    signature: str
    document_count: int


class RevisionInfo(BaseModel):
    number: int
    created_at: datetime
    note: str


class Entry(BaseModel):
    rank: int = Field(description="Equal scores share one; the earlier is listed first.")
    team: str
    score: float
    interval: Interval
    group: int = Field(description="The paired test cannot tell an entry from the first of its group.")
    p_value: float | None = Field(
        None, description="Against the first of the group that the entry above belongs to."
    )
    submission: str
    name: str
    received_at: datetime
    submission_count: int = Field(description="The team's, without withdrawn and disqualified ones.")
    files: dict[str, float] = Field(description="The score on each gold file.")


class Record(BaseModel):
    received_at: datetime
    team: str
    score: float


class Standings(BoardInfo):
    part: Part
    shown_revision: int
    revisions: list[RevisionInfo]
    files: list[GoldFileInfo]
    entries: list[Entry]
    progress: list[Record] = Field(description="Each submission that beat all before it on the public part.")


class Quota(BaseModel):
    remaining: int | None = Field(description="Submissions that the team may still make now. Null: no limit.")
    resets_at: datetime | None = Field(description="When there will be more. Null: never, or no limit.")


class FileResult(BaseModel):
    name: str
    score: float
    scores: dict[str, Any] = Field(description="As in the reply of the task's scoring route.")
    run_id: str | None = Field(description="For `/runs`. The private part has no run.")


class PartResult(BaseModel):
    score: float
    interval: Interval
    files: list[FileResult]


class SubmissionInfo(PartResult):
    """`score`, `interval` and `files` are those of the public part."""

    id: str
    team: str
    member: str
    name: str
    received_at: datetime
    status: Status
    reason: str
    counted: bool = Field(description="Whether this is the submission that stands for its team.")
    revision: int
    private: PartResult | None = Field(description="Once it is revealed; to the admin at any time.")


class Receipt(SubmissionInfo):
    scores: dict[str, Any] | None = Field(description="Those of the gold file, where there is just one.")
    rank: int | None = Field(description="The team's on the public part, by its counted submission.")
    quota: Quota
    warnings: list[str]


class History(BaseModel):
    submissions: list[SubmissionInfo]
    total: int
    limit: int
    offset: int
    quota: Quota | None = Field(description="Null for the admin.")


class Fault(BaseModel):
    code: str = Field(examples=["missing_documents"])
    detail: str


class CheckReport(BaseModel):
    ok: bool = Field(description="Whether a submission of these files would be scored.")
    faults: list[Fault] = Field(description="The first of each document; at most 1,000.")
    fault_count: int
    warnings: list[str]


class CreatedBoard(BoardInfo):
    warnings: list[str] = Field(description="What reading the gold brought to light.")
