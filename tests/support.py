"""What tests need from outside: skipped with a reason on a user's machine, required in CI."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def require(available, reason):
    if available:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}")
    pytest.skip(reason, allow_module_level=True)


def shared(*parts):
    path = SHARED.joinpath(*parts)
    require(path.exists(), f"needs the reference data in ../shared/{'/'.join(parts)}")
    return path


def run_command(*arguments, stdin=None, env=None):
    """Run `spanwerk` in a process of its own, as a user would."""
    return subprocess.run(
        [sys.executable, "-m", "spanwerk", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        check=False,
    )
