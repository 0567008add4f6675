"""What every coreference reader fills."""

from dataclasses import dataclass, field
from typing import Literal

from ...text.chains import Document

Format = Literal["conll2012", "corefud", "jsonlines", "mmax2", "pcc-mmax", "pcc-tei"]


@dataclass
class Corpus:
    name: str
    format: Format
    documents: list[Document] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Places where the first word stands in for a head. They matter only when heads are compared.
    guessed_heads: list[str] = field(default_factory=list)

    @property
    def is_pcc(self) -> bool:
        return self.format in ("pcc-mmax", "pcc-tei")

    @property
    def has_heads(self) -> bool:
        return self.is_pcc or self.format == "corefud"
