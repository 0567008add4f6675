"""Kinds of field that several features accept, and forms as people fill them in."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

# Controls, surrogates, line separators, and the marks that turn the direction of the text around them.
_FORBIDDEN_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_DIRECTION_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def _one_line(text: str) -> str:
    if any(unicodedata.category(c) in _FORBIDDEN_CATEGORIES or c in _DIRECTION_MARKS for c in text.strip()):
        raise ValueError("use one line of text without control characters")
    return text.strip()


def _paragraphs(text: str) -> str:
    return "\n".join(_one_line(line.expandtabs()) for line in text.splitlines()).strip()


def visible_key(name: str) -> str:
    """The same for names that differ only in case, spacing, encoding or invisible characters."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", name) if unicodedata.category(c) != "Cf")
    return " ".join(visible.casefold().split())


def _not_blank(name: str) -> str:
    if not visible_key(name):
        raise ValueError("this must not be blank")
    return name


Line = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Name = Annotated[str, Field(max_length=100), AfterValidator(_one_line), AfterValidator(_not_blank)]
Paragraphs = Annotated[str, Field(max_length=5000), AfterValidator(_paragraphs)]


class StrictForm(BaseModel):
    """A misspelt field is refused, and one left blank counts as not sent."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping):
            return fields
        return {name: value for name, value in fields.items() if not is_blank(value)}


def is_blank(value: object) -> bool:
    # A browser sends a file field without a choice as a file without a name.
    return value == "" or (getattr(value, "filename", None) == "" and not getattr(value, "size", 0))
