"""Route dependencies that say who is calling."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..api.dependencies import TheDatabase, TheSettings
from .service import Caller, identify, token_needed

_bearer = HTTPBearer(auto_error=False, description="The admin token, which the first start prints.")


def any_caller(
    database: TheDatabase,
    settings: TheSettings,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Caller:
    return identify(database, settings, credentials.credentials if credentials else None)


AnyCaller = Annotated[Caller, Depends(any_caller)]


def admin(caller: AnyCaller) -> Caller:
    if not caller.is_admin:
        raise token_needed()
    return caller


Admin = Annotated[Caller, Depends(admin)]
