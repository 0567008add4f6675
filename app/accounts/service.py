"""Tokens. Only their hashes are stored; a token is random enough for a plain SHA-256."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy.exc import IntegrityError

from ..db.engine import Database
from ..db.tables import AdminToken
from ..errors import UnauthorizedError
from ..settings import Settings

_ONLY_ROW = 1


@dataclass(frozen=True)
class Caller:
    is_admin: bool = False


def new_token() -> str:
    return f"spw_{secrets.token_urlsafe(32)}"


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def create_first_admin_token(database: Database, settings: Settings) -> str | None:
    """The token, to the one caller that made it."""
    if settings.admin_token is not None:
        return None
    token = new_token()
    try:
        with database.begin() as session:
            if session.get(AdminToken, _ONLY_ROW):
                return None
            session.add(AdminToken(id=_ONLY_ROW, token_hash=hash_token(token)))
    except IntegrityError:
        return None
    return token


def replace_admin_token(database: Database) -> str:
    token = new_token()
    with database.begin() as session:
        session.merge(AdminToken(id=_ONLY_ROW, token_hash=hash_token(token)))
    return token


def identify(database: Database, settings: Settings, token: str | None) -> Caller:
    if token is None:
        if settings.require_token:
            raise token_needed()
        return Caller()
    if settings.admin_token is not None:
        expected = hash_token(settings.admin_token.get_secret_value())
    else:
        with database() as session:
            stored = session.get(AdminToken, _ONLY_ROW)
        expected = stored.token_hash if stored else ""
    if not secrets.compare_digest(hash_token(token), expected):
        raise UnauthorizedError("bad_token", "This token is not valid. It may have been replaced.")
    return Caller(is_admin=True)


def token_needed() -> UnauthorizedError:
    return UnauthorizedError("token_needed", "This needs a token, sent as `Authorization: Bearer TOKEN`.")
