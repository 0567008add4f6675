"""Pages for jobs."""

from .rendering import page_router

router = page_router("/jobs")
