"""Span documents from an upload in any of their formats."""

from collections.abc import Iterable

from ..errors import InputError
from ..text.documents import Document
from ..text.opinions import ranges_of
from ..text.spans import SENTIMENT, SOURCE, TARGET, Span, canonical_label, flatten, runs
from .columns import read_columns
from .json_records import PlacedRecord, looks_like_json, parse_records
from .mmax2 import Project, is_mmax2
from .potts import read_tweets
from .span_json import SpanCorpus
from .upload import Upload


def read_span_upload(upload: Upload) -> SpanCorpus:
    corpus = SpanCorpus(upload.name)
    if is_mmax2(upload):
        _read_mmax2(Project(upload), corpus)
    else:
        path = upload.only_file()
        text, where = upload.text(path), upload.where(path)
        if looks_like_json(text):
            return read_span_records(parse_records(text, where), upload.name)
        read_columns(text, corpus, where)
    return _not_empty(corpus)


def read_span_records(records: Iterable[PlacedRecord], name: str) -> SpanCorpus:
    corpus = SpanCorpus(name)
    for place, record in records:
        corpus.add_record(place, record)
    return _not_empty(corpus)


def _read_mmax2(project: Project, corpus: SpanCorpus) -> None:
    """Opinion levels are flattened as in the thesis. A project without them has a label per level."""
    levels = [name for name in project.level_files if canonical_label(name) in (SENTIMENT, SOURCE, TARGET)]
    has_opinions = bool(levels)
    levels = levels or [name for name in project.level_files if not name.startswith("diff-")]
    seen: set[str] = set()
    for tweet in read_tweets(project, levels, corpus.notes):
        spans = [
            Span(canonical_label(level) or level, start, end)
            for level, markables in tweet.markables.items()
            for markable in markables
            for start, end in ranges_of(markable.positions)
        ]
        if has_opinions:
            spans = runs(flatten(spans, len(tweet.words)))
        place = f"{corpus.name}/{tweet.file} (id {tweet.id})"
        # PotTS itself holds one tweet in two files.
        key = f"{tweet.id}@{tweet.file}" if tweet.id in seen else tweet.id
        if key != tweet.id:
            corpus.notes.append(f"{place}: an earlier file has this id, so here it is {key}.")
        seen.add(key)
        corpus.documents.append(Document(key, place, tweet.words, spans=spans))


def _not_empty(corpus: SpanCorpus) -> SpanCorpus:
    if not corpus.documents:
        raise InputError("no_documents", f"{corpus.name} holds no document.")
    return corpus
