"""Scoring coreference."""

from .scoring_routes import scoring_router

router = scoring_router("coref")
