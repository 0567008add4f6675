"""What organisers and entrants may send, whether to a route or through a page."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..api.fields import Line, Name, Paragraphs, StrictForm
from ..errors import quoted
from ..scoring.coref.options import Heads, Match, Twinless, Zeros

BoardTask = Literal["spans", "opinions", "coref"]
ExportFormat = Literal["csv", "json", "latex"]
Part = Literal["public", "private"]
RankBy = Literal["best", "last"]
Status = Literal["accepted", "withdrawn", "disqualified"]
Visibility = Literal["public", "teams"]

SLUG = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
_DATE_AND_TIME = re.compile(r"(19[7-9]|2\d\d)\d-\d\d-\d\d[T ]\d\d:\d\d")


@cache
def zone_names() -> dict[str, str]:
    """By their lower-case spelling. Calls for papers give deadlines "anywhere on Earth"."""
    names = available_timezones() - {"localtime", "Factory"}
    return {name.lower(): name for name in sorted(names)} | {"aoe": "Etc/GMT+12"}


def _known_zone(name: str) -> str:
    if name.strip().lower() not in zone_names():
        raise ValueError(f"{quoted(name)} is no time zone. Use a name such as Europe/Berlin, UTC or AoE")
    return zone_names()[name.strip().lower()]


def _with_time_of_day(value: object) -> object:
    """A date alone could mean the start of that day or its end."""
    if not isinstance(value, datetime) and not (isinstance(value, str) and _DATE_AND_TIME.match(value)):
        raise ValueError("give a date and a time of day, such as 2030-01-31T23:59+01:00")
    return value


Time = Annotated[datetime, BeforeValidator(_with_time_of_day)]
TimeZone = Annotated[str, AfterValidator(_known_zone)]
QuotaSize = Annotated[int, Field(ge=1, le=1_000_000)]


class Rules(BaseModel):
    """What an organiser may change later. In a change, a field that is left out stays, and null clears it."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"title": "Meinungen in Tweets", "daily_quota": 5}]}
    )

    title: Line = Field("", description="The default is the slug.", examples=["Meinungen in Tweets"])
    description: Paragraphs = ""
    visibility: Visibility = Field(
        "public", description="`teams` hides the board from anyone without a token."
    )
    rank_by: RankBy = Field(
        "best", description="Which submission of a team counts. Best is on the public part."
    )
    time_zone: TimeZone = Field(
        "UTC", description="Where the quota's day ends, such as `Europe/Berlin` or `AoE`."
    )
    opens_at: Time | None = Field(None, description="With an offset, or together with `time_zone`.")
    closes_at: Time | None = Field(None, description="The deadline, which also reveals the private part.")
    daily_quota: QuotaSize | None = Field(
        None, description="Submissions per team and day. Default: no limit."
    )
    total_quota: QuotaSize | None = Field(None, description="Submissions per team in all. Default: no limit.")

    @model_validator(mode="after")
    def _place_times(self) -> Self:
        for name in ("opens_at", "closes_at"):
            moment = getattr(self, name)
            if moment is None or moment.tzinfo:
                continue
            if "time_zone" not in self.model_fields_set:
                raise ValueError(f"`{name}` needs a time zone. End it in Z or +01:00, or give `time_zone`")
            early, late = (moment.replace(tzinfo=ZoneInfo(self.time_zone), fold=fold) for fold in (0, 1))
            if early.utcoffset() != late.utcoffset():
                raise ValueError(f"the clocks change at `{name}` in {self.time_zone}. Add an offset to it")
            setattr(self, name, early.astimezone(UTC))
        return self


class ScoringOptions(BaseModel):
    ignore_punctuation: bool | None = Field(None, description="Spans. Default: false.")
    one_to_one: bool | None = Field(None, description="Opinions. Default: true. False is SemEval's script.")
    match: Match | None = Field(None, description="Coreference. The defaults are those of `/score/coref`.")
    singletons: bool | None = Field(None, description="Coreference.")
    twinless: Twinless | None = Field(None, description="Coreference.")
    zeros: Zeros | None = Field(None, description="Coreference.")
    heads: Heads | None = Field(None, description="Coreference.")
    chain_attribute: Name | None = Field(None, description="Coreference in an MMAX2 project.")


class _Identity(StrictForm):
    slug: str = Field(pattern=SLUG, description="The board's name in URLs.", examples=["meinungen"])
    task: BoardTask


def _leave_optional_fields_blank(schema: dict[str, Any]) -> None:
    """Swagger UI would fill them with "string", 0 and today's date, and its example would be refused."""
    for field in schema["properties"].values():
        if "anyOf" in field:
            field["examples"] = [""]


class NewBoard(ScoringOptions, Rules, _Identity):
    model_config = ConfigDict(json_schema_extra=_leave_optional_fields_blank)

    metric: Line | None = Field(
        None, description="Whose F1 ranks. Default: `proportional`, `sentiment_graph` or `conll`."
    )
    private_share: float | None = Field(
        None, ge=0, lt=1, description="The share of each gold file that is drawn as the private part."
    )


class StatusChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: Status = Field(description="A team may only withdraw.", examples=["withdrawn"])
    reason: Line = Field("", description="Shown to the team.", examples=["Falsche Datei"])


class BoardView(BaseModel):
    """Which ranking of a board is wanted."""

    model_config = ConfigDict(extra="forbid")

    part: Part | None = Field(
        default=None, description="The default is the private part once it is revealed."
    )
    revision: int | None = Field(
        default=None, ge=1, lt=2**31, description="An earlier gold's. Default: the latest."
    )


class ExportQuery(BoardView):
    format: ExportFormat = "csv"
