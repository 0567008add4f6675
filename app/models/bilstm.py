"""A bidirectional LSTM over the mean of each word's WordPiece vectors."""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from .card import Card
from .heads import Heads
from .neural import NeuralNetwork, has_bfloat16
from .pieces import Batch, Vocabulary

VECTOR_SIZE = 192
_HIDDEN_SIZE = 160
_LAYERS = 2
_DROPOUT = 0.15


class BiLstm(NeuralNetwork):
    batch_budget = 2048

    def __init__(self, vocabulary: Vocabulary, heads: Heads, vectors: nn.Module | None = None) -> None:
        """`vectors` maps piece ids to vectors; by default it is a table that `read_weights` fills."""
        super().__init__(vocabulary, heads, 2 * _HIDDEN_SIZE)
        self.vectors = vectors or table_of(torch.empty(len(vocabulary.entries), VECTOR_SIZE))
        # Each direction is an LSTM of its own: packed sequences would leave torch's fast path.
        sizes = [VECTOR_SIZE, *[2 * _HIDDEN_SIZE] * (_LAYERS - 1)]
        self.forwards = nn.ModuleList(nn.LSTM(size, _HIDDEN_SIZE) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, _HIDDEN_SIZE) for size in sizes)

    @classmethod
    def read(cls, folder: Path, card: Card) -> "BiLstm":
        network = cls(Vocabulary.read(folder, card.normalize), Heads(tuple(card.labels)))
        network.read_weights(folder)
        return network.eval()

    def write(self, folder: Path) -> None:
        self.vocabulary.write(folder)
        self.write_weights(folder)

    def forward(self, batch: Batch) -> torch.Tensor:
        with torch.autocast("cpu", enabled=self.training and has_bfloat16()):
            return self._states(batch).float()

    def _states(self, batch: Batch) -> torch.Tensor:
        states = torch.segment_reduce(self.vectors(batch.pieces), "mean", lengths=batch.pieces_per_word)
        lengths = torch.tensor(batch.words_per_text)
        text = torch.repeat_interleave(lengths)
        position = torch.arange(len(text)) - (lengths.cumsum(0) - lengths)[text]
        # Rows of the padded (words, texts) grid. In both directions the padding comes after the text.
        ahead, behind = (steps * len(lengths) + text for steps in (position, lengths[text] - 1 - position))
        cells = int(lengths.max()) * len(lengths)
        for layer in zip(self.forwards, self.backwards, strict=True):
            states = functional.dropout(states, _DROPOUT, self.training)
            directions = []
            for lstm, rows in zip(layer, (ahead, behind), strict=True):
                grid = states.new_zeros(cells, states.shape[1]).index_copy(0, rows, states)
                outputs, _ = lstm(grid.view(-1, len(lengths), states.shape[1]))
                directions.append(outputs.flatten(0, 1).index_select(0, rows))
            states = torch.cat(directions, dim=1)
        return states


class MappedVectors(nn.Module):
    """For training: a learned map of fixed vectors. What it learns also reaches pieces that it never saw."""

    def __init__(self, fixed: torch.Tensor) -> None:
        super().__init__()
        self.fixed = (fixed - fixed.mean(0)) / fixed.std()
        size = fixed.shape[1]
        self.linear = nn.Linear(size, VECTOR_SIZE)
        self.bend = nn.Sequential(nn.Linear(size, 384), nn.ReLU(), nn.Linear(384, VECTOR_SIZE))

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        distinct, places = pieces.unique(return_inverse=True)
        fixed = self.fixed[distinct]
        return functional.embedding(places, self.linear(fixed) + self.bend(fixed))

    @torch.no_grad()
    def folded(self) -> nn.Module:
        return table_of(self.eval()(torch.arange(len(self.fixed))))


def table_of(vectors: torch.Tensor) -> nn.Module:
    table: nn.Module = nn.Embedding.from_pretrained(vectors, freeze=False)
    return table
