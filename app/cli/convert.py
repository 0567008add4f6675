"""Commands for annotation tools."""

import typer


def register(app: typer.Typer) -> None:
    pass
