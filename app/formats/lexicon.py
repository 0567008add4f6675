"""The Zurich Polarity Lexicon: `lemma CLASS=strength part-of-speech`, with `%%` for comments."""

import re
from pathlib import Path

from ..errors import InputError
from .upload import open_path

_ENTRY = re.compile(r"(\S.*?)\s+(POS|NEG|NEU|SHI|INT)=\S*(?:\s.*)?")


def read_lexicon(path: Path, warnings: list[str]) -> dict[str, str]:
    """Classes by lower-case lemma. Of a repeated lemma the first entry counts."""
    upload = open_path(path)
    classes: dict[str, str] = {}
    skipped = []
    for number, line in enumerate(upload.text(upload.only_file()).split("\n"), 1):
        line = line.partition("%%")[0].strip()
        if entry := _ENTRY.fullmatch(line):
            classes.setdefault(entry[1].lower(), entry[2])
        elif line:
            skipped.append(number)
    if not classes:
        raise InputError(
            "unknown_format", f"{upload.name} has no line like `schön POS=0.7 adj`, so it is no lexicon."
        )
    if skipped:
        warnings.append(f"{upload.name}: skipped {len(skipped)} malformed line(s), first line {skipped[0]}.")
    return classes
