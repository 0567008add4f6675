"""The settings of jobs."""

from pydantic_settings import BaseSettings


class JobSettings(BaseSettings):
    max_job_bytes: int = 2**30
