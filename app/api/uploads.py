"""Request bodies as uploads."""

import json
from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import UploadFile
from pydantic import WithJsonSchema

from ..formats.upload import Upload, unpack
from ..settings import Settings

# Swagger UI offers a file chooser only for this spelling of the schema.
OneFile = Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]


def read_upload(file: UploadFile, field: str, settings: Settings) -> Upload:
    """The file's own name appears in messages; `field` stands in where it has no usable one."""
    name = PureWindowsPath(file.filename or "").name[-100:]
    usable = name.isprintable() and name[:1] not in ("", ".")
    return unpack(name if usable else field, file.file.read(), settings.max_unpacked_bytes)


def json_upload(documents: object, field: str) -> Upload:
    """Documents from a JSON body, as the file that a run keeps."""
    name = f"{field}.json"
    return Upload(name, {name: json.dumps(documents).encode()})
