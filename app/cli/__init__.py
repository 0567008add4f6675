"""The `spanwerk` command. Commands import what they need when they run, so that each starts quickly."""

import sys

import typer

from ..errors import SpanwerkError
from . import analysis, backups, convert, coref, jobs, models, reproduce, server, tag
from .boards import board_app
from .compare import compare
from .corpus import corpus_app
from .demo import demo
from .score import score_app

app = typer.Typer(
    help="Tag opinions in German tweets, score span and coreference output, rank submissions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    server.serve,
    server.token,
    backups.backup,
    backups.restore,
    tag.tag,
    models.train,
    models.ensemble,
    models.evaluate,
    analysis.inspect,
    reproduce.reproduce,
):
    app.command()(command)
app.add_typer(score_app, name="score")
app.command()(compare)
app.command()(demo)
app.add_typer(board_app, name="board")
app.add_typer(corpus_app, name="corpus")
coref.register(app, score_app)
jobs.register(app)
convert.register(app)


def main() -> None:
    try:
        app()
    except SpanwerkError as error:
        sys.exit(f"Error ({error.code}): {error}")
    except OSError as error:
        sys.exit(f"Error: {error}")
