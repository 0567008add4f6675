"""CorefUD: CoNLL-U with bracketed mentions in the `Entity` attribute of the last column."""

import re
from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from math import ceil, floor

from ...errors import InputError, quoted
from ...text.chains import Chain, Document, EmptyNode, Mention, Position, join_ranges
from .conll import unclosed, unopened
from .corpus import Corpus

# Each mention lists its empty nodes, so nested ones would take memory with the square of the input.
MAX_EMPTY_NODES = 250

_NEWDOC = re.compile(r"#\s*newdoc(?:\s+id\s*=\s*(.*)|\s*)$")
_FIELDS = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
_NODE_ID = re.compile(r"([0-9]{1,9})(?:\.([0-9]{1,3}))?")
_RANGE_ID = re.compile(r"[0-9]+-[0-9]+")
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_BRACKET = re.compile(r"(\()?([^()]++)(\))?")
_PART = re.compile(r"(.+)\[([0-9]{1,6})/([0-9]{1,6})\]")


def read_corefud(text: str, where: str, corpus: Corpus) -> list[Document]:
    # The declaration holds for the whole file, wherever reordered documents have put it.
    declaration = _FIELDS.search(text)
    fields = declaration[1].split("-") if declaration else []
    readers: list[_DocumentReader] = []
    for line, row in enumerate(text.split("\n"), 1):
        row = row.strip(" ")
        if not row or row.isspace():
            if readers:
                readers[-1].end_sentence()
        elif row[0] != "#":
            if not readers:
                readers.append(_DocumentReader(None, where, line))
            readers[-1].add_row(row, line, fields)
        elif newdoc := _NEWDOC.match(row):
            readers.append(_DocumentReader((newdoc[1] or "").strip() or None, where, line))
        elif declaration := _FIELDS.match(row):
            fields = declaration[1].split("-")
    for reader in readers:
        corpus.guessed_heads += reader.mentions.guessed_heads
    return [reader.finish() for reader in readers]


class _DocumentReader:
    """Turns the rows of one document into words and empty nodes."""

    def __init__(self, document_id: str | None, where: str, line: int) -> None:
        self.words: list[str] = []
        self.lines = array("L")
        self.document = Document(document_id, f"{where}, line {line}", self.words, [], where, self.lines)
        self.mentions = _MentionReader(where)
        self.sentence_start = 0

    def end_sentence(self) -> None:
        self.sentence_start = len(self.words)

    def add_row(self, row: str, line: int, fields: list[str]) -> None:
        cells = row.split("\t")
        if len(cells) != 10:
            cells = self._loose_cells(row, line)
        position: Position = len(self.words)
        if cells[0] in ("1", "0.1"):
            self.end_sentence()
        if cells[0] == str(position - self.sentence_start + 1):
            self.words.append(cells[1])
            self.lines.append(line)
        elif _RANGE_ID.fullmatch(cells[0]):
            if _ENTITY.search(cells[9]):
                raise self._bad_line(line, "a range line cannot hold `Entity`. Move it to the words below.")
            return
        else:
            position = self._add_empty_node(cells, line)
        if "Entity=" in cells[9] and (entity := _ENTITY.search(cells[9])):
            self.mentions.add_brackets(entity[1].strip(), position, line, fields)

    def finish(self) -> Document:
        self.document.chains.extend(self.mentions.finish())
        return self.document

    def _loose_cells(self, row: str, line: int) -> list[str]:
        """Spaces for tabs, a stray tab at the end, or an empty last column that an editor trimmed."""
        cells = row.rstrip().split("\t")
        if len(cells) < 9:
            cells = row.split(None, 9)
        if len(cells) == 9 and "Entity=" not in row:
            cells.append("_")
        if len(cells) != 10 or " Entity=" in cells[9]:
            raise self._bad_line(
                line, f"{quoted(row)} is no CoNLL-U line. Give it ten tab-separated columns."
            )
        return cells

    def _add_empty_node(self, cells: list[str], line: int) -> float:
        position = self._position(cells[0])
        earlier = self.mentions.empty_nodes
        in_order = isinstance(position, float) and len(self.words) - 1 < position < len(self.words)
        if position is None or not in_order or (earlier and position <= earlier[-1]):
            expected = len(self.words) - self.sentence_start + 1
            raise self._bad_line(
                line, f"the id {quoted(cells[0])} stands where word {expected} is due. Number nodes in order."
            )
        dependencies = set()
        for dependency in cells[8].split("|") if cells[8] not in ("_", "") else ():
            governor_id, _, relation = dependency.partition(":")
            if (governor := self._position(governor_id)) is None:
                raise self._bad_line(line, f"DEPS holds {quoted(dependency)}. Write it like 4:nsubj.")
            dependencies.add((governor, relation))
        self.document.empty_nodes[position] = EmptyNode(cells[1], frozenset(dependencies))
        earlier.append(position)
        return position

    def _position(self, node_id: str) -> Position | None:
        """The root and the nodes 0.1, 0.2, … lie in the upper half of the gap before their sentence."""
        match = _NODE_ID.fullmatch(node_id)
        if match is None:
            return None
        word, empty = int(match[1]), int(match[2] or 0)
        position = self.sentence_start + word - 1 if word else self.sentence_start - 0.5
        return position + empty / 2048 if empty else position

    def _bad_line(self, line: int, cause: str) -> InputError:
        return InputError("bad_line", f"{self.document.file}, line {line}: {cause}")


@dataclass
class _OpenMention:
    label: str
    line: int
    head_number: int = 0
    start: Position = 0  # of the part that is open
    is_last_part: bool = True
    parts: list[tuple[Position, Position]] = field(default_factory=list)  # first and last node of each


class _MentionReader:
    """Pairs the brackets of one document."""

    def __init__(self, where: str) -> None:
        self.where = where
        self.empty_nodes: list[float] = []
        self.guessed_heads: list[str] = []
        self.chains: dict[str, Chain] = {}
        self.open: dict[str, list[_OpenMention]] = {}
        self.between_parts: dict[tuple[str, int], list[_OpenMention]] = {}  # by chain and next part

    def add_brackets(self, value: str, position: Position, line: int, fields: list[str]) -> None:
        offset = 0
        while offset < len(value):
            bracket = _BRACKET.match(value, offset)
            if bracket is None or not (bracket[1] or bracket[3]):
                raise self._refusal(line, f"Entity={quoted(value)} lacks a bracket. Write it like (e1-x-1).")
            if bracket[1]:
                label = self._open(bracket[2], position, line, fields)
            else:
                label = _split_part(
                    self._label(bracket[2], line, fields) if "-" in bracket[2] else bracket[2]
                )[0]
            if bracket[3]:
                self._close(label, position, line)
            offset = bracket.end()

    def finish(self) -> list[Chain]:
        for stack in self.open.values():
            if stack:
                raise unclosed(stack[0].label, f"{self.where}, line {stack[0].line}")
        for (label, part), stack in self.between_parts.items():
            if stack:
                raise self._refusal(
                    stack[0].line, f"part {part} of this mention of {quoted(label)} is missing."
                )
        return list(self.chains.values())

    def _label(self, bracket: str, line: int, fields: list[str]) -> str:
        id_field = "eid" if "eid" in fields else "GRP"
        if id_field not in fields:
            raise self._refusal(
                line, "no header names the fields of `Entity`. Add `# global.Entity = eid-etype-head-other`."
            )
        label = _field(bracket, fields, id_field)
        if not label:
            raise self._refusal(line, f"{quoted(bracket)} has no {id_field}. Follow `# global.Entity`.")
        return label

    def _open(self, bracket: str, position: Position, line: int, fields: list[str]) -> str:
        label, part, total = _split_part(self._label(bracket, line, fields))
        if part == 1:
            mention = _OpenMention(label, line)
            self.chains.setdefault(label, [])
        elif waiting := self.between_parts.get((label, part)):
            mention = waiting.pop(0)
        else:
            raise self._refusal(
                line, f"part {part} of {quoted(label)} has no part before it. Number them from 1."
            )
        if head := _field(bracket, fields, "head"):
            if not (head.isdecimal() and len(head) < 10):
                raise self._refusal(line, f"the head {quoted(head)} is no number. Follow `# global.Entity`.")
            mention.head_number = int(head)
        mention.start, mention.is_last_part = position, part >= total
        self.open.setdefault(label, []).append(mention)
        return label

    def _close(self, label: str, position: Position, line: int) -> None:
        if not self.open.get(label):
            raise unopened(label, f"{self.where}, line {line}")
        mention = self.open[label].pop()
        mention.parts.append((mention.start, position))
        if mention.is_last_part:
            self.chains[label].append(self._complete(mention))
        else:
            self.between_parts.setdefault((label, len(mention.parts) + 1), []).append(mention)

    def _complete(self, mention: _OpenMention) -> Mention:
        first = mention.parts[0][0]
        if mention.parts == [(first, first)]:
            return (
                Mention((), (first,), first)
                if isinstance(first, float)
                else Mention(((first, first + 1),), (), first)
            )
        ranges = join_ranges((ceil(start), floor(end) + 1) for start, end in mention.parts)
        nodes = self.empty_nodes
        inside = {
            node
            for start, end in mention.parts
            for node in nodes[bisect_left(nodes, start) : bisect_right(nodes, end)]
        }
        if len(inside) > MAX_EMPTY_NODES:
            raise self._refusal(
                mention.line, f"the mention has over {MAX_EMPTY_NODES} empty nodes. Shorten it."
            )
        headless = Mention(ranges, tuple(sorted(inside)))
        if not mention.head_number:
            self.guessed_heads.append(f"{self.where}, line {mention.line}")
        elif mention.head_number > headless.size:
            raise self._refusal(
                mention.line,
                f"the head of {quoted(mention.label)} is node {mention.head_number} of {headless.size}. "
                "Count it within the mention, from 1.",
            )
        return headless._replace(head=_nth_node(headless, max(0, mention.head_number - 1)))

    def _refusal(self, line: int, cause: str) -> InputError:
        return InputError("bad_mention", f"{self.where}, line {line}: {cause}")


def _field(bracket: str, fields: list[str], name: str) -> str:
    values = bracket.split("-")
    index = fields.index(name) if name in fields else len(values)
    return values[index] if index < len(values) else ""


def _split_part(label: str) -> tuple[str, int, int]:
    """`e5[1/2]` is the first of two parts of a mention of `e5`."""
    match = _PART.fullmatch(label) if label.endswith("]") else None
    return (match[1], int(match[2]), int(match[3])) if match else (label, 1, 1)


def _nth_node(mention: Mention, index: int) -> Position:
    for node in mention.empty_nodes:
        words_before = sum(max(0, min(end, ceil(node)) - start) for start, end in mention.ranges)
        if index < words_before:
            break
        if index == words_before:
            return node
        index -= 1
    for start, end in mention.ranges:
        if index < end - start:
            break
        index -= end - start
    return start + index
