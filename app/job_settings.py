"""The settings of jobs."""

from pydantic import Field, PositiveInt
from pydantic_settings import BaseSettings


class JobSettings(BaseSettings):
    run_worker: bool = True
    worker_timeout: float = Field(default=30, ge=1, le=3600)  # seconds

    max_job_bytes: PositiveInt = 2**30
    max_job_posts: int = Field(default=10_000_000, ge=1, lt=2**31)
    max_open_jobs: PositiveInt = 20
