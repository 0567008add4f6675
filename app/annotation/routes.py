"""Label Studio ML backend."""

from fastapi import APIRouter

router = APIRouter(tags=["Annotation"])
