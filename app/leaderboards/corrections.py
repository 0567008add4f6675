"""Corrected gold. Scores are added to a revision that nobody sees, and one update then switches the board."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from ..accounts.service import Caller, require_admin
from ..db.engine import Database
from ..db.tables import Base, Board, GoldRevision, PartScore, Submission, SubmissionFile
from ..errors import ConflictError, InputError, LimitError, listed, quoted
from ..formats.upload import Upload
from ..scoring.tasks import TASKS
from . import gold
from .boards import delete_revisions, get_board, lock_board
from .checking import score_file
from .gold import Gold
from .grading import grade
from .schemas import Correction
from .standings import prepare_groups


def correct_gold(
    database: Database, caller: Caller, slug: str, uploads: Sequence[Upload], note: str, resamples: int
) -> Correction:
    require_admin(caller)
    with database() as session:
        board = get_board(session, caller, slug)
        files = gold.gold_files(session, gold.revision_id(session, board), with_content=True)
    golds = _corrected(board, gold.load_gold(board, files), uploads)
    scorings = gold.score_against_itself(board.task, board.options, golds)
    if not scorings[0].options.items() <= board.options.items():
        raise InputError("unlike_gold", "This gold would be scored by other rules. Keep the board's format.")
    gold.require_rankable(golds, scorings, board.metric, gold.parts_of(board))
    if [scoring.signature for scoring in scorings] == [file.signature for file in files]:
        raise ConflictError("same_gold", "This gold has the same documents and labels as the one in force.")
    revision = GoldRevision(board_id=board.id, number=None, note=note)
    with database.begin() as session:
        lock_board(session, board)
        gold.store_gold(session, revision, golds, scorings)
    try:
        rescored = rescore_and_switch(database, board, revision.id, golds, resamples)
    finally:
        with database.begin() as session:
            delete_revisions(session, (GoldRevision.id == revision.id) & GoldRevision.number.is_(None))
    prepare_groups(database, slug, resamples)
    # Warnings quote gold, so only those on the files that were just sent may leave.
    sent = [scoring for new, scoring in zip(golds, scorings, strict=True) if new.upload in uploads]
    return Correction(revision=board.revision + 1, rescored=rescored, warnings=gold.gold_warnings(sent))


def rescore_and_switch(
    database: Database, board: Board, revision_id: int, golds: Sequence[Gold], resamples: int
) -> int:
    """Submissions go on meanwhile, so this loops until it holds the lock and finds none unscored."""
    overtaken = ConflictError(
        "gold_changed", "Another correction came first. Check it, then send yours again."
    )
    rescored = 0
    while True:
        with database.begin() as session:
            if lock_board(session, board).revision != board.revision:
                raise overtaken
            scored = select(PartScore.submission_id).filter_by(revision_id=revision_id, part="public")
            pending = session.scalars(
                select(Submission.id).filter_by(board_id=board.id).except_(scored)
            ).all()
            if not pending:
                _switch(session, board, revision_id)
                return rescored
        for submission_id in pending:
            rows = _regrade(database, board, golds, revision_id, submission_id, resamples)
            try:
                with database.begin() as session:
                    session.add_all(rows)
            except IntegrityError:
                raise overtaken from None
            rescored += 1


def _switch(session: Session, board: Board, revision_id: int) -> None:
    session.execute(update(GoldRevision).filter_by(id=revision_id).values(number=board.revision + 1))
    session.execute(update(Board).filter_by(id=board.id).values(revision=board.revision + 1))
    # What an interrupted or a rival correction left.
    delete_revisions(session, (GoldRevision.board_id == board.id) & GoldRevision.number.is_(None))


def _corrected(board: Board, current: Sequence[Gold], uploads: Sequence[Upload]) -> list[Gold]:
    """The files that were sent replace their namesakes. Each document stays in its part."""
    golds = {old.name: old for old in current}
    names = list(golds) if len(current) == 1 else [gold.stem(upload.name) for upload in uploads]
    if len(set(names)) != len(uploads) or not golds.keys() >= set(names):
        wanted = "one file" if len(current) == 1 else f"files named like any of {listed(golds, len(golds))}"
        raise InputError("wrong_files", f"A correction of this board takes {wanted}.")
    for name, upload in zip(names, uploads, strict=True):
        [new] = gold.read_gold(board.task, board.options, [upload])
        if added := [key for key in new.by_id if key not in golds[name].by_id]:
            raise ConflictError(
                "gold_incompatible",
                f"{upload.name} adds the document(s) {listed(added)}, which no submission could answer. "
                "A correction may change labels and drop documents; for more, create a new board.",
            )
        new.name, new.private_ids = name, golds[name].private_ids.intersection(new.by_id)
        golds[name] = new
    return list(golds.values())


def _regrade(
    database: Database,
    board: Board,
    golds: Sequence[Gold],
    revision_id: int,
    submission_id: str,
    resamples: int,
) -> list[Base]:
    with database() as session:
        query = select(SubmissionFile.name, SubmissionFile.archive).filter_by(submission_id=submission_id)
        archives = dict(session.execute(query).all())
    scorings = {}
    for corrected in golds:
        try:
            upload = gold.stored_upload("submission", archives[corrected.name])
            system = TASKS[board.task].read(upload, board.options)
            scorings[corrected.name] = score_file(board, corrected, system)
        except (InputError, LimitError) as error:
            # The message quotes only the file that the admin has just sent; any other gold scored before.
            raise ConflictError(
                "gold_incompatible",
                f"Submission {quoted(submission_id)} cannot be scored on this gold, so nothing was changed. "
                f"A correction must keep the texts, and may drop only documents with ids. {error}",
            ) from None
    return grade(
        board, golds, scorings, revision_id=revision_id, submission_id=submission_id, resamples=resamples
    )
