"""Route dependencies that say who is calling."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..api.dependencies import TheDatabase, TheSettings
from .service import Caller, identify, require_admin, require_team

_bearer = HTTPBearer(
    auto_error=False, description="A team's token, or the admin token that the first start prints."
)


def any_caller(
    database: TheDatabase,
    settings: TheSettings,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Caller:
    return identify(database, settings, credentials.credentials if credentials else None)


AnyCaller = Annotated[Caller, Depends(any_caller)]


def admin(caller: AnyCaller) -> Caller:
    require_admin(caller)
    return caller


Admin = Annotated[Caller, Depends(admin)]


def entrant(caller: AnyCaller) -> Caller:
    require_team(caller)
    return caller


Entrant = Annotated[Caller, Depends(entrant)]
