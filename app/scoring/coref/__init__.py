"""Coreference scoring with the values of the CoNLL-2012 and CorefUD scorers and the Scoreference manual."""

from .options import CorefOptions
from .scorer import check_gold, read_documents, score_coref, score_documents, score_uploads
from .summary import summarise

__all__ = [
    "CorefOptions",
    "check_gold",
    "read_documents",
    "score_coref",
    "score_documents",
    "score_uploads",
    "summarise",
]
