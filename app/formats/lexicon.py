"""The Zurich Polarity Lexicon: `lemma CLASS=strength part-of-speech`, with `%%` for comments."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .upload import open_path

# The published file has strengths like "0.7+B6085", of which the leading number counts.
_ENTRY = re.compile(r"(\S.*?)\s+(POS|NEG|NEU|SHI|INT)=(\d*[.,]\d+|\d{1,9})\S*(?:\s.*)?")


class Entry(NamedTuple):
    kind: str  # POS, NEG, NEU, SHI (shifts polarity) or INT (scales it)
    strength: float

    @property
    def score(self) -> float:
        return {"POS": self.strength, "NEG": -self.strength}.get(self.kind, 0.0)


def read_lexicon(path: Path, warnings: list[str]) -> dict[str, str]:
    """Classes by lower-case lemma."""
    return {lemma: entry.kind for lemma, entry in read_entries(path, warnings).items()}


def read_entries(path: Path, warnings: list[str]) -> dict[str, Entry]:
    """By lower-case lemma. Of a repeated lemma the first entry counts."""
    upload = open_path(path)
    entries: dict[str, Entry] = {}
    skipped = []
    text = unicodedata.normalize("NFC", upload.text(upload.only_file()))
    for number, line in enumerate(text.split("\n"), 1):
        line = line.partition("%%")[0].strip()
        if entry := _ENTRY.fullmatch(line):
            entries.setdefault(entry[1].lower(), Entry(entry[2], float(entry[3].replace(",", "."))))
        elif line:
            skipped.append(number)
    if not entries:
        raise InputError(
            "unknown_format", f"{upload.name} has no line like `schön POS=0.7 adj`, so it is no lexicon."
        )
    if skipped:
        warnings.append(f"{upload.name}: skipped {len(skipped)} malformed line(s), first line {skipped[0]}.")
    return entries
