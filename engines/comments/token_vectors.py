"""The input of the published methods: the encoder's vector for every token, in padded batches."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engines.comments.corpus import Corpus, Rows
from engines.messages import _
from engines.progress import Progress, silent
from engines.text.encoder import Encoder, batches_by_length

_BATCH = 64
_BATCH_TOKENS = 8192
# A token's vector takes 768 bytes, so the text that is in memory at once is bounded.
_KEPT_CHARACTERS = 2_000_000
_CHUNK_CHARACTERS = 400_000


class TokenVectors:
    """The training rows' vectors are kept in memory. The others are encoded a chunk at a time."""

    def __init__(self, corpus: Corpus, encoder: Encoder, device: torch.device) -> None:
        self.corpus = corpus
        self.encoder = encoder
        self.device = device
        self._characters = np.array([len(text) for text in corpus.texts])[corpus.text_of]
        self._kept: dict[int, NDArray[np.float16]] = {}

    def keep(self, rows: Rows, progress: Progress) -> Rows:
        """Keep the vectors of these rows, or of a sample if they are too many, and return the rows kept."""
        shuffled = np.random.default_rng(0).permutation(rows)
        kept = np.sort(shuffled[np.cumsum(self._characters[shuffled]) <= _KEPT_CHARACTERS])
        self._kept.update(self._encode(kept, progress))
        return kept

    def training_batches(self, rows: Rows, rng: np.random.Generator) -> list[Rows]:
        """Batches of roughly one length, in random order."""
        order = rows[np.argsort(self._characters[rows] * rng.lognormal(0, 0.3, len(rows)))]
        batches = [
            batch[part]
            for batch in np.array_split(order, -(-len(rows) // _BATCH))
            for part in batches_by_length(self._lengths(batch, self._kept), 4 * _BATCH_TOKENS)
        ]
        return [batches[index] for index in rng.permutation(len(batches))]

    def padded(self, rows: Rows, encoded: dict[int, NDArray[np.float16]] | None = None) -> tuple[Tensor, Tensor]:
        """Rows × tokens × width, and a mask that is true on real tokens."""
        vectors = [torch.from_numpy((encoded or self._kept)[text]) for text in self.corpus.text_of[rows]]
        tokens = nn.utils.rnn.pad_sequence(vectors, batch_first=True).to(self.device).float()
        mask = torch.arange(tokens.shape[1]) < torch.tensor([len(each) for each in vectors])[:, None]
        return tokens, mask.to(self.device)

    def probabilities(
        self, rows: Rows, logits: Callable[[Rows, Tensor, Tensor], Tensor], progress: Progress
    ) -> NDArray[np.float32]:
        """The probability of the second class for each row, from a network's logits for a padded batch."""
        probabilities = np.empty(len(rows), np.float32)
        order = np.lexsort((self.corpus.text_of[rows], self._characters[rows]))
        chunks = np.split(
            order, np.flatnonzero(np.diff(np.cumsum(self._characters[rows[order]]) // _CHUNK_CHARACTERS)) + 1
        )
        for done, chunk in enumerate(chunks):
            progress(_("Scoring the comments"), done / len(chunks))
            encoded = self._kept | self._encode(rows[chunk], silent)
            for batch in batches_by_length(self._lengths(rows[chunk], encoded), _BATCH_TOKENS):
                some = rows[chunk[batch]]
                with torch.inference_mode():
                    probabilities[chunk[batch]] = (
                        logits(some, *self.padded(some, encoded)).softmax(dim=1)[:, 1].cpu().numpy()
                    )
        return probabilities

    def _lengths(self, rows: Rows, encoded: dict[int, NDArray[np.float16]]) -> list[int]:
        return [len(encoded[text]) for text in self.corpus.text_of[rows]]

    def _encode(self, rows: Rows, progress: Progress) -> dict[int, NDArray[np.float16]]:
        new = sorted(set(self.corpus.text_of[rows].tolist()) - self._kept.keys())
        vectors = self.encoder.token_vectors([self.corpus.texts[text] for text in new], progress) if new else []
        return dict(zip(new, vectors, strict=True))
