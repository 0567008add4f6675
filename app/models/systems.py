"""The systems that can be trained. It imports nothing heavy, since every command reads it."""

from typing import Literal

System = Literal[
    "crf",
    "bilstm",
    "encoder",
    "linear-crf",
    "semi-markov-crf",
    "tree-crf",
    "lstm",
    "gru",
    "tree-lstm",
    "tree-gru",
]
