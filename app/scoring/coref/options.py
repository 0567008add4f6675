"""What a caller may choose, and what each format defaults to."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from ...errors import InputError, listed, quoted
from ...formats.coref import Corpus, Format

Match = Literal["exact", "partial", "head"]
Twinless = Literal["keep", "intersect", "transform"]
Zeros = Literal["dependent", "linear"]
Heads = Literal["multiset", "set"]


@dataclass(frozen=True)
class CorefOptions:
    """None stands for the default of gold's format, or for detection."""

    match: Match | None = None
    singletons: bool | None = None
    twinless: Twinless | None = None
    zeros: Zeros | None = None
    heads: Heads | None = None
    format: Format | None = None
    chain_attribute: str | None = None

    def __post_init__(self) -> None:
        choices = {
            "match": (*get_args(Match), None),
            "singletons": (True, False, None),
            "twinless": (*get_args(Twinless), None),
            "zeros": (*get_args(Zeros), None),
            "heads": (*get_args(Heads), None),
            "format": (*get_args(Format), None),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(
                    "bad_option",
                    f"`{name}` cannot be {quoted(getattr(self, name))}. Use {listed(allowed[:-1])}.",
                )
        if not isinstance(self.chain_attribute, str | None):
            raise InputError(
                "bad_option", f"`chain_attribute` must be text, not {quoted(self.chain_attribute)}."
            )


@dataclass(frozen=True)
class Rules:
    """Options with every default filled in. `reference` is the scorer to follow where the two disagree."""

    reference: Literal["conll", "corefud"]
    match: Match
    singletons: bool
    twinless: Twinless
    zeros: Zeros
    heads: Heads

    @property
    def tells_heads_apart(self) -> bool:
        """Whether the same words under another head are another mention."""
        return self.reference == "corefud" and self.match == "head"

    def stated(self, gold: Corpus) -> dict[str, Any]:
        """Those that can change a score on this gold."""
        stated: dict[str, Any] = {
            "reference": self.reference,
            "match": self.match,
            "singletons": self.singletons,
            "twinless": self.twinless,
        }
        if self.reference == "corefud":
            stated["zeros"] = self.zeros
        if gold.is_pcc or self.match == "head":
            stated["heads"] = self.heads
        return stated


def resolve_rules(options: CorefOptions, gold: Corpus, system: Corpus, warnings: list[str]) -> Rules:
    is_corefud = gold.format == "corefud"
    match = options.match or ("head" if is_corefud and system.has_heads else "exact")
    if is_corefud and match != "head" and not options.match:
        warnings.append(
            f"{system.name} is {system.format}, which has no heads, so mentions must match exactly."
        )
    for corpus in {"exact": (), "partial": (gold,), "head": (gold, system)}[match]:
        if not corpus.has_heads:
            raise InputError(
                "no_heads",
                f"`match={match}` needs heads, and {corpus.name} is {corpus.format}, which has none. "
                "Use `match=exact`.",
            )
    return Rules(
        reference="corefud" if is_corefud else "conll",
        match=match,
        singletons=not is_corefud if options.singletons is None else bool(options.singletons),
        twinless=options.twinless or "keep",
        zeros=options.zeros or "dependent",
        heads=options.heads or "multiset",
    )
