"""The interface of a back end: the runtime that turns token ids into vectors."""

from collections.abc import Sequence
from typing import Protocol

from engines.text.adapter import Vectors

Tokens = Sequence[int]


class Backend(Protocol):
    precision: str
    threads: int
    """How many batches may run at once."""
    batch_tokens: int
    allows_padding: bool
    """Whether a batch may hold passages of different lengths."""

    def token_vectors(self, batch: Sequence[Tokens]) -> list[Vectors]:
        """The last layer's vectors for each passage: tokens × width."""

    def pooled(self, batch: Sequence[Tokens]) -> Vectors:
        """One vector for each passage."""
